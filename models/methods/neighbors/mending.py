"""Mends a cut of the tree where intents are uneven: there it breaks up a large one before it parts the small ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.sphere import renumber
from models.text.corpus import majority

BondsAmong = Callable[[Ints], Callable[[Ints], Floats]]
"""From a cut, the measure of the bonds between its pieces, and later between their unions."""

MIN_BOND = 0.13
MIN_BOND_BACKED = 0.065  # Where the clearest cut has two pieces together, or labels show what distinct intents reach.
MAX_BAR = 0.65  # One pair of labels that overlap says little about the other intents.
MAX_CUTS = 10


@dataclass(frozen=True)
class Mender:
    cut: Callable[[int], Ints]
    """Gives that many pieces, the labels first."""
    bonds_among: BondsAmong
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
        if pieces.max() < max(n_known, 1):
            return pieces
        measure = self.bonds_among(pieces)
        while (count := int(pieces.max()) + 1) > max(n_known, 1):
            bonds, parent = measure(pieces), majority(pieces, parents, count)
            bonds /= np.where(parent[:, None] == parent, MIN_BOND_BACKED, self._least(bonds, np.bincount(pieces)))
            bonds[np.tril_indices(count)] = bonds[:, :n_known] = -np.inf  # Labels stay apart.
            staying, joining = divmod(int(bonds.argmax()), count)
            if bonds[staying, joining] <= 1 and count <= most:
                break
            pieces = renumber(np.where(pieces == joining, staying, pieces))
        return pieces

    def _least(self, bonds: Floats, sizes: Ints) -> Floats:
        """The bond that joins each pair. Labels show how closely distinct intents can be bound, and bound a size."""
        n_known = len(self.capacities)
        bar = bonds[:, :n_known].max(initial=MIN_BOND_BACKED if n_known > 2 else MIN_BOND)
        least = np.full_like(bonds, min(bar, MAX_BAR))
        least[:n_known][sizes[:n_known, None] + sizes > self.capacities[:, None]] = np.inf
        return least
