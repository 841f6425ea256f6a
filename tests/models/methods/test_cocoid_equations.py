import math

import pytest
import torch

from models.clustering.kmeans import Clustering
from models.methods.cocoid.losses import contrastive_loss, distillation_loss
from models.methods.cocoid.pseudolabels import align, shuffle_in_groups


@pytest.fixture
def views():
    return torch.randn(2, 6, 4, generator=torch.Generator().manual_seed(0))


def cosine(a, b):
    return float(a @ b / (a.norm() * b.norm()))


def surprise(first, second, anchor, answer, temperature):
    odds = [math.exp(cosine(first[anchor], other) / temperature) for other in second]
    return -math.log(odds[answer] / sum(odds))


@pytest.mark.parametrize("temperature", [0.05, 1.0])
def test_the_contrastive_loss_is_equation_3(views, temperature):
    expected = sum(surprise(*views, row, row, temperature) for row in range(6)) / 6

    assert float(contrastive_loss(*views, temperature)) == pytest.approx(expected, rel=1e-5)


def test_the_contrastive_loss_averages_over_a_texts_positives(views):
    groups = torch.tensor([0, 0, 0, 1, 1, 2])
    answers = [[0, 1, 2]] * 3 + [[3, 4]] * 2 + [[5]]
    expected = sum(surprise(*views, row, each, 0.5) / len(answers[row]) for row in range(6) for each in answers[row])

    assert float(contrastive_loss(*views, 0.5, groups[:, None] == groups)) == pytest.approx(expected / 6, rel=1e-5)


def test_the_distillation_loss_is_equation_5_as_a_mean_square_error():
    anchors = torch.tensor([[1.0, 0.0], [0.0, 2.0], [3.0, 3.0]])
    students = torch.tensor([[1.0, 2.0], [0.0, 0.0], [3.0, 1.0]])
    by_anchor = [(4 / 2 + 1 / 2) / 2, (1 / 2 + 4 / 2) / 2, 4 / 2]

    assert float(distillation_loss(anchors, students, torch.tensor([7, 7, 9]))) == pytest.approx(sum(by_anchor) / 3)


def test_distillation_moves_the_students_and_not_the_anchors(views):
    views.requires_grad_()

    distillation_loss(*views, torch.tensor([0, 0, 0, 1, 1, 1])).backward()

    assert not views.grad[0].any()
    assert views.grad[1].all()


def test_alignment_undoes_a_permutation_of_drifted_clusters():
    torch.manual_seed(0)
    previous, clusters = torch.randn(20, 8), torch.randint(20, (200,))
    drifted, new_number = previous + 0.1 * torch.randn(20, 8), torch.randperm(20)

    aligned = align(Clustering(new_number[clusters], drifted[new_number.argsort()], 0), previous)

    assert torch.equal(aligned.clusters, clusters)
    assert torch.equal(aligned.centroids, drifted)


def test_alignment_gives_two_clusters_near_one_old_centroid_different_numbers():
    aligned = align(Clustering(torch.tensor([0, 1]), torch.tensor([[2.0], [1.0]]), 0), torch.tensor([[0.0], [9.0]]))

    assert aligned.clusters.tolist() == [1, 0]


def test_groups_hold_every_row_once_beside_mates_of_its_cluster():
    torch.manual_seed(0)
    clusters = torch.tensor([0] * 9 + [1] * 4 + [3])[torch.randperm(14)]

    rows, groups = shuffle_in_groups(clusters, 4)

    sizes = groups.unique_consecutive(return_counts=True)[1].tolist()
    assert sorted(rows.tolist()) == list(range(14))
    assert sorted(part.tolist() for part in clusters[rows].split(sizes)) == [[0], [0] * 4, [0] * 4, [1] * 4, [3]]


def test_an_ignored_pair_is_no_negative(views):
    first, second = views
    ignored = torch.zeros(6, 6, dtype=torch.bool)
    ignored[:5, 5] = True
    expected = sum(surprise(first, second[:5], row, row, 0.5) for row in range(5)) + surprise(*views, 5, 5, 0.5)

    assert float(contrastive_loss(*views, 0.5, ignored=ignored)) == pytest.approx(expected / 6, rel=1e-5)
