"""A logistic regression on a text's embedding and its words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.text.lexicon import Words

WORD_WEIGHT = 0.7  # Beside the embedding's 1. An embedding tells the topic; "want" and "please" mark a request on any.
LOOSENESS = 2.0  # The inverse of the penalty on the weights. Higher trusts single examples more.


@dataclass(frozen=True)
class Score:
    weights: Floats  # (width,)
    vocabulary: Ints
    word_weights: Floats  # (vocabulary,)
    bias: float

    def __call__(self, texts: Sequence[str], embeddings: Floats) -> Floats:
        """For each text, the log odds that it is of the kind that was taught: above 0, it more likely is."""
        rows, places, values = _word_features(Words.of(texts), self.vocabulary)
        from_words = np.bincount(rows, weights=values * self.word_weights[places], minlength=len(texts))
        scores: Floats = embeddings @ self.weights + from_words.astype(np.float32) + self.bias
        return scores


class ScoreFitter:
    """Fits scores to some of the same texts, again and again."""

    def __init__(self, texts: Sequence[str], embeddings: Floats) -> None:
        from scipy.sparse import csr_array, hstack  # Serving only scores, and loads neither library.
        from sklearn.linear_model import LogisticRegression

        words = Words.of(texts)
        self._vocabulary = words.vocabulary()
        rows, places, values = _word_features(words, self._vocabulary)
        of_words = csr_array((values, (rows, places)), shape=(len(texts), len(self._vocabulary)))
        self._features = hstack([csr_array(embeddings), of_words], format="csr")
        self._width = embeddings.shape[1]
        self._regression = LogisticRegression(C=LOOSENESS, class_weight="balanced", warm_start=True)

    def fit(self, rows: Ints, targets: Mask, weights: Floats | None = None) -> Score:
        self._regression.fit(self._features[rows], targets, weights)
        of_embedding, of_words = np.split(self._regression.coef_[0].astype(np.float32), [self._width])
        return Score(of_embedding, self._vocabulary, of_words, float(self._regression.intercept_[0]))

    def scores(self) -> Floats:
        """Of all the texts, by the last fit."""
        scores: Floats = self._regression.decision_function(self._features)
        return scores


def _word_features(words: Words, vocabulary: Ints) -> tuple[Ints, Ints, Floats]:
    """The rows, columns and values of a sparse matrix, in which a long text weighs no more than a short one."""
    rows, places = words.look_up(vocabulary)
    lengths = np.bincount(words.rows, minlength=words.n_texts)
    return rows, places, (WORD_WEIGHT / np.sqrt(lengths[rows])).astype(np.float32)
