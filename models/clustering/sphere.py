"""Clusters of unit vectors, in NumPy, whose matrix product is the faster one on a processor."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import UNLABELED, Floats, Ints, unit

SIZE_BONUS = 0.05


def renumber(clusters: Ints) -> Ints:
    """Close the gaps in the numbering, and keep its order."""
    return np.unique(clusters, return_inverse=True)[1]


def membership(clusters: Ints) -> csr_array:
    """(clusters, rows): 1 where a cluster holds a row."""
    return csr_array((np.ones(len(clusters), dtype=np.float32), (clusters, np.arange(len(clusters)))))


def sums(points: Floats, clusters: Ints) -> Floats:
    """(clusters, dims)"""
    totals: Floats = membership(clusters) @ points
    return totals


def settle(points: Floats, clusters: Ints, labels: Ints, rounds: int, size_bonus: float = SIZE_BONUS) -> Ints:
    """Spherical k-means in which labeled rows stay, and a row between two clusters leans to the larger."""
    for _ in range(rounds):
        clusters = renumber(clusters)
        affinities = points @ unit(sums(points, clusters)).T
        affinities += size_bonus * np.log(np.bincount(clusters), dtype=np.float32)
        clusters = np.where(labels == UNLABELED, affinities.argmax(axis=1), clusters)
    return renumber(clusters)


def fragments(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` small clusters, grown from random rows."""
    starts = points[rng.choice(len(points), count, replace=False)]
    return settle(points, (points @ starts.T).argmax(axis=1), np.full(len(points), UNLABELED), 4, size_bonus=0)


def cosine_silhouette(points: Floats, clusters: Ints) -> float:
    """Exact, yet linear in the rows: a mean cosine to a cluster is one product with the cluster's sum."""
    sizes, own = np.bincount(clusters).astype(np.float32), (np.arange(len(points)), clusters)
    if len(sizes) < 2:
        return 0.0
    similarities = points @ (sums(points, clusters) / sizes[:, None]).T
    mates = sizes[clusters] - 1
    within = 1 - (similarities[own] * (mates + 1) - 1) / np.maximum(mates, 1)
    similarities[own] = -1
    between = 1 - similarities.max(axis=1)
    return float(np.mean((mates > 0) * (between - within) / np.maximum(between, within).clip(min=1e-6)))
