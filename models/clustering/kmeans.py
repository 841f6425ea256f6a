"""K-means by cosine, on unit vectors.

scikit-learn's is as fast, but cannot hold labeled rows in place. It would also add 130 MB to the API process, which
splits intents.
"""

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, unit

ROUNDS = 4  # From a good start, few rows move after these.
SAME = 1e-4  # Points within this cosine distance differ by no more than rounding.


def kmeans(
    points: Floats, clusters: Ints, rounds: int, labels: Ints | None = None, size_bonus: float = 0, tolerance: int = 0
) -> Ints:
    """Improve `clusters` until no more than `tolerance` rows move. An emptied cluster is dropped.

    A row with one of the `labels` stays in that cluster. With a `size_bonus`, a row between two leans to the larger.
    """
    clusters = renumber(clusters)
    for _ in range(rounds):
        affinities = points @ centroids_of(points, clusters).T
        affinities += size_bonus * np.log(np.bincount(clusters), dtype=np.float32)
        chosen = affinities.argmax(axis=1)
        if labels is not None:
            chosen = np.where(labels == UNLABELED, chosen, labels)
        n_moved = np.count_nonzero(chosen != clusters)
        clusters = renumber(chosen)
        if n_moved <= tolerance:
            break
    return clusters


def spread(points: Floats, k: int, rng: np.random.Generator, start: Floats | None = None, draws: int = 1) -> Floats:
    """Add points to `start` until there are k, by k-means++ (Arthur and Vassilvitskii, 2007).

    Each is the best of several `draws`, which favor points far from those so far.
    """
    chosen = list(start) if start is not None and len(start) else [rng.choice(points)]
    distances = 1 - (points @ np.stack(chosen).T).max(axis=1)
    while len(chosen) < k:
        odds = np.where(distances < SAME, 1e-12, distances.astype(np.float64))
        candidates = rng.choice(points, draws, p=odds / odds.sum())
        outcomes = np.minimum(distances, 1 - candidates @ points.T)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(candidates[best])
        distances = outcomes[best]
    return np.stack(chosen)


def fragments(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` small clusters, grown from random rows."""
    starts = rng.choice(points, count, replace=False)
    return kmeans(points, closest(points, starts), ROUNDS)


def closest(points: Floats, centroids: Floats) -> Ints:
    numbers: Ints = (points @ centroids.T).argmax(axis=1)
    return numbers


def centroids_of(points: Floats, clusters: Ints) -> Floats:
    return unit(sums(points, clusters))


def kinships(points: Floats, clusters: Ints) -> Floats:
    """Each point's cosine to the rest of its cluster, as if the point were new. 0 for a point that is alone."""
    others = unit(sums(points, clusters)[clusters] - points)
    cosines: Floats = np.einsum("ij,ij->i", points, others)
    return cosines


def means(points: Floats, clusters: Ints) -> Floats:
    return np.divide(sums(points, clusters), np.bincount(clusters)[:, None], dtype=np.float32)


def sums(points: Floats, clusters: Ints) -> Floats:
    """(clusters, dims)"""
    from scipy.sparse import csr_array  # 23 MB, which the API process needs only once it splits an intent.

    rows = np.arange(len(clusters))
    membership = csr_array((np.ones(len(rows), dtype=np.float32), (clusters, rows)))
    totals: Floats = membership @ points
    return totals


def renumber(clusters: Ints) -> Ints:
    """Close the gaps in the numbering, and keep its order."""
    return np.unique(clusters, return_inverse=True)[1]
