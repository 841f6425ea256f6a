import torch
import torch.nn.functional as F

from models.clustering.count import estimate_n_intents
from models.clustering.kmeans import cluster_sums, kmeans
from models.methods.interface import UNLABELED, Learned, Task
from models.methods.neighbors import Parameters


def fit(task: Task, parameters: Parameters) -> Learned:
    task.progress.report("clustering", 0)
    points, labels = (torch.from_numpy(array).to(task.device) for array in (task.embeddings, task.labels))
    labeled = labels != UNLABELED
    start = F.normalize(cluster_sums(points[labeled], labels[labeled], len(task.label_names)))
    found = kmeans(points, task.n_intents or estimate_n_intents(task), seed=task.seed, start=start, restarts=3)
    return Learned(found.clusters.cpu().numpy())
