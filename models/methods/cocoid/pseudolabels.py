"""Clusters that keep their numbers from epoch to epoch (Zhang et al., 2021), and batches drawn from them."""

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from models.clustering.kmeans import Clustering


def align(clustering: Clustering, previous_centroids: Tensor) -> Clustering:
    """Give each cluster the number of a previous centroid, so that the centroids move the least in all."""
    _, order = linear_sum_assignment(torch.cdist(previous_centroids, clustering.centroids).cpu().numpy())
    order = torch.from_numpy(order).to(previous_centroids.device)
    return Clustering(order.argsort()[clustering.clusters], clustering.centroids[order], clustering.inertia)


def ranks_within(sorted_values: Tensor) -> Tensor:
    """How many equal values come before each."""
    return torch.arange(len(sorted_values)) - torch.searchsorted(sorted_values, sorted_values)


def shuffle_in_groups(clusters: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Every row once, in random groups of up to `size` cluster mates: the rows, and the group of each.

    A batch cut from these holds the mates that distillation needs, so they cost no pass of their own.
    """
    rows = torch.randperm(len(clusters))
    rows = rows[clusters[rows].argsort(stable=True)]
    groups = torch.randperm(len(rows))[(ranks_within(clusters[rows]) % size == 0).cumsum(0) - 1]
    groups, order = groups.sort(stable=True)
    return rows[order], groups
