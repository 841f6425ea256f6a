"""Divides one intent into parts."""

import numpy as np

from models.arrays import Floats, unit
from models.errors import ModelError


def split(points: Floats, parts: int) -> Floats:
    """Unit centroids (parts, dims), largest part first; each is the nearest one of some point."""
    from sklearn.cluster import KMeans

    if len(np.unique(points, axis=0)) < parts:
        raise ModelError(f"The intent has too few different utterances for {parts} parts. Ask for fewer parts.")
    centroids = unit(KMeans(parts, n_init=5, random_state=0).fit(points).cluster_centers_)
    return centroids[np.argsort(-np.bincount((points @ centroids.T).argmax(axis=1), minlength=parts))]
