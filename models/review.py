"""The review queue: which texts to label next, and which labels to look at again."""

import numpy as np

from models.arrays import Floats, Ints, Mask


def most_helpful(points: Floats, clusters: Ints, confidences: Floats, labeled: Mask, count: int) -> list[int]:
    """Unlabeled rows whose label would help the next job most, best first."""
    return [int(row) for row in np.argsort(confidences, kind="stable") if not labeled[row]][:count]


def suspect_labels(points: Floats, labels: Ints, predicted: Ints, count: int) -> list[tuple[int, int]]:
    """Labeled rows that look mislabeled, each with the intent that it seems to belong to."""
    rows = np.flatnonzero((labels >= 0) & (predicted >= 0) & (labels != predicted))
    return [(int(row), int(predicted[row])) for row in rows[:count]]
