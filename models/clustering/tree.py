"""Merges small clusters into a tree, by Ward's rule on the sphere. Known intents never merge with each other."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.clustering.kmeans import renumber, sums

# Ward's own exponent, 1, favors equal sizes: it splits a big intent before it keeps a small one apart.
SIZE_EXPONENT = 0.75
CROWDING_WEIGHT = 0.5


@dataclass(frozen=True)
class Tree:
    leaves: Ints  # A leaf for each row.
    merges: list[tuple[int, int]]  # In order, the cluster that stays and the one that joins it. The lower number stays.

    @property
    def n_leaves(self) -> int:
        return int(self.leaves.max()) + 1

    def cut(self, n_clusters: int) -> Ints:
        """A cluster for each row. The known intents keep their numbers."""
        clusters = np.arange(self.n_leaves)
        for staying, joining in reversed(self.merges[: max(self.n_leaves - n_clusters, 0)]):
            clusters[joining] = clusters[staying]
        return renumber(clusters)[self.leaves]


def grow(points: Floats, leaves: Ints, capacities: Floats) -> Tree:
    """The first leaves are the known intents. Each has a capacity, the size past which it costs more to join."""
    n_known = len(capacities)
    totals = sums(points, leaves).astype(np.float64)
    lengths = np.linalg.norm(totals, axis=1)
    sizes = np.bincount(leaves)
    numbers = np.arange(len(sizes))
    alive = np.ones(len(sizes), dtype=bool)
    capacities = np.pad(capacities, (0, len(sizes) - n_known), constant_values=len(points))

    def costs_with(cluster: int) -> Floats:
        """How much the rows' summed cosine to their centroids would fall, tempered by SIZE_EXPONENT."""
        merged = np.sqrt(np.maximum(lengths**2 + lengths[cluster] ** 2 + 2 * totals @ totals[cluster], 0))
        staying = np.minimum(numbers, cluster)
        before = _crowding(sizes[staying], capacities[staying])
        after = _crowding(sizes + sizes[cluster], capacities[staying])
        losses = lengths + lengths[cluster] - merged + after - before
        weights = (1 / sizes + 1 / sizes[cluster]) ** (1 - SIZE_EXPONENT)
        return np.where(alive & (numbers != cluster), losses * weights, np.inf)

    merges = []
    costs = np.array([costs_with(leaf) for leaf in numbers[n_known:]], dtype=np.float32)  # Known ones need no row.
    for _ in range(len(sizes) - max(n_known, 1)):
        row, column = divmod(int(costs.argmin()), len(sizes))
        staying, joining = sorted((n_known + row, column))
        merges.append((staying, joining))
        totals[staying] += totals[joining]
        sizes[staying] += sizes[joining]
        lengths[staying] = np.linalg.norm(totals[staying])
        alive[joining] = False
        costs[joining - n_known] = costs[:, joining] = np.inf
        fresh = costs_with(staying)
        costs[:, staying] = fresh[n_known:]
        if staying >= n_known:
            costs[staying - n_known] = fresh
    return Tree(leaves, merges)


def _crowding(sizes: Ints, capacities: Floats) -> Floats:
    costs: Floats = CROWDING_WEIGHT * capacities * np.log(np.maximum(sizes / capacities, 1)) ** 2
    return costs
