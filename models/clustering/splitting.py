"""Divides one intent into parts, by spherical k-means in NumPy, since edits run in the API process."""

import numpy as np

from models.arrays import Floats, Ints, unit
from models.errors import ModelError

RESTARTS, MAX_ITERATIONS, MAX_POINTS = 8, 30, 2000
SAME = 1e-4
"""Points within this cosine distance differ by no more than rounding."""


def split(points: Floats, parts: int) -> Floats:
    """Unit centroids (parts, dims), largest part first. Each is the nearest centroid of some point."""
    rng = np.random.default_rng(0)
    runs = [_refine(points, _spread(points, parts, rng), rng) for _ in range(RESTARTS)]
    centroids = max(runs, key=lambda run: (points @ run.T).max(axis=1).sum())
    return centroids[np.argsort(-np.bincount(_nearest(points, centroids)), kind="stable")]


def _spread(points: Floats, parts: int, rng: np.random.Generator) -> Floats:
    """Distinct starting points, drawn as in k-means++."""
    starts, distances = [], np.full(len(points), 2.0)
    for _ in range(parts):
        if not distances.any():
            raise ModelError(
                f"This intent's utterances are too few, or too much alike, to be split into {parts} parts. "
                "Ask for fewer parts, or move utterances one by one."
            )
        starts.append(points[rng.choice(len(points), p=distances / distances.sum())])
        distances = np.minimum(distances, 1 - points @ starts[-1])
        distances[distances < SAME] = 0
    return np.stack(starts)


def _refine(points: Floats, centroids: Floats, rng: np.random.Generator) -> Floats:
    """Lloyd's steps on a sample, stopping short of one that would leave a part empty."""
    sample = points
    if len(points) > MAX_POINTS:  # The starts are points too, and with them no part of the sample is empty.
        sample = np.concatenate([centroids, rng.choice(points, MAX_POINTS, replace=False)])
    parts = _nearest(sample, centroids)
    for _ in range(MAX_ITERATIONS):
        moved = unit(np.eye(len(centroids), dtype=np.float32)[parts].T @ sample)
        previous, parts = parts, _nearest(sample, moved)
        if len(np.unique(parts)) < len(centroids):
            break
        centroids = moved
        if np.array_equal(parts, previous):
            break
    return centroids


def _nearest(points: Floats, centroids: Floats) -> Ints:
    nearest: Ints = (points @ centroids.T).argmax(axis=1)
    return nearest
