"""From points to intents: break the corpus into fragments, merge them into a tree, and choose where to cut it."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from models.arrays import UNLABELED, Floats, Ints
from models.clustering import tree
from models.clustering.kmeans import fragments, kmeans
from models.clustering.silhouette import cosine_silhouette
from models.methods.interface import Task
from models.methods.neighbors.mending import BondsAmong, Mender
from models.methods.neighbors.newcomers import add_newcomers

FRAGMENT_ROWS = 5
MIN_FRAGMENTS, USUAL_FRAGMENTS = 12, 600
MAX_FRAGMENTS = 1500  # For a high `n_intents`.
ROUNDS = 8  # Of the k-means that settles a cut's borders.
JUDGING_ROUNDS = 3  # The same, for a cut that is only scored.
SIZE_BONUS = 0.05  # How far a row between two clusters leans to the larger.
JUDGED_ROWS = 8000
COARSE_STEP = 1.12  # Counts are tried this factor apart, and then at these multiples of the best.
FINE_STEPS = 1.025 ** np.arange(-4, 5)
FROZEN_SAY = (0.15, 0.67)  # The frozen space's weight in a cut's score, at a reach of 0 and of 1.
COUNT_PENALTY = (0.17, 0.15)  # The power of the count that divides the score, likewise.
MIN_SILHOUETTE = 0.03  # Also that of a single cluster, which therefore wins where no cut is clearer.
PLAIN_SILHOUETTE = 0.5  # Past this, a corpus falls apart. The intents of public datasets stay under 0.4.
GLANCED_ROWS = 800
MIN_KNOWN_FOR_CAPACITIES = 5
MAX_SPREAD = 0.33  # Of the intents' log rows per label. Past it, labels say nothing of sizes.
MAX_EXCESS = 3  # Nor do those of an intent with this many times the usual rows per label.
GRANULARITY = {"coarser": 0.5, "finer": 2}


class Cuts:
    """The tree of a task's texts, and its cuts. Both spaces are given as unit vectors."""

    def __init__(self, task: Task, frozen: Floats, points: Floats, reach: float) -> None:
        self._task, self._frozen, self._points, self._reach = task, frozen, points, reach
        n_known = len(task.label_names)
        unlabeled = task.labels == UNLABELED
        leaves = task.labels.copy()
        leaves[unlabeled] = n_known + fragments(points[unlabeled], _n_fragments(task), np.random.default_rng(task.seed))
        self.capacities = np.full(n_known, len(points), dtype=np.float32)
        self.tree = tree.grow(points, leaves, self.capacities)
        if n_known >= MIN_KNOWN_FOR_CAPACITIES:
            self.capacities = known_capacities(self.at(self.best_count()), task.labels)
            self.tree = tree.grow(points, leaves, self.capacities)

    def at(self, count: int) -> Ints:
        """A cluster for each text, the labels first."""
        return kmeans(self._points, self.tree.cut(count), ROUNDS, self._task.labels, SIZE_BONUS)

    def best_count(self) -> int:
        """A head tightens any neighborhood, so the fewer labels guided it, the more say the frozen space has."""
        if self._task.n_intents:
            return self._task.n_intents
        judged = np.random.default_rng(self._task.seed).permutation(len(self._points))[:JUDGED_ROWS]
        frozen, points, labels = self._frozen[judged], self._points[judged], self._task.labels[judged]
        say = np.interp(self._reach, (0, 1), FROZEN_SAY)
        penalty = np.interp(self._reach, (0, 1), COUNT_PENALTY)
        fewest = max(len(self._task.label_names), 1)
        most = (fewest + 2 * self.tree.n_leaves) // 3

        @cache
        def clarity(count: int) -> float:
            clusters = kmeans(points, self.tree.cut(count)[judged], JUDGING_ROUNDS, labels, SIZE_BONUS)
            in_frozen = max(cosine_silhouette(frozen, clusters), MIN_SILHOUETTE)
            in_learned = max(cosine_silhouette(points, clusters), MIN_SILHOUETTE)
            return float(in_frozen**say * in_learned ** (1 - say) / count**penalty)

        def clearest(counts: NDArray[np.floating]) -> int:
            return max(map(int, counts.round().clip(fewest, most)), key=clarity)

        n_steps = 2 + int(np.emath.logn(COARSE_STEP, most / fewest))
        return clearest(clearest(np.geomspace(fewest, most, n_steps)) * FINE_STEPS)


def partition(
    task: Task, frozen: Floats, points: Floats, reach: float, bonds_among: BondsAmong, min_pieces: int = 0
) -> Ints:
    """A cluster for each text, the labels first. Without `n_intents`, mending starts from `min_pieces` at least."""
    if (task.labels != UNLABELED).all():
        return task.labels
    n_known = len(task.label_names)
    cuts = Cuts(task, frozen, points, reach)
    mender = Mender(cache(cuts.at), bonds_among, cuts.capacities)
    if task.n_intents:
        return mender.exactly(task.n_intents) if task.n_intents < cuts.tree.n_leaves else cuts.at(task.n_intents)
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
