"""Mends a cut of the tree where intents are uneven: there it breaks up a large one before it parts the small ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.entanglement import entanglement
from models.clustering.sphere import renumber, sums
from models.texts import majority

LINKS, SMALL = 10, 10
MIN_BOND, MIN_BOND_LABELED = 0.065, 0.04
MIN_BOND_WITHIN = 0.035  # For two pieces that the clearest cut has together.
MAX_CUTS = 10


@dataclass(frozen=True)
class Mender:
    cut: Callable[[int], Ints]
    """Gives that many pieces, the labels first."""
    neighbors: Ints
    """In the frozen space, since training pulls apart the pieces of an intent too."""
    embeddings: Floats
    capacities: Floats
    """The most rows that each label's intent is likely to have."""

    def around(self, count: int, min_pieces: int) -> Ints:
        """As many clusters as the bonds leave, where `count` gave the clearest cut."""
        clearest, n_pieces = self.cut(count), max(count, min_pieces)
        mended = self._join(self.cut(n_pieces), clearest, most=n_pieces)
        parents = np.sort(majority(mended, clearest, mended.max() + 1))
        return clearest if np.array_equal(parents, np.unique(clearest)) else mended  # Its borders are better settled.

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
        n_known = len(self.capacities)
        while (count := int(pieces.max()) + 1) > max(n_known, 1):
            bonds, parent = self._bonds(pieces), majority(pieces, parents, count)
            bonds /= np.where(parent[:, None] == parent, MIN_BOND_WITHIN, self._least(bonds, np.bincount(pieces)))
            bonds[np.tril_indices(count)] = bonds[:, :n_known] = -np.inf  # Labels stay apart.
            staying, joining = divmod(int(bonds.argmax()), count)
            if bonds[staying, joining] <= 1 and count <= most:
                break
            pieces = renumber(np.where(pieces == joining, staying, pieces))
        return pieces

    def _bonds(self, pieces: Ints) -> Floats:
        """A small piece's links count for less, since they must leave it for lack of room."""
        sizes = np.bincount(pieces)
        smaller = np.minimum.outer(sizes, sizes)
        shares = entanglement(self.neighbors[:, :LINKS], pieces)
        bonds: Floats = shares * _likeness(self.embeddings, pieces) * smaller / (smaller + SMALL)
        return bonds

    def _least(self, bonds: Floats, sizes: Ints) -> Floats:
        """The bond that joins each pair. Labels show how closely distinct intents can be bound, and bound a size."""
        n_known = len(self.capacities)
        least = np.full_like(bonds, bonds[:, :n_known].max(initial=MIN_BOND_LABELED if n_known > 2 else MIN_BOND))
        least[:n_known][sizes[:n_known, None] + sizes > self.capacities[:, None]] = np.inf
        return least


def _likeness(embeddings: Floats, pieces: Ints) -> Floats:
    """(pieces, pieces): the mean cosine between two pieces' rows, against that within them."""
    totals, sizes = sums(embeddings, pieces), np.bincount(pieces)
    products = totals @ totals.T
    within = np.where(sizes > 1, (products.diagonal() - sizes) / np.maximum(sizes * (sizes - 1), 1), 1)
    likeness: Floats = 2 * products / np.outer(sizes, sizes) / np.maximum(within[:, None] + within, 1e-3)
    return likeness
