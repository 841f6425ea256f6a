"""The papers' protocol: hide most labels of a labeled corpus, discover, and score against all of them."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from models import metrics
from models.arrays import Ints, Mask

KNOWN_SHARE, LABELED_SHARE = 0.75, 0.1


@dataclass(frozen=True)
class Quality:
    """Shares from 0 to 1; None where there are no such intents."""

    acc: float
    ari: float
    nmi: float
    known_acc: float | None
    new_acc: float | None
    new_found: float | None
    """The share of new intents that some cluster matches with an F1 of 0.5 or more."""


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
    right = metrics.matched_rows(truth, found)
    is_new = np.array([label not in known for label in gold])
    return Quality(
        acc=float(right.mean()),
        ari=metrics.adjusted_rand_index(truth, found),
        nmi=metrics.normalized_mutual_information(truth, found),
        known_acc=_share(right[~is_new]),
        new_acc=_share(right[is_new]),
        new_found=_share(metrics.best_f1(truth, found)[np.unique(truth[is_new])] >= metrics.FOUND_F1),
    )


def _numbered(names: Sequence[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def _share(hits: Mask) -> float | None:
    return float(hits.mean()) if len(hits) else None
