"""The silhouette (Rousseeuw, 1987), on a sample so that its cost is bounded."""

import torch
from torch import Tensor

from models.clustering.kmeans import cluster_sums


def silhouette(points: Tensor, clusters: Tensor, *, seed: int = 0, sample: int = 3000) -> float:
    """The mean over a sample, by Euclidean distance; 0 when the sample holds a single cluster."""
    rows = torch.randperm(len(points), generator=torch.Generator().manual_seed(seed))[:sample].to(points.device)
    points = points[rows].detach().float()
    _, clusters, sizes = clusters[rows].unique(return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    totals = cluster_sums(torch.cdist(points, points).fill_diagonal_(0), clusters, len(sizes)).T
    mates = sizes[clusters] - 1
    within = totals.gather(1, clusters[:, None])[:, 0] / mates.clamp(min=1)
    between = (totals / sizes).scatter(1, clusters[:, None], torch.inf).amin(dim=1)
    widths = (between - within) / torch.maximum(between, within).clamp(min=1e-12)
    return float((widths * (mates > 0)).mean())
