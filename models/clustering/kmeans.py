"""K-means with greedy k-means++ starts (Arthur and Vassilvitskii, 2007), on the points' device."""

from typing import NamedTuple

import torch
from torch import Tensor

MAX_ITERATIONS = 50
CANDIDATES = 12


class Clustering(NamedTuple):
    clusters: Tensor
    """(points,)"""
    centroids: Tensor
    """(clusters, dims)"""
    inertia: float


def kmeans(points: Tensor, k: int, *, seed: int = 0, start: Tensor | None = None, restarts: int = 1) -> Clustering:
    """The tightest of `restarts` runs, with min(k, points) centroids.

    `start` gives the first centroids, or all of them; they keep their numbers. An emptied cluster keeps its centroid.
    """
    generator = torch.Generator().manual_seed(seed)
    points = points.detach().float()
    k = min(k, len(points))
    runs = (_lloyd(points, spread(points, k, start, generator)) for _ in range(restarts))
    return min(runs, key=lambda run: run.inertia)


def cluster_sums(points: Tensor, clusters: Tensor, k: int) -> Tensor:
    """(k, dims). Unlike `index_add_`, `index_put_` adds in a fixed order on CUDA."""
    sums = points.new_zeros(k, points.shape[1])
    if points.is_cuda:
        return sums.index_put_((clusters,), points, accumulate=True)
    return sums.index_add_(0, clusters, points)


def cluster_means(points: Tensor, clusters: Tensor, centroids: Tensor) -> Tensor:
    """An empty cluster keeps its row of `centroids`."""
    sizes = clusters.bincount(minlength=len(centroids))[:, None]
    return torch.where(sizes > 0, cluster_sums(points, clusters, len(centroids)) / sizes, centroids)


def spread(points: Tensor, k: int, start: Tensor | None, generator: torch.Generator) -> Tensor:
    """`start`, then points far from the centroids so far, until there are k."""
    if start is None or not len(start):
        start = points[int(torch.randint(len(points), (), generator=generator))][None]
    chosen = [start.detach().float()[:k]]
    lengths = points.square().sum(dim=1)
    distances = _squared_distances(points, lengths, chosen[0]).amin(dim=1)
    for _ in range(k - len(chosen[0])):
        drawn = torch.multinomial(distances.cpu() + 1e-12, CANDIDATES, replacement=True, generator=generator)
        candidates = points[drawn.to(points.device)]
        outcomes = torch.minimum(distances[:, None], _squared_distances(points, lengths, candidates))
        best = outcomes.sum(dim=0).argmin()
        distances = outcomes[:, best]
        chosen.append(candidates[best][None])
    return torch.cat(chosen)


def _lloyd(points: Tensor, centroids: Tensor) -> Clustering:
    lengths = points.square().sum(dim=1)
    distances, clusters = _squared_distances(points, lengths, centroids).min(dim=1)
    for _ in range(MAX_ITERATIONS):
        centroids, previous = cluster_means(points, clusters, centroids), clusters
        distances, clusters = _squared_distances(points, lengths, centroids).min(dim=1)
        if torch.equal(clusters, previous):
            break
    return Clustering(clusters, centroids, float(distances.sum()))


def _squared_distances(points: Tensor, lengths: Tensor, centroids: Tensor) -> Tensor:
    distances = torch.addmm(centroids.square().sum(dim=1), points, centroids.T, alpha=-2)
    return distances.add_(lengths[:, None]).clamp_(min=0)
