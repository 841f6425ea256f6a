"""From points to intents: break the corpus into fragments, merge them into a tree, and choose where to cut it."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from models.arrays import Floats, Ints
from models.clustering import tree
from models.clustering.sphere import cosine_silhouette, fragments, settle
from models.methods.interface import UNLABELED, Task
from models.methods.neighbors.mending import Mender
from models.methods.neighbors.newcomers import add_newcomers

FRAGMENT_ROWS, MIN_FRAGMENTS, USUAL_FRAGMENTS, MAX_FRAGMENTS = 5, 12, 600, 1500
JUDGED_ROWS, COARSE_STEP, FINE_STEPS = 8000, 1.12, 1.025 ** np.arange(-4, 5)
FROZEN_SAY, COUNT_PENALTY = (0.15, 0.67), (0.17, 0.15)  # At a reach of 0, and of 1.
MIN_SILHOUETTE = 0.03  # Also that of a single cluster, which therefore wins where no cut is clearer.
PLAIN_SILHOUETTE, GLANCED_ROWS = 0.5, 800  # The intents of public datasets stay under 0.4.
MIN_KNOWN_FOR_CAPACITIES, MAX_SPREAD, MAX_EXCESS = 5, 0.33, 3
MIN_PIECES = 16  # At a reach of 1. Beside one large intent, the clearest cut leaves all the rest together.
ROUNDS = 8
GRANULARITY = {"coarser": 0.5, "finer": 2}


def partition(task: Task, frozen: Floats, points: Floats, reach: float, neighbors: Ints | None = None) -> Ints:
    """A cluster for each text, the labels first. Both spaces are given as unit vectors.

    With each text's `neighbors` in the frozen space, the cut is mended.
    """
    n_known, unlabeled = len(task.label_names), task.labels == UNLABELED
    if not unlabeled.any():
        return task.labels
    rng = np.random.default_rng(task.seed)
    leaves = task.labels.copy()
    leaves[unlabeled] = n_known + fragments(points[unlabeled], _n_fragments(task), rng)

    def cut(count: int) -> Ints:
        return settle(points, merged.cut(max(count, 1)), task.labels, ROUNDS)

    def asked_or_clearest() -> int:
        return task.n_intents or _clearest_count(merged, frozen, points, task, reach)

    capacities = np.full(n_known, len(points), dtype=np.float32)
    merged = tree.grow(points, leaves, capacities)
    if n_known >= MIN_KNOWN_FOR_CAPACITIES:
        capacities = known_capacities(cut(asked_or_clearest()), task.labels)
        merged = tree.grow(points, leaves, capacities)
    count = asked_or_clearest()
    mender = None if neighbors is None else Mender(cut, neighbors, task.embeddings, capacities)
    if task.n_intents:
        return mender.exactly(count) if mender else cut(count)
    clusters = mender.around(count, round(MIN_PIECES * reach)) if mender else cut(count)
    if task.granularity != "normal":
        n_new = max(clusters.max() + 1 - n_known, 0.4)  # So that "finer" finds one at least.
        clusters = cut(n_known + round(n_new * GRANULARITY[task.granularity]))
    return clusters if task.granularity == "coarser" else add_newcomers(task.embeddings, points, clusters, task.labels)


def falls_apart(task: Task, frozen: Floats) -> bool:
    """Whether the intents are plain in the frozen space already, as those of templated texts are."""
    points = frozen[np.random.default_rng(task.seed).permutation(len(frozen))[:GLANCED_ROWS]]
    unlabeled = np.full(len(points), UNLABELED)
    glance = replace(task, embeddings=points, labels=unlabeled, label_names=[], n_intents=None, granularity="normal")
    return cosine_silhouette(points, partition(glance, points, points, reach=1)) > PLAIN_SILHOUETTE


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
