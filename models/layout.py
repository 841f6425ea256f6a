"""A 2-D map of a model's utterances."""

import numpy as np

from models.arrays import Floats, Ints


def layout(points: Floats, groups: Ints) -> Floats:
    """Positions (rows, 2) in the unit square for unit points and their intent numbers (-1: unassigned)."""
    if len(points) < 3:
        return np.full((len(points), 2), 0.5, dtype=np.float32)
    centered = points - points.mean(axis=0)
    flat = centered @ np.linalg.eigh(centered.T @ centered)[1][:, -2:]
    return ((flat - flat.min(axis=0)) / max(np.ptp(flat), 1e-9)).astype(np.float32).clip(0, 1)
