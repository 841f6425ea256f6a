"""Picks the rows that stand for an intent."""

import numpy as np

from models.arrays import Floats


def pick_varied(points: Floats, count: int) -> list[int]:
    """Typical yet varied rows of unit points that are given most typical first."""
    if not len(points) or count < 1:
        return []
    typicality = np.linspace(1, 0, len(points))
    picked, redundancy = [0], points @ points[0]
    while len(picked) < min(count, len(points)):
        gain = 0.3 * typicality - redundancy
        gain[picked] = -np.inf
        picked.append(int(gain.argmax()))
        redundancy = np.maximum(redundancy, points @ points[picked[-1]])
    return picked
