"""The papers' protocol: hide most labels of a labeled corpus, discover, and score against all of them."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from models.arrays import Floats, Ints, Mask
from models.clustering.kmeans import renumber

KNOWN_SHARE = 0.75  # Of the intents.
LABELED_SHARE = 0.1  # Of each known intent's rows.
FOUND_F1 = 0.5


@dataclass(frozen=True)
class Quality:
    """Shares from 0 to 1; None where there are no such intents."""

    acc: float
    ari: float
    nmi: float
    known_acc: float | None
    new_acc: float | None
    new_found: float | None  # The share of new intents that some cluster matches with FOUND_F1 or more.


def hide_labels(
    gold: Sequence[str], seed: int, known_share: float = KNOWN_SHARE, labeled_share: float = LABELED_SHARE
) -> list[str | None]:
    """Draw the known intents, and keep the label on a share of each one's rows (one at least)."""
    rng = np.random.default_rng(seed)
    intents, numbers = np.unique(np.array(gold, dtype=object), return_inverse=True)
    kept = np.zeros(len(gold), dtype=bool)
    for intent in rng.choice(len(intents), round(len(intents) * known_share), replace=False):
        rows = np.flatnonzero(numbers == intent)
        kept[rng.choice(rows, max(1, round(len(rows) * labeled_share)), replace=False)] = True
    return [label if keep else None for label, keep in zip(gold, kept, strict=True)]


def score(gold: Sequence[str], predicted: Sequence[Hashable], known: Collection[str | None]) -> Quality:
    """Score one predicted intent a row, named in any way. `known` holds the labels that the job saw."""
    truth, found, known = _numbered(gold), _numbered(predicted), set(known)
    right = matched_rows(truth, found)
    is_new = np.array([label not in known for label in gold])
    return Quality(
        acc=float(right.mean()),
        ari=adjusted_rand_score(truth, found),
        nmi=normalized_mutual_info_score(truth, found),
        known_acc=_share(right[~is_new]),
        new_acc=_share(right[is_new]),
        new_found=_share(best_f1(truth, found)[np.unique(truth[is_new])] >= FOUND_F1),
    )


def matched_rows(gold: Ints, found: Ints) -> Mask:
    """The rows that are right under the best one-to-one matching of clusters to intents. Their mean is ACC."""
    gold, found = renumber(gold), renumber(found)
    intents, clusters = linear_sum_assignment(contingency_matrix(gold, found), maximize=True)
    cluster_of = np.full(gold.max() + 1, -1)
    cluster_of[intents] = clusters
    right: Mask = cluster_of[gold] == found
    return right


def best_f1(gold: Ints, found: Ints) -> Floats:
    """For each intent present, in ascending order, the F1 of the cluster that fits it best."""
    shared = contingency_matrix(gold, found)
    f1: Floats = (2 * shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0))).max(axis=1)
    return f1


def calibration_error(confidences: Floats, right: Mask, n_bins: int = 15) -> float:
    """Expected calibration error over bins of equal width (Guo et al., 2017)."""
    bins = np.minimum((confidences * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, weights=confidences - right)).sum() / len(right))


def _numbered(names: Sequence[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def _share(hits: Mask) -> float | None:
    return float(hits.mean()) if len(hits) else None
