"""The review queue: which texts to label next, and which labels to look at again."""

import heapq

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly
from models.clustering.kmeans import centroids_of, kinships

POOL = 3000  # The unlabeled rows that are considered.
REACH = 0.5  # The cosine distance over which what a label says about another text falls to 1/e.
BASE_NEED = 0.4  # A confident text counts too, since a whole cluster can be confidently wrong.
MAX_SUSPECTS = 1000
MIN_LEAD = 0.2  # The cosine by which another intent must be nearer. Within that, intents often overlap.


def most_helpful(points: Floats, clusters: Ints, confidences: Floats, labeled: Mask, count: int) -> list[int]:
    """Unlabeled rows whose label would help the next job most, best first.

    Each stands for many texts that no label, and no row before it, is near. Doubtful texts count for more.
    """
    order = np.lexsort((confidences, clusters))  # So that the pool holds each cluster's share.
    pool = evenly(order[~labeled[order]], POOL)
    nearest_label = np.full(len(pool), -np.inf, dtype=np.float32)
    for block in np.array_split(points[labeled], 1 + labeled.sum() // POOL):
        nearest_label = np.maximum(nearest_label, (points[pool] @ block.T).max(axis=1, initial=-np.inf))
    needs = BASE_NEED + 1 - confidences[pool]
    picked = _cover(_closeness(points[pool] @ points[pool].T), _closeness(nearest_label), needs, count)
    return [int(row) for row in pool[picked]]


def _closeness(similarities: Floats) -> Floats:
    closeness: Floats = np.exp((similarities - 1) / REACH)
    return closeness


def _cover(closeness: Floats, covered: Floats, needs: Floats, count: int) -> list[int]:
    """Greedy facility location. A row's gain only ever falls, so only the front runner's needs refreshing."""

    def entry(row: int) -> tuple[float, int]:
        return -float(np.maximum(closeness[row] - covered, 0) @ needs), row

    queue = sorted(map(entry, range(len(closeness))))
    picked: list[int] = []
    while queue and len(picked) < count:
        fresh = entry(heapq.heappop(queue)[1])
        if queue and fresh > queue[0]:
            heapq.heappush(queue, fresh)
        else:
            picked.append(fresh[1])
            covered = np.maximum(covered, closeness[fresh[1]])
    return picked


def suspect_labels(points: Floats, labels: Ints, predicted: Ints, count: int) -> list[tuple[int, int]]:
    """Labeled rows that look mislabeled, the plainest first, each with the intent that it seems to belong to.

    Each is compared with the other members of its intent. One that has no others is never a suspect.
    """
    rows = np.flatnonzero(labels != UNLABELED)
    if not len(rows):
        return []
    intents = np.where(labels != UNLABELED, labels, predicted)
    cosines = points[rows] @ centroids_of(points, intents).T
    cosines[np.arange(len(rows)), labels[rows]] = -1
    has_others = np.bincount(intents)[labels[rows]] > 1
    leads = (cosines.max(axis=1) - kinships(points, intents)[rows]) * has_others
    plainest = np.argsort(-leads, kind="stable")[: min(count, np.count_nonzero(leads > MIN_LEAD))]
    return [(int(rows[place]), int(cosines[place].argmax())) for place in plainest]
