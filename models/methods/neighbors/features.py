"""The frozen space: an embedding's principal components, beside those of the text's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from models.arrays import Floats, Ints
from models.inference.head import Head
from models.text.lexicon import Lexicon, Words

EMBEDDING_DIMS = 256
WORD_DIMS = 160


@dataclass(frozen=True)
class Features:
    rows: Floats  # (texts, dims), centered. The embedding's part has a length of about one.
    presence: csr_array  # (texts, words): 1 where a text has a word.
    lexicon: Lexicon | None
    projection: Floats
    offset: Floats

    def fold_into(self, head: Head) -> Head:
        """From a head that reads `rows`, one that reads an embedding followed by the lexicon's features."""
        return replace(
            head,
            hidden_weight=self.projection @ head.hidden_weight,
            hidden_bias=head.hidden_bias - self.offset @ head.hidden_weight,
        )


def extract(texts: Sequence[str], embeddings: Floats, word_weight: float) -> Features:
    centered = embeddings - embeddings.mean(axis=0)
    # scikit-learn's PCA takes the same 20 ms on 9,000 texts, but cannot give a small corpus all of these axes.
    axes = np.linalg.eigh(centered.T @ centered).eigenvectors[:, -EMBEDDING_DIMS:]
    rows = embeddings @ axes
    projection, rows = axes / _spread(rows), rows / _spread(rows)
    lexicon = None
    vocabulary, presence = _presence(texts)
    if word_weight and len(vocabulary):
        lexicon, words = _fit_lexicon(vocabulary, presence)
        scale = word_weight / _spread(words)
        projection = block_diag(projection, scale * np.eye(words.shape[1], dtype=np.float32))
        rows = np.hstack([rows, scale * words])
    offset = rows.mean(axis=0)
    return Features(rows - offset, presence, lexicon, projection, offset)


def _spread(rows: Floats) -> float:
    return max(float(np.sqrt(rows.var(axis=0).sum())), 1e-3)


def _presence(texts: Sequence[str]) -> tuple[Ints, csr_array]:
    words = Words.of(texts)
    vocabulary = words.vocabulary()
    rows, places = words.look_up(vocabulary)
    return vocabulary, csr_array((np.ones(len(rows), np.float32), (rows, places)), shape=(len(texts), len(vocabulary)))


def _fit_lexicon(vocabulary: Ints, presence: csr_array) -> tuple[Lexicon, Floats]:
    """The lexicon, and its features of these texts."""
    weights = (1 + np.log(presence.shape[0] / presence.count_nonzero(axis=0))).astype(np.float32)
    tf_idf = normalize((presence * weights).tocsr())
    vectors = randomized_svd(tf_idf, WORD_DIMS, n_iter=2, random_state=0)[2].T
    return Lexicon(vocabulary, weights, vectors), tf_idf @ vectors
