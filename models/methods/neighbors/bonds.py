"""How strongly two pieces of a corpus belong together: by their links, their embeddings and their words."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints, unit
from models.clustering.entanglement import entanglement
from models.clustering.kmeans import sums

LINKS = 10  # A text is linked to this many of its nearest neighbors.
KINSHIP_WEIGHT = 3.3  # How steeply a bond grows as the pieces' embeddings and words agree.
STRAY_LINKS = 0.03  # Sister intents share up to this much of their links, however akin they are.
UNRELATED = 0.25  # The quantile that stands for unrelated pieces. It is low, since one large intent can fill most.
MIN_EXCESS = 0.1  # A word tells something if one piece has it in this many more of its texts than is usual.


class Bonds:
    """What is usual is judged once, from the first pieces. Otherwise each join would lower the bar for the next."""

    def __init__(self, neighbors: Ints, embeddings: Floats, presence: csr_array, pieces: Ints) -> None:
        """`presence` is (texts, words): 1 where a text has a word."""
        self._n_pieces = pieces.max() + 1
        self._neighbors, self._embeddings = neighbors[:, :LINKS], embeddings
        cosines = _mean_cosines(embeddings, pieces)
        self._unrelated = float(np.quantile(cosines[~np.eye(self._n_pieces, dtype=bool)], UNRELATED))
        self._span = max(float(np.median(cosines.diagonal())) - self._unrelated, 0.02)
        shares = _word_shares(presence, pieces)
        usual = np.quantile(shares, UNRELATED, axis=0)
        telling = np.flatnonzero(shares.max(axis=0) > usual + MIN_EXCESS)
        self._presence, self._usual_shares = presence[:, telling], usual[telling]

    def __call__(self, pieces: Ints) -> Floats:
        """(pieces, pieces), above the diagonal. The more pieces, the likelier that two are close by chance."""
        links = (entanglement(self._neighbors, pieces) - STRAY_LINKS).clip(min=0)
        kinship = self.likeness(pieces) + self.shared_words(pieces)
        bonds: Floats = links * np.exp(KINSHIP_WEIGHT * kinship) / self._n_pieces
        return bonds

    def likeness(self, pieces: Ints) -> Floats:
        """From 0, as alike as unrelated pieces are, to 1, as alike as one piece's texts. Size plays no part."""
        return ((_mean_cosines(self._embeddings, pieces) - self._unrelated) / self._span).clip(max=1)

    def shared_words(self, pieces: Ints) -> Floats:
        """The cosine of the pieces' telling words. An intent's subjects differ, but ask in the same words."""
        excess = unit((_word_shares(self._presence, pieces) - self._usual_shares).clip(min=0))
        return excess @ excess.T


def _mean_cosines(embeddings: Floats, pieces: Ints) -> Floats:
    """(pieces, pieces), over all pairs of distinct rows."""
    totals, sizes = sums(embeddings, pieces), np.bincount(pieces)
    selves = np.diag(np.where(sizes > 1, sizes, 0))
    means: Floats = (totals @ totals.T - selves) / (np.outer(sizes, sizes) - selves)
    return means


def _word_shares(presence: csr_array, pieces: Ints) -> Floats:
    """(pieces, words): the share of a piece's texts that have a word."""
    shares: Floats = csr_array(sums(presence, pieces)).toarray() / np.bincount(pieces)[:, None]
    return shares
