import math

import pytest
import torch
import torch.nn.functional as F
from scipy.special import logsumexp

from models.arrays import UNLABELED
from models.methods.contrastive import contrastive_loss, same_label

ITSELF = torch.eye(6, dtype=torch.bool)


@pytest.fixture
def views():
    return F.normalize(torch.randn(2, 6, 4, generator=torch.Generator().manual_seed(0)), dim=-1)


def cosine(a, b):
    return float(a @ b / (a.norm() * b.norm()))


def surprise(first, second, anchor, answer, temperature):
    odds = [math.exp(cosine(first[anchor], other) / temperature) for other in second]
    return -math.log(odds[answer] / sum(odds))


@pytest.mark.parametrize("temperature", [0.05, 1.0])
def test_the_contrastive_loss_is_cocoids_equation_3(views, temperature):
    expected = sum(surprise(*views, row, row, temperature) for row in range(6)) / 6

    assert float(contrastive_loss(*views, temperature, ITSELF)) == pytest.approx(expected, rel=1e-5)


def test_the_contrastive_loss_averages_over_a_texts_positives(views):
    groups = torch.tensor([0, 0, 0, 1, 1, 2])
    answers = [[0, 1, 2]] * 3 + [[3, 4]] * 2 + [[5]]
    expected = sum(surprise(*views, row, each, 0.5) / len(answers[row]) for row in range(6) for each in answers[row])

    assert float(contrastive_loss(*views, 0.5, groups[:, None] == groups)) == pytest.approx(expected / 6, rel=1e-5)


def test_an_ignored_pair_is_no_negative(views):
    first, second = views
    ignored = torch.zeros(6, 6, dtype=torch.bool)
    ignored[:5, 5] = True
    expected = sum(surprise(first, second[:5], row, row, 0.5) for row in range(5)) + surprise(*views, 5, 5, 0.5)

    assert float(contrastive_loss(*views, 0.5, ITSELF, ignored=ignored)) == pytest.approx(expected / 6, rel=1e-5)


def test_a_shared_label_is_a_positive_but_a_shared_lack_of_one_is_not():
    vectors, positives = torch.eye(4), same_label(torch.tensor([0, 0, UNLABELED, UNLABELED]))
    # Each row's logits are 2 for itself and 0 for the others. The labeled rows put half their weight on a 0.
    expected = logsumexp([2, 0, 0, 0]) - (1 + 1 + 2 + 2) / 4
    assert contrastive_loss(vectors, vectors, 0.5, positives).item() == pytest.approx(expected)
