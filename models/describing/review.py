"""The review queue: which texts to label next, and which labels to look at again."""

import heapq

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly, unit

POOL = 3000  # The unlabeled rows that are considered.
REACH = 0.5  # The cosine distance over which what a label says about another text falls to 1/e.
BASE_NEED = 0.4  # A confident text counts too, since a whole cluster can be confidently wrong.
MAX_SUSPECTS = 1000  # The labeled rows farthest from their intent's centroid, whose neighbors then vote.
VOTERS = 10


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

    Training bends the space until a row's own prediction repeats its label, right or wrong. Its neighbors bend far
    less, so they vote.
    """
    rows = np.flatnonzero(labels != UNLABELED)
    if not len(rows):
        return []
    intents = np.where(labels != UNLABELED, labels, predicted)
    sizes = np.bincount(intents)
    centroids = unit(np.stack([points[intents == intent].sum(axis=0) for intent in range(len(sizes))]))
    oddity = 1 - np.einsum("ij,ij->i", points[rows], centroids[labels[rows]])
    oddest = np.argsort(-oddity, kind="stable")[:MAX_SUSPECTS]

    suspects = []
    for row, odd, similarities in zip(rows[oddest], oddity[oddest], points[rows[oddest]] @ points.T, strict=True):
        # A small intent is not outvoted for having few members.
        if voters := min(VOTERS, sizes[labels[row]] - 1):
            similarities[row] = -np.inf
            neighbors = np.argpartition(-similarities, voters - 1)[:voters]
            votes = np.bincount(predicted[neighbors], minlength=len(sizes))
            if lead := votes.max() - votes[labels[row]]:
                suspects.append((-(lead / voters + odd), int(row), int(votes.argmax())))
    return [(row, intent) for _, row, intent in sorted(suspects)[:count]]
