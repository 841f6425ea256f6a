import math

import numpy as np
import pytest
import torch

from models.methods.cdac_plus import losses
from models.methods.cdac_plus.guided import far_from_labels, join_split_intents
from models.methods.cdac_plus.published import Refinement


def test_the_published_thresholds_meet_after_46_epochs():
    schedule = losses.threshold_schedule(0.0099)

    assert len(schedule) == 46
    assert schedule[0] == (0.95, 0.455)
    assert schedule[-1] == pytest.approx((0.95 - 0.4455, 0.455 + 0.04455))


@pytest.mark.parametrize(("step", "epochs"), [(0.45, 1), (0.15, 3), (0.09, 5), (0.1, 5), (0.001, 450)])
def test_no_epoch_runs_once_the_thresholds_have_met(step, epochs):
    assert len(losses.threshold_schedule(step)) == epochs


def test_similarity_is_the_cosine():
    similarities = losses.similarity_matrix(torch.tensor([[3.0, 4.0], [0.0, 2.0], [-4.0, 3.0]]))

    torch.testing.assert_close(similarities, torch.tensor([[1, 0.8, 0], [0.8, 1, 0.6], [0, 0.6, 1]]))


@pytest.mark.parametrize(
    ("labels", "similarity", "expected"),
    [
        ([-1, -1], 0.95, (True, False)),
        ([-1, -1], 0.7, (False, False)),
        ([-1, -1], 0.2, (False, True)),
        ([0, -1], 0.95, (True, False)),
        ([0, -1], 0.7, (False, False)),
        ([1, 1], 0.2, (True, False)),
        ([0, 1], 0.95, (False, True)),
    ],
)
def test_labels_decide_a_pair_and_otherwise_the_thresholds_do(labels, similarity, expected):
    similar, dissimilar = losses.select_pairs(torch.full((2, 2), similarity), torch.tensor(labels), 0.9, 0.5)

    assert (bool(similar[0, 1]), bool(dissimilar[0, 1])) == expected


def test_the_similarity_loss_is_the_cross_entropy_of_the_selected_pairs():
    similarities = torch.tensor([[1, 0.9, 0.2], [0.9, 1, 0.6], [0.2, 0.6, 1]])
    expected = -2 * (math.log(0.9) + math.log(1 - 0.2)) / 9

    assert float(losses.similarity_loss(similarities, similarities > 0.8, similarities < 0.5)) == pytest.approx(
        expected
    )


def test_the_similarity_loss_stays_finite_on_the_worst_pairs():
    similarities = torch.tensor([[-0.5, 1.0]], requires_grad=True)
    similar = torch.tensor([[True, False]])

    loss = losses.similarity_loss(similarities, similar, ~similar)
    loss.backward()

    assert loss.item() == pytest.approx(-math.log(1e-10))
    assert similarities.grad.isfinite().all()


def test_rows_whose_neighborhoods_hold_no_label_are_far_from_labels():
    two_triangles = torch.tensor([[1, 2], [0, 2], [0, 1], [4, 5], [3, 5], [3, 4]])

    assert far_from_labels(two_triangles, torch.arange(6) == 0).tolist() == [False] * 3 + [True] * 3


def test_soft_assignment_is_students_kernel():
    q = losses.soft_assignment(torch.tensor([[0.0, 0.0]]), torch.tensor([[1.0, 0.0], [0.0, 2.0]]))

    assert q[0].tolist() == pytest.approx([(1 / 2) / 0.7, (1 / 5) / 0.7])


def test_the_target_squares_assignments_and_divides_by_each_clusters_mass():
    p = losses.target_distribution(torch.tensor([[0.8, 0.2], [0.6, 0.4]]))

    for row, (first, second) in zip(p, [(0.64 / 1.4, 0.04 / 0.6), (0.36 / 1.4, 0.16 / 0.6)], strict=True):
        assert row.tolist() == pytest.approx([first / (first + second), second / (first + second)])


def test_the_refinement_loss_is_the_divergence_of_q_from_p():
    q, p = torch.tensor([[0.5, 0.5], [0.8, 0.2]]), torch.tensor([[0.9, 0.1], [1.0, 0.0]])
    expected = (0.9 * math.log(0.9 / 0.5) + 0.1 * math.log(0.1 / 0.5) + math.log(1 / 0.8)) / 2

    assert float(losses.refinement_loss(q, p)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("crossing", "n_known", "expected"),
    [
        ({(1, 2): 2, (4, 3): 4}, 2, [0, 1, 1, 2, 2]),
        ({(1, 2): 1, (4, 3): 4}, 2, [0, 1, 2, 3, 3]),
        ({(0, 1): 3, (1, 2): 2, (4, 3): 4}, 2, [0, 1, 2, 3, 3]),
        ({(1, 2): 5, (4, 3): 4}, 3, [0, 1, 2, 3, 4]),
        ({(1, 2): 2, (4, 3): 4}, 1, [0, 1, 2, 3, 4]),
    ],
)
def test_clusters_are_joined_only_when_more_entangled_than_any_two_labels(crossing, n_known, expected):
    # Ten rows a cluster with one neighbor each, so a row whose neighbor is in another cluster is a share of 0.05.
    clusters, neighbors = np.arange(50) // 10, np.arange(50)[:, None] ^ 1
    for (source, target), count in crossing.items():
        neighbors[10 * source : 10 * source + count] = 10 * target

    assert join_split_intents(neighbors, clusters, n_known, min_share=0.08)[::10].tolist() == expected


@pytest.mark.parametrize(
    ("shares", "finished"),
    [([0.02, 0.002], False), ([0.02, 0.0009], True), ([0.01] + [0.02] * 9, False), ([0.01] + [0.02] * 10, True)],
)
def test_refinement_ends_when_assignments_settle_or_have_stopped_settling(shares, finished):
    assert Refinement.finished(None, {"changed_share": shares}) == finished
