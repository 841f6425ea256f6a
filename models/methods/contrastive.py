"""The contrastive loss, by which the default method and CoCoID learn."""

import torch.nn.functional as F
from torch import Tensor

from models.arrays import UNLABELED

NO_CHANCE = -1e4  # A logit whose softmax is 0. Minus infinity would turn the cross-entropy into NaN.


def contrastive_loss(
    anchors: Tensor, partners: Tensor, temperature: float, positives: Tensor, ignored: Tensor | None = None
) -> Tensor:
    """Each anchor must pick out its partner among the batch's (CoCoID, eqs. 3 and 4). Both are unit vectors.

    The (rows, rows) mask `positives` holds the right answers, whose losses are averaged (Khosla et al., 2020).
    Pairs that are `ignored` are neither right nor wrong.
    """
    logits = (anchors / temperature @ partners.T).float()
    if ignored is not None:
        logits = logits.masked_fill(ignored, NO_CHANCE)
    return F.cross_entropy(logits, positives / positives.sum(dim=1, keepdim=True))


def same_label(labels: Tensor) -> Tensor:
    """A (rows, rows) mask of the pairs that share a label, and of each row with itself."""
    return ((labels[:, None] == labels) & (labels != UNLABELED)).fill_diagonal_(True)
