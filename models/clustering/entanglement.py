"""How far clusters reach into each other, by their rows' nearest neighbors, and joining those that do."""

from collections.abc import Callable

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.kmeans import renumber


def links_between(neighbors: Ints, clusters: Ints) -> Ints:
    """(clusters, clusters): how many neighbors the rows of one cluster have in another."""
    k = clusters.max() + 1
    pairs = k * clusters[:, None] + clusters[neighbors]
    return np.bincount(pairs.ravel(), minlength=k * k).reshape(k, k)


def entanglement(neighbors: Ints, clusters: Ints) -> Floats:
    """(clusters, clusters), above the diagonal: the links between two, as a share of the smaller one's links."""
    links = links_between(neighbors, clusters)
    totals = links.sum(axis=1).clip(min=1)
    shares: Floats = np.divide(links + links.T, 2 * np.minimum.outer(totals, totals), dtype=np.float32)
    return np.triu(shares, 1)


def join_entangled(clusters: Ints, strengths_of: Callable[[Ints], Floats], n_known: int) -> Ints:
    """Join the strongest pair of clusters, again and again, while its strength is over 1.

    `strengths_of` gives a matrix like `entanglement`'s. The first `n_known` clusters have labels, and stay apart.
    """
    while (count := int(clusters.max()) + 1) > max(n_known, 1):
        strengths = strengths_of(clusters)
        strengths[np.tril_indices(count)] = -np.inf
        strengths[:, :n_known] = -np.inf
        staying, joining = divmod(int(strengths.argmax()), count)
        if strengths[staying, joining] <= 1:
            break
        clusters = renumber(np.where(clusters == joining, staying, clusters))
    return clusters
