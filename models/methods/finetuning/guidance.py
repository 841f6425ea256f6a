"""What the guided variants share: heads that start from the encoder's geometry, and k-means that obeys labels."""

from math import ceil

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.clustering.kmeans import Clustering, cluster_sums, spread

MAX_ITERATIONS, MOVED_SHARE = 20, 0.1


def centering_layer(pooled: Tensor) -> nn.Linear:
    """A dense layer that at first only subtracts the corpus's mean, so that nothing the encoder knows is lost."""
    layer = nn.Linear(pooled.shape[1], pooled.shape[1])
    layer.load_state_dict({"weight": torch.eye(pooled.shape[1]), "bias": -pooled.mean(dim=0)})
    return layer


def label_directions(points: Tensor, labels: Tensor) -> Tensor:
    """(labels, dims): the direction of each label's mean."""
    labeled = labels != UNLABELED
    return F.normalize(cluster_sums(F.normalize(points[labeled]), labels[labeled], int(labels.max()) + 1))


def guided_kmeans(points: Tensor, labels: Tensor, k: int, tries: int, start: Tensor | None = None) -> Clustering:
    """K-means by cosine, in which cluster i starts at label i and keeps its rows.

    Each of the `tries` moves the least useful of the other centroids elsewhere, and stands if the fit is tighter.
    """
    points, known = F.normalize(points), label_directions(points, labels)
    best = _settle(points, labels, k, known if start is None else start)
    n_moved = ceil(MOVED_SHARE * (k - len(known)))
    for _ in range(tries if n_moved and k > 1 else 0):
        usefulness = _usefulness(points, best.centroids) * torch.rand(k).to(points.device)  # So that tries differ.
        usefulness[: len(known)] = torch.inf
        staying = usefulness.topk(k - n_moved).indices.sort().values
        best = min(best, _settle(points, labels, k, best.centroids[staying]), key=lambda run: run.inertia)
    return best


def _usefulness(points: Tensor, centroids: Tensor) -> Tensor:
    """The similarity that each centroid's rows would lose without it."""
    similarities, nearest = (points @ centroids.T).topk(2)
    return -cluster_sums(similarities.diff(), nearest[:, 0], len(centroids))[:, 0]


def _settle(points: Tensor, labels: Tensor, k: int, start: Tensor) -> Clustering:
    centroids = spread(points, k, start, torch.default_generator)
    clusters = torch.full_like(labels, UNLABELED)
    for _ in range(MAX_ITERATIONS):
        previous, clusters = clusters, labels.where(labels != UNLABELED, (points @ centroids.T).argmax(dim=1))
        sums = cluster_sums(points, clusters, len(centroids))
        centroids = F.normalize(sums).where(sums.any(dim=1, keepdim=True), centroids)
        if (clusters != previous).sum() <= len(points) // 1000:
            break
    return Clustering(clusters, centroids, 2 * (len(points) - float(sums.norm(dim=1).sum())))
