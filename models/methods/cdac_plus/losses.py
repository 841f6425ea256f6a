"""The equations of CDAC+, numbered as in the paper."""

from itertools import count, takewhile

import torch
import torch.nn.functional as F
from torch import Tensor

from models.arrays import UNLABELED

SMALLEST_PROBABILITY = 1e-10


def threshold_schedule(step: float) -> list[tuple[float, float]]:
    """Each epoch's upper and lower threshold, as lambda rises by `step` until the two meet (eqs. 7 and 8)."""
    thresholds = ((0.95 - epoch * step, 0.455 + 0.1 * epoch * step) for epoch in count())
    return list(takewhile(lambda pair: pair[0] - pair[1] > 1e-9, thresholds))


def similarity_matrix(representations: Tensor) -> Tensor:
    """The cosine of every pair of rows (eq. 3)."""
    directions = F.normalize(representations)
    return directions @ directions.T


def select_pairs(similarities: Tensor, labels: Tensor, upper: float, lower: float) -> tuple[Tensor, Tensor]:
    """Masks of the similar and the dissimilar pairs (eqs. 4 and 6). Where both rows have labels, those decide."""
    labeled = (labels[:, None] != UNLABELED) & (labels != UNLABELED)
    same = labels[:, None] == labels
    return torch.where(labeled, same, similarities > upper), torch.where(labeled, ~same, similarities < lower)


def similarity_loss(similarities: Tensor, similar: Tensor, dissimilar: Tensor) -> Tensor:
    """Binary cross-entropy of the selected pairs, averaged over all pairs (eqs. 5 and 9)."""
    likelihoods = torch.where(similar, similarities, 1 - similarities).clamp(SMALLEST_PROBABILITY, 1)
    return -(likelihoods.log() * (similar | dissimilar)).mean()


def soft_assignment(representations: Tensor, centroids: Tensor) -> Tensor:
    """(rows, clusters): Student's t kernel of the distance to each centroid, summing to one a row (eq. 10)."""
    kernel = 1 / (1 + torch.cdist(representations, centroids).square())
    return kernel / kernel.sum(dim=1, keepdim=True)


def target_distribution(q: Tensor) -> Tensor:
    """Sharpen soft assignments towards confident ones (eq. 11)."""
    weighted = q**2 / q.sum(dim=0)  # Keeps large clusters from taking over.
    return weighted / weighted.sum(dim=1, keepdim=True)


def refinement_loss(q: Tensor, p: Tensor) -> Tensor:
    """KL(P || Q), averaged over rows (eq. 12)."""
    return F.kl_div(q.log(), p, reduction="batchmean")
