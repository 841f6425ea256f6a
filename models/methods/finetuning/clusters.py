"""Clusters and neighbors of a learner's features. Tensors of any device go in and out; k-means runs on the processor.

Random choices come from torch's stream, which a resumed job opens again.
"""

import warnings
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits
from torch import Tensor

from models.arrays import UNLABELED, Floats, Ints, unit
from models.clustering.kmeans import closest, kmeans, spread, sums
from models.clustering.nearest import nearest

DRAWS = 12  # For each start of k-means++. scikit-learn's usual 6 leave looser clusters.
EUCLIDEAN_ROUNDS = 50
GUIDED_ROUNDS = 20
SETTLED_SHARE = 0.001  # Guided k-means ends when no more of the rows move.
RELOCATED_SHARE = 0.1  # Of the centroids without a label, in each try.
SILHOUETTE_ROWS = 3000
NEIGHBORS = 15


class Clustering(NamedTuple):
    clusters: Tensor
    centroids: Tensor
    inertia: float


def euclidean_kmeans(points: Tensor, k: int, start: Tensor | None = None, restarts: int = 1) -> Clustering:
    """The papers' k-means, from the centroids in `start` or else from the best of `restarts`."""

    def draw_start(rows: Floats, k: int, random_state: np.random.RandomState) -> Floats:
        centroids: Floats = kmeans_plusplus(rows, k, random_state=random_state, n_local_trials=DRAWS)[0]
        return centroids

    init = draw_start if start is None else start.numpy(force=True)
    found = KMeans(k, init=init, n_init=restarts, max_iter=EUCLIDEAN_ROUNDS, random_state=_seed())
    threads = min(torch.get_num_threads(), 2)  # More add their sums in any order, so that no two runs end alike.
    with threadpool_limits(threads, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found.fit(points.numpy(force=True))
    return _beside(points, found.labels_, found.cluster_centers_, found.inertia_)


def guided_kmeans(points: Tensor, labels: Tensor, k: int, tries: int, start: Tensor | None = None) -> Clustering:
    """K-means by cosine, in which cluster i starts at label i and keeps its rows.

    Each of the `tries` moves the least useful of the other centroids elsewhere, and stands if the fit is tighter.
    """
    rng = np.random.default_rng(_seed())
    known = label_directions(points, labels)
    rows, held = unit(points.numpy(force=True)), labels.numpy(force=True)

    def settle(centroids: Floats) -> Clustering:
        clusters = np.where(held == UNLABELED, closest(rows, spread(rows, k, rng, centroids, DRAWS)), held)
        clusters = kmeans(rows, clusters, GUIDED_ROUNDS, held, tolerance=int(SETTLED_SHARE * len(rows)))
        totals = sums(rows, clusters)
        centroids = spread(rows, k, rng, unit(totals))  # Replaces any that lost all their rows.
        return _beside(points, clusters, centroids, len(rows) - np.linalg.norm(totals, axis=1).sum())

    best = settle((known if start is None else start).numpy(force=True))
    n_relocated = ceil(RELOCATED_SHARE * (k - len(known)))
    for _ in range(tries if n_relocated and k > 1 else 0):
        centroids = best.centroids.numpy(force=True)
        usefulness = _usefulness(rows, centroids) * rng.random(k)  # At random, so that tries differ.
        usefulness[: len(known)] = np.inf
        staying = np.delete(centroids, usefulness.argsort()[:n_relocated], axis=0)
        best = min(best, settle(staying), key=lambda run: run.inertia)
    return best


def _usefulness(points: Floats, centroids: Floats) -> Floats:
    """The similarity that each centroid's rows would lose without it."""
    similarities = points @ centroids.T
    second, first = np.partition(similarities, -2)[:, -2:].T
    return np.bincount(similarities.argmax(axis=1), first - second, len(centroids)).astype(np.float32)


def cluster_means(points: Tensor, clusters: Tensor, k: int) -> Tensor:
    """(k, dims), zero for an empty cluster. Unlike `index_add_`, a product adds in a fixed order on CUDA."""
    membership = (torch.arange(k, device=points.device)[:, None] == clusters).to(points)
    return membership @ points / membership.sum(dim=1, keepdim=True).clamp(min=1)


def label_directions(points: Tensor, labels: Tensor) -> Tensor:
    """(labels, dims): the direction of each label's mean."""
    return F.normalize(cluster_means(F.normalize(points), labels, int(labels.max()) + 1))


def silhouette(points: Tensor, clusters: Tensor) -> float:
    """By Euclidean distance, on the same sample each time; 0 where it is not defined."""
    rows = np.random.default_rng(0).permutation(len(points))[:SILHOUETTE_ROWS]
    if not 1 < len(clusters[rows].unique()) < len(rows):
        return 0.0
    return float(silhouette_score(points[rows].numpy(force=True), clusters[rows].numpy(force=True)))


def nearest_neighbors(points: Tensor) -> Tensor:
    """(points, neighbors), on the processor."""
    return torch.from_numpy(nearest(points.numpy(force=True), min(NEIGHBORS, len(points) - 1), str(points.device)))


def _beside(points: Tensor, clusters: Ints, centroids: Floats, inertia: float) -> Clustering:
    """As tensors on the device of `points`."""
    return Clustering(points.new_tensor(clusters, dtype=torch.long), points.new_tensor(centroids), float(inertia))


def _seed() -> int:
    return int(torch.randint(2**31, ()))
