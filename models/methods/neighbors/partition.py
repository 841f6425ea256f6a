"""From points to intents: break the corpus into fragments, merge them into trees, and take the clearest cut of any."""

from dataclasses import dataclass
from math import ceil
from operator import attrgetter

import numpy as np
from scipy.special import logit
from scipy.stats import median_abs_deviation

from models.arrays import UNLABELED, Floats, Ints, unit
from models.clustering.kmeans import ROUNDS, SAME, fragments, kmeans, means
from models.clustering.silhouette import cosine_silhouette
from models.clustering.tree import Tree, grow
from models.methods.interface import Task
from models.tuning import (
    BLEND,
    COUNT_PENALTY,
    FRAGMENT_ROWS,
    LINKS,
    MAX_EXCESS,
    MAX_FRAGMENTS,
    MAX_SPREAD,
    SIZE_BONUS,
    SMALL_SAY,
    TREES,
    UNGUIDED_SAY,
)

GRANULARITY = {"coarser": 0.5, "finer": 2}
MOST_NEW = 1500  # However high `n_intents` is. A tree takes quadratic memory in its leaves.
MIN_KNOWN = 5  # Fewer intents cannot show whether labels are spread in proportion to their sizes.
COUNTS_TRIED = 300  # Evenly spaced on a log scale, which leaves out none under 50.


@dataclass(frozen=True)
class Spaces:
    """The texts as unit vectors, before and after training."""

    frozen: Floats
    learned: Floats
    neighbors: Ints  # In both spaces together.
    reach: float  # From 0, where labels guided the head, to 1, where nothing did.
    size: float  # From 0 to 1, at FULL_SIZE texts.

    def blended(self) -> Floats:
        """A head spreads even one intent's texts apart, so without labels the frozen space has a part too."""
        return unit(np.hstack([self.learned, BLEND * self.reach * self.frozen])) if self.reach else self.learned

    def weighed(self) -> tuple[list[Floats], list[float]]:
        """The spaces, and the say of each. A head tightens any neighborhood, the more so in a small corpus."""
        say = UNGUIDED_SAY * self.reach + SMALL_SAY * (1 - self.size)
        return ([self.learned, self.frozen], [1 - say, say]) if say else ([self.learned], [1.0])


@dataclass(frozen=True)
class Cut:
    tree: Tree
    count: int
    clarity: float


def partition(task: Task, spaces: Spaces) -> Ints:
    """A cluster for each text, the labels first."""
    if (task.labels != UNLABELED).all():
        return task.labels
    n_known, points = len(task.label_names), spaces.blended()
    rng = np.random.default_rng(task.seed)

    def cut_of_new_tree(capacities: Floats) -> Cut:
        tree = grow(*spaces.weighed(), spaces.neighbors[:, :LINKS], _leaves(task, points, rng), capacities)
        return _clearest(tree, spaces, [task.n_intents] if task.n_intents else _counts(n_known, tree))

    def settled(tree: Tree, count: int) -> Ints:
        return kmeans(points, tree.cut(count)[tree.leaves], ROUNDS, task.labels, SIZE_BONUS)

    capacities = np.full(n_known, len(points), dtype=np.float32)
    if n_known >= MIN_KNOWN:
        rough = cut_of_new_tree(capacities)
        capacities = known_capacities(settled(rough.tree, rough.count), task.labels)
    best = max((cut_of_new_tree(capacities) for _ in range(TREES)), key=attrgetter("clarity"))
    if task.n_intents or task.granularity == "normal":
        return settled(best.tree, best.count)
    n_new = round((best.count - n_known) * GRANULARITY[task.granularity])
    return settled(best.tree, n_known + max(n_new, task.granularity == "finer"))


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


def _leaves(task: Task, points: Floats, rng: np.random.Generator) -> Ints:
    """A leaf for each label, then the fragments of the other texts."""
    n_known, unlabeled = len(task.label_names), task.labels == UNLABELED
    n_unlabeled = int(unlabeled.sum())
    usual = min(ceil(n_unlabeled / FRAGMENT_ROWS), MAX_FRAGMENTS)
    asked = min(2 * ((task.n_intents or 0) - n_known), MOST_NEW, n_unlabeled)
    leaves = task.labels.copy()
    leaves[unlabeled] = n_known + fragments(points[unlabeled], max(usual, asked), rng)
    return leaves


def _counts(n_known: int, tree: Tree) -> list[int]:
    """A lone fragment is no more than a family of paraphrases, so a new intent has two on average at least."""
    most = (n_known + tree.n_leaves + 1) // 2
    return sorted(set(map(round, np.geomspace(max(n_known, 1), most, COUNTS_TRIED))))


def _clearest(tree: Tree, spaces: Spaces, counts: list[int]) -> Cut:
    """By the odds of the silhouette, which say how much farther the next cluster is than a text's own."""
    sizes = np.bincount(tree.leaves)
    points, says = spaces.weighed()
    leaves = [means(each, tree.leaves) for each in points]
    penalties = COUNT_PENALTY[: len(says)]

    def clarity(count: int) -> float:
        clusters = tree.cut(count)
        widths = np.clip([cosine_silhouette(each, clusters, sizes) for each in leaves], SAME, 1 - SAME)
        return float(np.dot(says, logit(widths) - np.multiply(penalties, np.log(count))))

    return max((Cut(tree, count, clarity(count)) for count in counts), key=attrgetter("clarity"))
