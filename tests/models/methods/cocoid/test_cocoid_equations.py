import pytest
import torch

from models.arrays import UNLABELED
from models.methods.cocoid import Parameters
from models.methods.cocoid.guided import GuidedCoCoID, GuidedSelfTraining
from models.methods.cocoid.pseudolabels import align, distillation_loss, shuffle_in_groups
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.clusters import Clustering
from tests.fixtures.blobs import blobs


def test_the_distillation_loss_is_equation_5_as_a_mean_square_error():
    anchors = torch.tensor([[1.0, 0.0], [0.0, 2.0], [3.0, 3.0]])
    students = torch.tensor([[1.0, 2.0], [0.0, 0.0], [3.0, 1.0]])
    by_anchor = [(4 / 2 + 1 / 2) / 2, (1 / 2 + 4 / 2) / 2, 4 / 2]

    assert float(distillation_loss(anchors, students, torch.tensor([7, 7, 9]))) == pytest.approx(sum(by_anchor) / 3)


def test_distillation_moves_the_students_and_not_the_anchors():
    views = torch.randn(2, 6, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)

    distillation_loss(*views, torch.tensor([0, 0, 0, 1, 1, 1])).backward()

    assert not views.grad[0].any()
    assert views.grad[1].all()


def test_alignment_undoes_a_permutation_of_drifted_clusters():
    torch.manual_seed(0)
    previous, clusters = torch.randn(20, 8), torch.randint(20, (200,))
    drifted, new_number = previous + 0.1 * torch.randn(20, 8), torch.randperm(20)

    aligned = align(Clustering(new_number[clusters], drifted[new_number.argsort()], 0), previous)

    assert torch.equal(aligned, clusters)


def test_alignment_gives_two_clusters_near_one_old_centroid_different_numbers():
    aligned = align(Clustering(torch.tensor([0, 1]), torch.tensor([[2.0], [1.0]]), 0), torch.tensor([[0.0], [9.0]]))

    assert aligned.tolist() == [1, 0]


def test_groups_hold_every_row_once_beside_mates_of_its_cluster():
    torch.manual_seed(0)
    clusters = torch.tensor([0] * 9 + [1] * 4 + [3])[torch.randperm(14)]

    rows, groups = shuffle_in_groups(clusters, 4)

    sizes = groups.unique_consecutive(return_counts=True)[1].tolist()
    assert sorted(rows.tolist()) == list(range(14))
    assert sorted(part.tolist() for part in clusters[rows].split(sizes)) == [[0], [0] * 4, [0] * 4, [1] * 4, [3]]


@torch.no_grad()
def test_a_guided_epoch_draws_a_quarter_of_the_rows_each_with_three_distinct_neighbors():
    points, topics = map(torch.from_numpy, blobs([20] * 8))
    stage = GuidedSelfTraining(GuidedCoCoID(Backbone(points, 0), torch.full((160,), UNLABELED), 8, Parameters()))
    stage.start()

    rows, groups = (torch.cat(parts).view(40, 4) for parts in zip(*stage.batches(), strict=True))

    assert groups.tolist() == [[number] * 4 for number in range(40)]
    assert (topics[rows] == topics[rows[:, :1]]).all()
    assert {len(set(group)) for group in rows.tolist()} == {4}
