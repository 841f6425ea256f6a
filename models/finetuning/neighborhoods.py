"""Each text's nearest neighbors, which stand in for the augmentations that text lacks."""

import torch
from torch import Tensor

from models.finetuning.backbone import mixed_precision

NEIGHBORS = 15


def nearest_neighbors(points: Tensor) -> Tensor:
    """(points, neighbors), by dot product, nearest first. A point is not its own neighbor."""
    count = min(NEIGHBORS, len(points) - 1)
    found = []
    with mixed_precision(points.device):
        for number, block in enumerate(points.split(1024)):
            similarities = (block @ points.T).float()
            similarities.diagonal(1024 * number).fill_(-torch.inf)
            found.append(similarities.topk(count).indices)
    return torch.cat(found).cpu()


def with_neighbors(rows: Tensor, neighbors: Tensor, count: int) -> Tensor:
    """(rows, 1 + count): each row, then random neighbors of it. Fewer if it has fewer."""
    drawn = torch.rand(len(rows), neighbors.shape[1]).argsort(dim=1)[:, :count]
    return torch.cat([rows[:, None], neighbors[rows].gather(1, drawn)], dim=1)
