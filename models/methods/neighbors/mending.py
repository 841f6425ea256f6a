"""Mends a cut of the tree where intents are uneven: there it breaks up a large one before it parts the small ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.entanglement import join_entangled
from models.text.corpus import majority

BondsAmong = Callable[[Ints], Callable[[Ints], Floats]]
"""From a cut, the measure of the bonds between its pieces, and later between their unions."""

MIN_BOND = 0.13  # The bar past which two pieces join.
MIN_BOND_BACKED = 0.065  # The bar where the clearest cut has both together, or its floor where labels set it.
MAX_BAR = 0.65  # One pair of labels that overlap says little about the other intents.
MAX_CUTS = 10


@dataclass(frozen=True)
class Mender:
    cut: Callable[[int], Ints]  # Gives that many pieces, the labels first.
    bonds_among: BondsAmong
    capacities: Floats  # The most rows that each label's intent is likely to have.

    def around(self, count: int, min_pieces: int) -> Ints:
        """As many clusters as the bonds leave, where `count` gave the clearest cut."""
        clearest, n_pieces = self.cut(count), max(count, min_pieces)
        mended = self._join(self.cut(n_pieces), clearest, most=n_pieces)
        parents = np.sort(majority(mended, clearest, mended.max() + 1))
        same_intents = np.array_equal(parents, np.unique(clearest))
        return clearest if same_intents else mended  # The clearest cut's borders are better settled.

    def exactly(self, count: int) -> Ints:
        """Cut further down to make up for each join. If that never ends, the count asks for intents to be split."""
        n_pieces = count
        for _ in range(MAX_CUTS):
            pieces = self.cut(n_pieces)
            clusters = self._join(pieces, pieces, most=count)
            missing = count - (int(clusters.max()) + 1)
            if not missing:
                return clusters
            n_pieces += missing
        return self.cut(count)

    def _join(self, pieces: Ints, parents: Ints, most: int) -> Ints:
        n_known = len(self.capacities)
        if pieces.max() < max(n_known, 1):
            return pieces
        measure = self.bonds_among(pieces)

        def strengths_of(joined: Ints) -> Floats:
            bonds = measure(joined)
            parent = majority(joined, parents, len(bonds))
            bonds /= np.where(parent[:, None] == parent, MIN_BOND_BACKED, self._bars(bonds, np.bincount(joined)))
            return bonds

        return join_entangled(pieces, strengths_of, n_known, most)

    def _bars(self, bonds: Floats, sizes: Ints) -> Floats:
        """The bond that would join each pair. Labels show how strong a bond between distinct intents can be."""
        n_known = len(self.capacities)
        bar = bonds[:, :n_known].max(initial=MIN_BOND_BACKED if n_known > 2 else MIN_BOND)
        bars = np.full_like(bonds, min(bar, MAX_BAR))
        too_large = sizes[:n_known, None] + sizes > self.capacities[:, None]
        bars[:n_known][too_large] = np.inf
        return bars
