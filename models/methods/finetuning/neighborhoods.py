"""Each text's nearest neighbors, which stand in for the augmentations that text lacks."""

import torch
from torch import Tensor

from models.clustering.nearest import nearest

NEIGHBORS = 15


def nearest_neighbors(points: Tensor) -> Tensor:
    """(points, neighbors), on the CPU."""
    return torch.from_numpy(nearest(points.cpu().numpy(), min(NEIGHBORS, len(points) - 1), str(points.device)))


def with_neighbors(rows: Tensor, neighbors: Tensor, count: int) -> Tensor:
    """(rows, 1 + count): each row, then random neighbors of it. Fewer if it has fewer."""
    drawn = torch.rand(len(rows), neighbors.shape[1]).argsort(dim=1)[:, :count]
    return torch.cat([rows[:, None], neighbors[rows].gather(1, drawn)], dim=1)
