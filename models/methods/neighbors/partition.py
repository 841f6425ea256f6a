"""From points to intents: break the corpus into fragments, merge them into a tree, and choose where to cut it."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from models.arrays import UNLABELED, Floats, Ints
from models.clustering import tree
from models.clustering.sphere import cosine_silhouette, fragments, settle
from models.methods.interface import Task
from models.methods.neighbors.mending import BondsAmong, Mender
from models.methods.neighbors.newcomers import add_newcomers

FRAGMENT_ROWS, MIN_FRAGMENTS, USUAL_FRAGMENTS, MAX_FRAGMENTS = 5, 12, 600, 1500
JUDGED_ROWS, COARSE_STEP, FINE_STEPS = 8000, 1.12, 1.025 ** np.arange(-4, 5)
FROZEN_SAY, COUNT_PENALTY = (0.15, 0.67), (0.17, 0.15)  # At a reach of 0, and of 1.
MIN_SILHOUETTE = 0.03  # Also that of a single cluster, which therefore wins where no cut is clearer.
PLAIN_SILHOUETTE, GLANCED_ROWS = 0.5, 800  # The intents of public datasets stay under 0.4.
MIN_KNOWN_FOR_CAPACITIES, MAX_SPREAD, MAX_EXCESS = 5, 0.33, 3
ROUNDS = 8
GRANULARITY = {"coarser": 0.5, "finer": 2}


class Cuts:
    """The tree of a task's texts, and its cuts. Both spaces are given as unit vectors."""

    def __init__(self, task: Task, frozen: Floats, points: Floats, reach: float) -> None:
        self._task, self._frozen, self._points, self._reach = task, frozen, points, reach
        n_known, unlabeled, leaves = len(task.label_names), task.labels == UNLABELED, task.labels.copy()
        leaves[unlabeled] = n_known + fragments(points[unlabeled], _n_fragments(task), np.random.default_rng(task.seed))
        self.capacities = np.full(n_known, len(points), dtype=np.float32)
        self._tree = tree.grow(points, leaves, self.capacities)
        if n_known >= MIN_KNOWN_FOR_CAPACITIES:
            self.capacities = known_capacities(self.at(self.best_count()), task.labels)
            self._tree = tree.grow(points, leaves, self.capacities)

    @property
    def n_leaves(self) -> int:
        return self._tree.n_leaves

    def at(self, count: int) -> Ints:
        """A cluster for each text, the labels first."""
        return settle(self._points, self._tree.cut(count), self._task.labels, ROUNDS)

    def best_count(self) -> int:
        return self._task.n_intents or _clearest_count(self._tree, self._frozen, self._points, self._task, self._reach)


def partition(
    task: Task, frozen: Floats, points: Floats, reach: float, bonds_among: BondsAmong, min_pieces: int = 0
) -> Ints:
    """A cluster for each text, the labels first. Without `n_intents`, mending starts from `min_pieces` at least."""
    if (task.labels != UNLABELED).all():
        return task.labels
    cuts, n_known = Cuts(task, frozen, points, reach), len(task.label_names)
    mender = Mender(cache(cuts.at), bonds_among, cuts.capacities)
    if task.n_intents:
        return mender.exactly(task.n_intents) if task.n_intents < cuts.n_leaves else cuts.at(task.n_intents)
    clusters = mender.around(cuts.best_count(), min_pieces)
    if task.granularity != "normal":
        n_new = max(clusters.max() + 1 - n_known, 0.4)  # So that "finer" finds one at least.
        clusters = mender.exactly(max(n_known + round(n_new * GRANULARITY[task.granularity]), 1))
    return clusters if task.granularity == "coarser" else add_newcomers(task.embeddings, points, clusters, task.labels)


def falls_apart(task: Task, frozen: Floats) -> bool:
    """Whether the intents are plain in the frozen space already, as those of templated texts are."""
    points = frozen[np.random.default_rng(task.seed).permutation(len(frozen))[:GLANCED_ROWS]]
    glance = replace(task, labels=np.full(len(points), UNLABELED), label_names=[], n_intents=None)
    cuts = Cuts(glance, points, points, reach=1)
    return cosine_silhouette(points, cuts.at(cuts.best_count())) > PLAIN_SILHOUETTE


def known_capacities(clusters: Ints, labels: Ints) -> Floats:
    """How many rows each known intent can have, if labels are spread in proportion to the intents' sizes.

    One with twice the rows that its labels suggest has likely swallowed a new intent. One far past that, or a wide
    spread among all, shows that the labels were not drawn that way, and sets no bound.
    """
    n_labeled = np.bincount(labels[labels != UNLABELED])
    excess = np.log(np.bincount(clusters)[: len(n_labeled)] / n_labeled)
    usual, spread = np.median(excess), median_abs_deviation(excess, scale="normal")
    proportional = (spread < MAX_SPREAD) & (excess < usual + np.log(MAX_EXCESS))
    return np.where(proportional, n_labeled * np.exp(usual + spread), len(labels)).astype(np.float32)


def _n_fragments(task: Task) -> int:
    n_unlabeled = int(np.count_nonzero(task.labels == UNLABELED))
    usual = int(np.clip(n_unlabeled // FRAGMENT_ROWS, MIN_FRAGMENTS, USUAL_FRAGMENTS))
    asked = 2 * ((task.n_intents or 0) - len(task.label_names))
    return min(max(usual, asked), MAX_FRAGMENTS, n_unlabeled)


def _clearest_count(merged: tree.Tree, frozen: Floats, points: Floats, task: Task, reach: float) -> int:
    """A head tightens any neighborhood, so the fewer labels guided it, the more say the frozen space has."""
    judged = np.random.default_rng(task.seed).permutation(len(points))[:JUDGED_ROWS]
    frozen, points, labels = frozen[judged], points[judged], task.labels[judged]
    say, penalty = (np.interp(reach, (0, 1), ends) for ends in (FROZEN_SAY, COUNT_PENALTY))

    @cache
    def clarity(count: int) -> float:
        clusters = settle(points, merged.cut(count)[judged], labels, rounds=3)
        in_frozen, in_learned = (max(cosine_silhouette(space, clusters), MIN_SILHOUETTE) for space in (frozen, points))
        return float(in_frozen**say * in_learned ** (1 - say) / count**penalty)

    fewest = max(len(task.label_names), 1)
    most = (fewest + 2 * merged.n_leaves) // 3

    def clearest(counts: NDArray[np.floating]) -> int:
        return max(map(int, counts.round().clip(fewest, most)), key=clarity)

    coarse = np.geomspace(fewest, most, 2 + int(np.emath.logn(COARSE_STEP, most / fewest)))
    return clearest(clearest(coarse) * FINE_STEPS)
