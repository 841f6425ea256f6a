"""The review queue: which texts to label next, and which labels to look at again."""

import heapq

import numpy as np

from models.arrays import Floats, Ints, Mask

POOL = 3000
REACH = 0.2
DOUBT = 1.0


def most_helpful(points: Floats, clusters: Ints, confidences: Floats, labeled: Mask, count: int) -> list[int]:
    """Unlabeled rows whose label would help the next job most, best first."""
    pool = np.random.default_rng(0).permutation(np.flatnonzero(~labeled))[:POOL]
    if not len(pool):
        return []
    kernel = np.exp((points[pool] @ points[pool].T - 1) / REACH)
    covered = np.exp(((points[pool] @ points[labeled].T).max(axis=1, initial=-1) - 1) / REACH)
    return [int(row) for row in pool[_cover(kernel, covered, 1 - DOUBT * confidences[pool], count)]]


def _cover(kernel: Floats, covered: Floats, weights: Floats, count: int) -> list[int]:
    """Greedy facility location. A row's gain only ever falls, so only the front runner's needs refreshing."""

    def entry(row: int) -> tuple[float, int]:
        return -float(np.maximum(kernel[row] - covered, 0) @ weights), row

    queue, picked = sorted(map(entry, range(len(kernel)))), list[int]()
    while queue and len(picked) < count:
        fresh = entry(heapq.heappop(queue)[1])
        if queue and fresh > queue[0]:
            heapq.heappush(queue, fresh)
        else:
            picked.append(fresh[1])
            covered = np.maximum(covered, kernel[fresh[1]])
    return picked


def suspect_labels(points: Floats, labels: Ints, predicted: Ints, count: int) -> list[tuple[int, int]]:
    """Labeled rows that look mislabeled, each with the intent that it seems to belong to."""
    rows = np.flatnonzero((labels >= 0) & (predicted >= 0) & (labels != predicted))
    return [(int(row), int(predicted[row])) for row in rows[:count]]
