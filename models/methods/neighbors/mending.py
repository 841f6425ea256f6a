"""Mends a cut of the tree where intents are uneven: there it breaks up a large one before it parts the small ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.entanglement import entanglement
from models.clustering.sphere import renumber, sums
from models.texts import majority

LINKS = 10
MIN_BOND, MIN_BOND_WITHIN = 0.08, 0.04  # For any two pieces, and for two that the clearest cut has together.
MAX_CUTS = 10


@dataclass(frozen=True)
class Mender:
    cut: Callable[[int], Ints]
    """Gives that many pieces, the labels first."""
    neighbors: Ints
    """In the frozen space, since training pulls apart the pieces of an intent too."""
    embeddings: Floats
    n_known: int

    def around(self, count: int, min_pieces: int) -> Ints:
        """As many clusters as the bonds leave, where `count` gave the clearest cut."""
        n_pieces = max(count, min_pieces)
        return self._join(self.cut(n_pieces), self.cut(count), most=n_pieces)

    def exactly(self, count: int) -> Ints:
        """Cut further down to make up for each join. If that never ends, the count asks for intents to be split."""
        n_pieces = count
        for _ in range(MAX_CUTS):
            clusters = self._join(pieces := self.cut(n_pieces), pieces, most=count)
            if not (missing := count - 1 - int(clusters.max())):
                return clusters
            n_pieces += missing
        return self.cut(count)

    def _join(self, pieces: Ints, parents: Ints, most: int) -> Ints:
        """Labels stay apart, and show how closely two distinct intents can be bound."""
        while (count := int(pieces.max()) + 1) > max(self.n_known, 1):
            bonds = entanglement(self.neighbors[:, :LINKS], pieces) * _likeness(self.embeddings, pieces)
            parent, least = majority(pieces, parents, count), bonds[:, : self.n_known].max(initial=MIN_BOND)
            bonds /= np.where(parent[:, None] == parent, MIN_BOND_WITHIN, least)
            bonds[np.tril_indices(count)] = bonds[:, : self.n_known] = -np.inf
            staying, joining = divmod(int(bonds.argmax()), count)
            if bonds[staying, joining] <= 1 and count <= most:
                break
            pieces = renumber(np.where(pieces == joining, staying, pieces))
        return pieces


def _likeness(embeddings: Floats, pieces: Ints) -> Floats:
    """(pieces, pieces): the mean cosine between two pieces' rows, against that within them."""
    totals, sizes = sums(embeddings, pieces), np.bincount(pieces)
    products = totals @ totals.T
    within = np.where(sizes > 1, (products.diagonal() - sizes) / np.maximum(sizes * (sizes - 1), 1), 1)
    likeness: Floats = 2 * products / np.outer(sizes, sizes) / np.maximum(within[:, None] + within, 1e-3)
    return likeness
