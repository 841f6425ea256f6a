"""The equations of CoCoID, numbered as in the paper."""

import torch
import torch.nn.functional as F
from torch import Tensor

NO_CHANCE = -1e4


def contrastive_loss(
    first: Tensor, second: Tensor, temperature: float, positives: Tensor | None = None, ignored: Tensor | None = None
) -> Tensor:
    """Each text's first view must pick out its second among the batch's, by cosine (eqs. 3 and 4).

    A (rows, rows) mask of `positives` names more right answers, whose losses are averaged. Pairs that are
    `ignored` are neither right nor wrong.
    """
    similarities = F.normalize(first) @ F.normalize(second).T
    if ignored is not None:
        similarities = similarities.masked_fill(ignored, NO_CHANCE)
    answers = torch.eye(len(first), device=first.device) if positives is None else positives.float()
    return F.cross_entropy(similarities / temperature, answers / answers.sum(dim=1, keepdim=True))


def distillation_loss(anchors: Tensor, students: Tensor, groups: Tensor) -> Tensor:
    """The mean square error from each anchor's logits to those of the students in its group (eq. 5).

    Both are (rows, clusters), of the same texts under different dropout. No gradient reaches an anchor.
    """
    anchor, student = (groups[:, None] == groups).nonzero(as_tuple=True)
    # Unlike plain indexing, index_select sums its gradient in a fixed order on a CPU with several threads.
    errors = (anchors.detach()[anchor] - students.index_select(0, student)).square().mean(dim=1)
    return (errors / anchor.bincount()[anchor]).sum() / len(anchors)
