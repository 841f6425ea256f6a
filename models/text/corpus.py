"""A corpus as the methods see it: distinct cleaned texts, whatever the rows' order and repeats."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from models.arrays import UNLABELED, Ints
from models.text.cleaning import clean

ABSENT = -1


def keys_of(texts: Iterable[str]) -> Ints:
    """A 64-bit digest for each cleaned text, so that artifacts can refer to texts without holding them."""
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<i8").copy()


def positions(among: Ints, keys: Ints, order: Ints | None = None) -> Ints:
    """Where each of `keys` first stands, or ABSENT. `among` is sorted, or else `order` sorts it."""
    if not len(among):
        return np.full(len(keys), ABSENT)
    found = np.searchsorted(among, keys, sorter=order).clip(max=len(among) - 1)
    found = found if order is None else order[found]
    return np.where(among[found] == keys, found, ABSENT)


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
    row_ids: Ints
    """In ascending order."""
    row_texts: Ints
    """For each row, an index into `texts`."""
    row_labels: Ints
    """For each row, an index into `label_names`, or UNLABELED."""

    @classmethod
    def of(cls, rows: Iterable[tuple[int, str, str | None]]) -> "Corpus":
        """From each row's id, text and label."""
        seen_texts: dict[str, int] = {}
        seen_labels: dict[str, int] = {}
        row_ids, row_texts, row_labels = array("q"), array("q"), array("q")
        for row_id, text, label in rows:
            row_ids.append(row_id)
            row_texts.append(seen_texts.setdefault(clean(text), len(seen_texts)))
            row_labels.append(UNLABELED if label is None else seen_labels.setdefault(label, len(seen_labels)))
        texts, text_ranks = _sorted(seen_texts)
        names, label_ranks = _sorted(seen_labels)
        label_ranks = np.append(label_ranks, UNLABELED)
        return cls(texts, keys_of(texts), names, np.array(row_ids), text_ranks[row_texts], label_ranks[row_labels])

    @cached_property
    def _key_order(self) -> Ints:
        return np.argsort(self.keys)

    def find(self, keys: Ints) -> Ints:
        """The text with each key, or ABSENT."""
        return positions(self.keys, keys, self._key_order)

    def counts(self) -> Ints:
        return np.bincount(self.row_texts)

    def text_labels(self) -> Ints:
        """Under conflicting labels, a text takes the majority's."""
        return majority(self.row_texts, self.row_labels, len(self.texts))


def _sorted(numbered: dict[str, int]) -> tuple[list[str], Ints]:
    """The strings in order, and the rank that each old number now has."""
    strings = sorted(numbered)
    return strings, np.argsort([numbered[string] for string in strings])
