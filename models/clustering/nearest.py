"""Each point's nearest neighbors, found exactly."""

import torch

from models.arrays import Floats, Ints

BLOCK = 512


def nearest(points: Floats, count: int, device: str) -> Ints:
    """(points, count), by dot product, nearest first. A point is not its own neighbor."""
    on_device = torch.from_numpy(points).to(device)
    found = []
    for start in range(0, len(points), BLOCK):
        if on_device.is_cpu:  # NumPy multiplies faster than torch, except in bf16, whose rounding ties neighbors.
            similarities = torch.from_numpy(points[start : start + BLOCK] @ points.T)
        else:
            similarities = on_device[start : start + BLOCK] @ on_device.T
        similarities.diagonal(start).fill_(-torch.inf)
        found.append(similarities.topk(count).indices)
    return torch.cat(found).cpu().numpy()
