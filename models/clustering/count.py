"""How many intents a corpus holds, for methods that must be told."""

import numpy as np
import torch

from models.clustering.kmeans import kmeans
from models.clustering.silhouette import silhouette
from models.methods.interface import Task


def estimate_n_intents(task: Task) -> int:
    """Known and new intents together: never under the number of labels, nor over the number of texts."""
    points = torch.from_numpy(task.embeddings).to(task.device)[:: 1 + len(task.texts) // 4000]
    fewest = max(len(task.label_names), 1)
    counts = np.unique(np.geomspace(fewest, max(fewest, len(points) // 15), 10).astype(int)).tolist()
    return int(max(counts, key=lambda k: silhouette(points, kmeans(points, k, seed=task.seed).clusters)))
