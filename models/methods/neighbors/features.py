"""The frozen space: an embedding's principal components, beside those of the text's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from models.arrays import UNLABELED, Floats, Ints
from models.clustering.kmeans import SAME, means
from models.inference.head import Head
from models.text.lexicon import Lexicon, Words
from models.tuning import EMBEDDING_DIMS, FOCUS, FOCUS_DIMS, WORD_DIMS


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


def extract(texts: Sequence[str], embeddings: Floats, labels: Ints, word_weight: float) -> Features:
    axes = _main_axes(embeddings, EMBEDDING_DIMS)
    rows = embeddings @ axes
    projection, rows = axes / _spread(rows), rows / _spread(rows)
    lexicon = None
    vocabulary, presence = _presence(texts)
    if word_weight and len(vocabulary):
        lexicon, words = _fit_lexicon(vocabulary, presence)
        scale = word_weight / _spread(words)
        projection = block_diag(projection, scale * np.eye(words.shape[1], dtype=np.float32))
        rows = np.hstack([rows, scale * words])
    if (labels != UNLABELED).any():
        focus = _focus(rows, labels)
        projection, rows = projection @ focus, rows @ focus
    offset = rows.mean(axis=0)
    return Features(rows - offset, presence, lexicon, projection, offset)


def _focus(rows: Floats, labels: Ints) -> Floats:
    """A matrix that shrinks the directions in which texts of one label differ, such as the product that they name.

    It keeps to the corpus's main axes. Among all, it would find some that gather the labeled texts and no others.
    """
    main = _main_axes(rows, FOCUS_DIMS)
    labeled = labels != UNLABELED
    points, labels = rows[labeled] @ main, labels[labeled]
    residuals = points - means(points, labels)[labels]
    variances, turns = np.linalg.eigh(residuals.T @ residuals)
    axes, scales = main @ turns, (1 + FOCUS * variances.clip(min=0) / (variances.mean() + SAME)) ** -0.5
    scales *= _spread(rows @ axes) / _spread(rows @ axes * scales)
    focus: Floats = np.eye(len(axes), dtype=np.float32) + (axes * (scales - 1)) @ axes.T
    return focus


def _main_axes(rows: Floats, count: int) -> Floats:
    """scikit-learn's PCA takes the same 20 ms on 9,000 texts, but cannot give a small corpus all of these axes."""
    centered = rows - rows.mean(axis=0)
    return np.linalg.eigh(centered.T @ centered).eigenvectors[:, -count:]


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
