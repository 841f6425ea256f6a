"""What the guided variants share: heads that start from the encoder's geometry, and k-means that obeys labels."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.clustering.kmeans import Clustering, _spread, cluster_sums
from models.methods.interface import UNLABELED

MAX_ITERATIONS = 20


def centering_layer(pooled: Tensor) -> nn.Linear:
    """A dense layer that at first only subtracts the corpus's mean, so that nothing the encoder knows is lost."""
    layer = nn.Linear(pooled.shape[1], pooled.shape[1])
    layer.load_state_dict({"weight": torch.eye(pooled.shape[1]), "bias": -pooled.mean(dim=0)})
    return layer


def label_directions(points: Tensor, labels: Tensor) -> Tensor:
    """(labels, dims): the direction of each label's mean."""
    labeled = labels != UNLABELED
    return F.normalize(cluster_sums(F.normalize(points[labeled]), labels[labeled], int(labels.max()) + 1))


def guided_kmeans(points: Tensor, labels: Tensor, k: int, restarts: int, start: Tensor | None = None) -> Clustering:
    """K-means by cosine, in which cluster i starts at label i and keeps its rows. `start` is one more to try."""
    points, known = F.normalize(points), label_directions(points, labels)
    starts = [_spread(points, k, known, torch.default_generator) for _ in range(restarts)]
    runs = (_settle(points, labels, centroids) for centroids in ([] if start is None else [start]) + starts)
    return min(runs, key=lambda run: run.inertia)


def _settle(points: Tensor, labels: Tensor, centroids: Tensor) -> Clustering:
    clusters = torch.full_like(labels, UNLABELED)
    for _ in range(MAX_ITERATIONS):
        previous, clusters = clusters, labels.where(labels != UNLABELED, (points @ centroids.T).argmax(dim=1))
        sums = cluster_sums(points, clusters, len(centroids))
        centroids = F.normalize(sums).where(sums.any(dim=1, keepdim=True), centroids)
        if (clusters != previous).sum() <= len(points) // 1000:
            break
    return Clustering(clusters, centroids, 2 * (len(points) - float(sums.norm(dim=1).sum())))
