"""Merges small clusters into a tree, the most alike and most linked first. Known intents never merge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints, unit
from models.clustering.entanglement import links_between
from models.clustering.kmeans import SAME, renumber, sums
from models.tuning import CROWDING_POWER, FULL_SIZE, LINK_POWER, SIZE_POWER, STRAY_LINKS


@dataclass(frozen=True)
class Tree:
    leaves: Ints  # A leaf for each row.
    merges: list[tuple[int, int]]  # In order, the cluster that stays and the one that joins it. The lower number stays.

    @property
    def n_leaves(self) -> int:
        return int(self.leaves.max()) + 1

    def cut(self, n_clusters: int) -> Ints:
        """A cluster for each leaf. The known intents keep their numbers."""
        clusters = np.arange(self.n_leaves)
        for staying, joining in reversed(self.merges[: max(self.n_leaves - n_clusters, 0)]):
            clusters[joining] = clusters[staying]
        return renumber(clusters)


def grow(spaces: Sequence[Floats], says: Sequence[float], neighbors: Ints, leaves: Ints, capacities: Floats) -> Tree:
    """A distance is the geometric mean of those in the `spaces`, weighted by their `says`.

    The first leaves are the known intents. Each has a capacity, the size past which it costs more to join.
    """
    n_known = len(capacities)
    size_power = np.interp(len(leaves), (0, FULL_SIZE), SIZE_POWER)
    sizes = np.bincount(leaves)
    totals = [sums(points, leaves) for points in spaces]
    centroids = list(map(unit, totals))
    links = links_between(neighbors, leaves)
    links = links + links.T
    all_links = links.sum(axis=1)
    numbers = np.arange(len(sizes))
    alive = np.ones(len(sizes), dtype=bool)
    capacities = np.pad(capacities, (0, len(sizes) - n_known), constant_values=len(leaves))

    def costs_with(cluster: int) -> Floats:
        """Ward's rule by cosine, tempered so that sizes may be uneven, and eased where two share many neighbors."""
        distances = np.exp(np.array(says) @ np.log([1 + SAME - each @ each[cluster] for each in centroids]))
        linked = links[cluster] / np.minimum(all_links, all_links[cluster])
        weights = 1 / (1 / sizes + 1 / sizes[cluster])
        crowding = ((sizes + sizes[cluster]) / capacities[np.minimum(numbers, cluster)]).clip(min=1)
        costs = distances * crowding**CROWDING_POWER * weights**size_power / (linked + STRAY_LINKS) ** LINK_POWER
        return np.where(alive & (numbers != cluster), costs, np.inf)

    merges = []
    additive: list[NDArray[Any]] = [*totals, sizes, all_links, links, links.T]
    costs = np.array([costs_with(leaf) for leaf in numbers[n_known:]], dtype=np.float32)  # Known ones need no row.
    for _ in range(len(sizes) - max(n_known, 1)):
        row, column = divmod(int(costs.argmin()), len(sizes))
        staying, joining = sorted((n_known + row, column))
        merges.append((staying, joining))
        for summed in additive:
            summed[staying] += summed[joining]
        for own, total in zip(centroids, totals, strict=True):
            own[staying] = unit(total[staying])
        alive[joining] = False
        costs[joining - n_known] = costs[:, joining] = np.inf
        fresh = costs_with(staying)
        costs[:, staying] = fresh[n_known:]
        if staying >= n_known:
            costs[staying - n_known] = fresh
    return Tree(leaves, merges)
