"""How far clusters reach into each other, by their rows' nearest neighbors."""

import numpy as np

from models.arrays import Floats, Ints


def entanglement(neighbors: Ints, clusters: Ints) -> Floats:
    """(clusters, clusters), above the diagonal: the links between two, as a share of the smaller one's links."""
    k = clusters.max() + 1
    links = np.bincount((k * clusters[:, None] + clusters[neighbors]).ravel(), minlength=k * k).reshape(k, k)
    totals = links.sum(axis=1).clip(min=1)
    shares: Floats = np.divide(links + links.T, 2 * np.minimum.outer(totals, totals), dtype=np.float32)
    return np.triu(shares, 1)
