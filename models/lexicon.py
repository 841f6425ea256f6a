"""Word features beside the embedding: an encoder blurs the one keyword on which an intent may turn."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints

MAX_CHARACTERS = 1000
# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def word_keys(text: str) -> list[int]:
    """A hash for each distinct word, so that a model holds no text."""
    return sorted({zlib.crc32(word.encode()) for word in _WORD.findall(text[:MAX_CHARACTERS].casefold())})


@dataclass(frozen=True)
class Lexicon:
    """Latent semantic analysis (Deerwester et al., 1990): a text's TF-IDF row times `vectors`."""

    keys: Ints
    """Sorted."""
    weights: Floats
    vectors: Floats

    def __call__(self, texts: Sequence[str]) -> Floats:
        features = np.zeros((len(texts), self.vectors.shape[1]), dtype=np.float32)
        for row, text in enumerate(texts):
            keys = np.array(word_keys(text), dtype=np.int64)
            words = self.keys.searchsorted(keys) % len(self.keys)
            if len(words := words[self.keys[words] == keys]):
                weights = self.weights[words]
                features[row] = weights @ self.vectors[words] / np.sqrt(weights @ weights)
        return features
