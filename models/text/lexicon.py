"""A text's words, beside its embedding: an encoder blurs the one keyword on which an intent may turn."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.text.emoji import spelled

MAX_CHARACTERS, MAX_WORDS = 1000, 8192
# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def key_of(word: str) -> int:
    return zlib.crc32(word.casefold().encode())


@dataclass(frozen=True)
class Words:
    """The distinct words of some texts, text after text. Each is a hash, so that a model holds no text."""

    keys: Ints
    rows: Ints
    n_texts: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Words":
        found = (_WORD.findall(spelled(text[:MAX_CHARACTERS]).casefold()) for text in texts)
        keys = [sorted(set(map(key_of, words))) for words in found]
        rows = np.repeat(np.arange(len(keys)), [len(of_text) for of_text in keys])
        return cls(np.fromiter(chain.from_iterable(keys), np.int64), rows, len(keys))

    def vocabulary(self) -> Ints:
        """The sorted keys of the commonest words that stand in two texts or more."""
        keys, counts = np.unique(self.keys, return_counts=True)
        return np.sort(keys[np.argsort(-counts, kind="stable")[: min(MAX_WORDS, np.count_nonzero(counts > 1))]])

    def look_up(self, vocabulary: Ints) -> tuple[Ints, Ints]:
        """For each word that the vocabulary holds, its text and its place in the vocabulary."""
        places = vocabulary.searchsorted(self.keys)
        known: Mask = places < vocabulary.searchsorted(self.keys, side="right")
        return self.rows[known], places[known]

    def unknown_shares(self, vocabulary: Ints) -> Floats:
        """For each text. A text without words counts as wholly unknown."""
        known, total = (np.bincount(rows, minlength=self.n_texts) for rows in (self.look_up(vocabulary)[0], self.rows))
        return (1 - known / np.maximum(total, 1)).astype(np.float32)


@dataclass(frozen=True)
class Lexicon:
    """Latent semantic analysis (Deerwester et al., 1990): a text's TF-IDF row, of length one, times `vectors`."""

    vocabulary: Ints
    weights: Floats
    vectors: Floats

    def __call__(self, words: Words) -> Floats:
        rows, places = words.look_up(self.vocabulary)
        features = np.zeros((words.n_texts, self.vectors.shape[1]), dtype=np.float32)
        for row, of_text in enumerate(np.split(places, rows.searchsorted(np.arange(1, words.n_texts)))):
            if len(of_text):
                weights = self.weights[of_text]
                features[row] = weights @ self.vectors[of_text] / np.sqrt(weights @ weights)
        return features
