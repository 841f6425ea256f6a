"""From points to intents: break the corpus into fragments, merge them into a tree, and choose where to cut it."""

import numpy as np

from models.arrays import Floats, Ints
from models.clustering import tree
from models.clustering.sphere import cosine_silhouette, fragments, settle
from models.methods.interface import UNLABELED, Task

FRAGMENT_ROWS, MIN_FRAGMENTS, USUAL_FRAGMENTS, MAX_FRAGMENTS = 5, 12, 600, 1500
JUDGED_ROWS, CUT_STEP = 8000, 1.06
LEARNED_WEIGHT, COUNT_PENALTY = 0.5, 0.15
MIN_SILHOUETTE = 0.03
GRANULARITY = {"coarser": 0.5, "normal": 1, "finer": 2}


def partition(task: Task, frozen: Floats, points: Floats) -> Ints:
    """A cluster for each text, the labels first. Both spaces are given as unit vectors."""
    n_known, unlabeled = len(task.label_names), task.labels == UNLABELED
    if not unlabeled.any():
        return task.labels
    rng = np.random.default_rng(task.seed)
    leaves = task.labels.copy()
    leaves[unlabeled] = n_known + fragments(points[unlabeled], _n_fragments(task), rng)
    merged = tree.grow(points, leaves, n_known)
    count = task.n_intents
    if count is None:
        judged = np.sort(rng.permutation(len(points))[:JUDGED_ROWS])
        n_new = _best_count(merged, judged, frozen, points, task) - n_known
        count = max(n_known + round(max(n_new, 0.4) * GRANULARITY[task.granularity]), 1)
    return settle(points, merged.cut(count), task.labels, rounds=8)


def _n_fragments(task: Task) -> int:
    n_unlabeled = int(np.count_nonzero(task.labels == UNLABELED))
    usual = int(np.clip(n_unlabeled // FRAGMENT_ROWS, MIN_FRAGMENTS, USUAL_FRAGMENTS))
    asked = 2 * ((task.n_intents or 0) - len(task.label_names))
    return min(max(usual, asked), MAX_FRAGMENTS, n_unlabeled)


def _best_count(merged: tree.Tree, judged: Ints, frozen: Floats, points: Floats, task: Task) -> int:
    """The head tightens any neighborhood, so the frozen space has the larger say in which cut is clearest."""
    frozen, points, labels = frozen[judged], points[judged], task.labels[judged]

    def clarity(count: int) -> float:
        clusters = settle(points, merged.cut(count)[judged], labels, rounds=3)
        in_frozen, in_learned = (max(cosine_silhouette(space, clusters), MIN_SILHOUETTE) for space in (frozen, points))
        return float(in_frozen * in_learned**LEARNED_WEIGHT / count**COUNT_PENALTY)

    counts = [max(len(task.label_names), 1)]
    while (count := max(counts[-1] + 1, round(counts[-1] * CUT_STEP))) <= (counts[0] + 2 * merged.n_leaves) / 3:
        counts.append(count)
    return max(counts, key=clarity)
