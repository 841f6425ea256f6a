"""Keeps "don't cancel my order" out of an intent that asks to cancel. An encoder hardly sees the difference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Ints, Mask
from models.text.lexicon import MAX_CHARACTERS, Words, key_of
from models.tuning import KEYWORD_SHARE

# Only what the writer does not want. "I can't cancel" and "it won't cancel" still ask to cancel.
_NOT = r"(?:do not|don['’]?t|never|no longer)"
_REFUSAL = re.compile(
    rf"(?:(?:^|[.,;!?] ?|\b(?:please|pls|but|just|so|actually) ){_NOT} (?!want|wish|need)"
    rf"|\b{_NOT} (?:want|wish|need) (?:you |it )?to |\bno need to )(\w+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Keywords:
    """Pairs of a cluster and a word that many of its texts use, and few of those refuse."""

    clusters: Ints
    keys: Ints

    @classmethod
    def of(cls, texts: Sequence[str], words: Words, clusters: Ints) -> "Keywords":
        pairs, uses = np.unique(_paired(clusters[words.rows], words.keys), return_counts=True)
        rows, refused = _refusals(texts)
        refusals = np.sort(_paired(clusters[rows], refused))
        n_refusals = refusals.searchsorted(pairs, side="right") - refusals.searchsorted(pairs)
        is_common = uses > np.maximum(KEYWORD_SHARE * np.bincount(clusters), 1)[pairs >> 32]
        kept = pairs[is_common & (n_refusals < KEYWORD_SHARE * uses)]
        return cls(kept >> 32, kept & 0xFFFFFFFF)

    def refused_by(self, texts: Sequence[str], n_clusters: int) -> Mask:
        """(texts, clusters)"""
        refused = np.zeros((len(texts), n_clusters), dtype=bool)
        for row, key in zip(*_refusals(texts), strict=True):
            refused[row, self.clusters[self.keys == key]] = True
        return refused


def _refusals(texts: Sequence[str]) -> Ints:
    """Two rows: the texts that refuse something, and the words that they refuse."""
    found = [(row, key_of(word)) for row, text in enumerate(texts) for word in _REFUSAL.findall(text[:MAX_CHARACTERS])]
    return np.array(found, dtype=np.int64).reshape(-1, 2).T


def _paired(clusters: Ints, keys: Ints) -> Ints:
    return clusters << 32 | keys
