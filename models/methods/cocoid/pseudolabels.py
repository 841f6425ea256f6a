"""Clusters that keep their numbers from epoch to epoch (Zhang et al., 2021), and distillation within them."""

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from models.methods.finetuning.clusters import Clustering


def align(clustering: Clustering, previous_centroids: Tensor) -> Tensor:
    """Give each cluster the number of a previous centroid, so that the centroids move the least in all."""
    _, order = linear_sum_assignment(torch.cdist(previous_centroids, clustering.centroids).cpu().numpy())
    return clustering.clusters.new_tensor(order.argsort())[clustering.clusters]


def ranks_within(sorted_values: Tensor) -> Tensor:
    """How many equal values come before each."""
    return torch.arange(len(sorted_values)) - torch.searchsorted(sorted_values, sorted_values)


def shuffle_in_groups(clusters: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Every row once, in random groups of up to `size` cluster mates: the rows, and the group of each.

    A batch cut from these holds the mates that distillation needs, so they cost no pass of their own.
    """
    rows = torch.randperm(len(clusters))
    rows = rows[clusters[rows].argsort(stable=True)]
    starts_a_group = ranks_within(clusters[rows]) % size == 0
    groups = torch.randperm(len(rows))[starts_a_group.cumsum(0) - 1]
    groups, order = groups.sort(stable=True)
    return rows[order], groups


def distillation_loss(anchors: Tensor, students: Tensor, groups: Tensor) -> Tensor:
    """The mean square error from each anchor's logits to those of the students in its group (CoCoID, eq. 5).

    Both are (rows, clusters), of the same texts under different dropout. No gradient reaches an anchor.
    """
    anchor, student = (groups[:, None] == groups).nonzero(as_tuple=True)
    # Unlike plain indexing, index_select sums its gradient in a fixed order on a CPU with several threads.
    errors = (anchors.detach()[anchor] - students.index_select(0, student)).square().mean(dim=1)
    return (errors / anchor.bincount()[anchor]).sum() / len(anchors)
