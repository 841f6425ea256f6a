"""Divides one intent into parts. Edits run in the API process, so this loads no torch."""

import numpy as np

from models.arrays import Floats
from models.clustering.kmeans import SAME, centroids_of, closest, kmeans, spread
from models.errors import ModelError

RESTARTS = 8
ROUNDS = 30
MAX_POINTS = 2000  # K-means runs on a sample of this many.


def split(points: Floats, parts: int) -> Floats:
    """Unit centroids (parts, dims), largest part first. Each is the nearest centroid of some point."""
    rng = np.random.default_rng(0)
    runs = [_run(points, parts, rng) for _ in range(RESTARTS)]
    centroids = max(runs, key=lambda run: (points @ run.T).max(axis=1).sum())
    return centroids[np.argsort(-np.bincount(closest(points, centroids)), kind="stable")]


def _run(points: Floats, parts: int, rng: np.random.Generator) -> Floats:
    if len(points) < parts or _repeats(starts := spread(points, parts, rng)):
        raise ModelError(
            f"This intent's utterances are too few, or too much alike, to be split into {parts} parts. "
            "Ask for fewer parts, or move utterances one by one."
        )
    if len(points) > MAX_POINTS:  # With the starts in the sample, no part begins empty.
        points = np.concatenate([starts, rng.choice(points, MAX_POINTS, replace=False)])
    centroids = centroids_of(points, kmeans(points, closest(points, starts), ROUNDS))
    no_part_is_empty = len(np.unique(closest(points, centroids))) == parts
    return centroids if no_part_is_empty else starts


def _repeats(points: Floats) -> bool:
    return bool(np.triu(points @ points.T, 1).max() > 1 - SAME)
