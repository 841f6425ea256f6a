"""A corpus as the methods see it: distinct cleaned texts, whatever the rows' order and repeats."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from models.arrays import UNLABELED, Ints
from models.text.cleaning import clean

ABSENT = -1


def keys_of(texts: Iterable[str]) -> Ints:
    """A 64-bit digest for each cleaned text, so that artifacts can refer to texts without holding them."""
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<i8").copy()


def positions(sorted_keys: Ints, keys: Ints) -> Ints:
    """Where each of `keys` first stands in `sorted_keys`, or ABSENT."""
    if not len(sorted_keys):
        return np.full(len(keys), ABSENT)
    found = np.searchsorted(sorted_keys, keys).clip(max=len(sorted_keys) - 1)
    return np.where(sorted_keys[found] == keys, found, ABSENT)


def majority(groups: Ints, values: Ints, n_groups: int) -> Ints:
    """The commonest non-negative value in each group, the lowest on a tie, or ABSENT."""
    pairs, votes = np.unique(np.stack([groups, values])[:, values >= 0], axis=1, return_counts=True)
    pairs = pairs[:, np.argsort(-votes, kind="stable")]
    voted, first = np.unique(pairs[0], return_index=True)
    winners = np.full(n_groups, ABSENT)
    winners[voted] = pairs[1, first]
    return winners


@dataclass(frozen=True)
class Corpus:
    texts: Sequence[str]
    """Cleaned, distinct and sorted."""
    keys: Ints
    label_names: Sequence[str]
    row_texts: Ints
    """For each row, an index into `texts`."""
    row_labels: Ints
    """For each row, an index into `label_names`, or UNLABELED."""

    @classmethod
    def of(cls, rows: Iterable[tuple[str, str | None]]) -> "Corpus":
        seen_texts: dict[str, int] = {}
        seen_labels: dict[str, int] = {}
        row_texts, row_labels = array("q"), array("q")
        for text, label in rows:
            row_texts.append(seen_texts.setdefault(clean(text), len(seen_texts)))
            row_labels.append(UNLABELED if label is None else seen_labels.setdefault(label, len(seen_labels)))
        texts, text_ranks = _sorted(seen_texts)
        names, label_ranks = _sorted(seen_labels)
        return cls(texts, keys_of(texts), names, text_ranks[row_texts], np.append(label_ranks, UNLABELED)[row_labels])

    def counts(self) -> Ints:
        return np.bincount(self.row_texts)

    def text_labels(self) -> Ints:
        """Under conflicting labels, a text takes the majority's."""
        return majority(self.row_texts, self.row_labels, len(self.texts))


def _sorted(numbered: dict[str, int]) -> tuple[list[str], Ints]:
    """The strings in order, and the rank that each old number now has."""
    strings = sorted(numbered)
    return strings, np.argsort([numbered[string] for string in strings])
