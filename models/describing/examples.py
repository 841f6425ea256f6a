"""Picks the rows that stand for an intent."""

import numpy as np

from models.arrays import Floats

TYPICALITY_WEIGHT = 2.0  # Against being unlike the rows picked before.


def pick_varied(points: Floats, count: int) -> list[int]:
    """Typical yet varied rows of unit points that are given most typical first, by maximal marginal relevance."""
    if not len(points) or count < 1:
        return []
    # In units of the group's own spread, so that the balance is the same in a tight space and in a loose one.
    spread = max(1 - float(np.square(points.mean(axis=0)).sum()), 1e-6)
    oddity = TYPICALITY_WEIGHT * spread * np.linspace(0, 1, len(points)) ** 2
    picked, redundancy = [0], points @ points[0]
    while len(picked) < min(count, len(points)):
        oddity[picked[-1]] = np.inf
        picked.append(int((oddity + redundancy).argmin()))
        redundancy = np.maximum(redundancy, points @ points[picked[-1]])
    return picked
