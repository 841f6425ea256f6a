import numpy as np
import pytest

from models.arrays import UNLABELED
from models.methods.neighbors.newcomers import _claim_of_labels, _credible, add_newcomers
from tests.fixtures.blobs import blobs


def test_a_small_tight_group_is_taken_out_of_the_cluster_that_swallowed_it():
    points, groups = blobs([200, 200, 200, 15], directions=[[1, 1, 0, 0], [1, 0, 1, 0], [1, -1, 0, 0], [0, 0, 0, 1]])
    swallowed, labels = groups % 3, np.full(615, UNLABELED)
    assert add_newcomers(points, points, swallowed, labels).tolist() == groups.tolist()
    labels[-1] = 0
    assert add_newcomers(points, points, swallowed, labels).tolist() == swallowed.tolist()


@pytest.mark.parametrize(("n_labeled", "kept"), [(20, [0]), (100, [0, 10])])
def test_a_clearer_decoy_discredits_a_group_unless_labels_are_too_many_to_miss_one(n_labeled, kept):
    # Ten rows miss a tenth of the labels with odds of 0.54, and half of them with odds of 0.001.
    groups = [(clarity, first + np.arange(10)) for clarity, first in [(0.9, 0), (0.8, 190), (0.7, 10), (0.1, 20)]]
    assert [members[0] for members in _credible(groups, np.arange(200) >= 200 - n_labeled)] == kept


def test_labels_next_to_a_group_claim_it():
    points, groups = blobs([200, 200, 200, 15], directions=[[1, 1, 0, 0], [1, 0, 1, 0], [1, -1, 0, 0], [0, 0, 0, 1]])
    members, host, labels = np.arange(600, 613), groups % 3, np.full(615, UNLABELED)
    labels[:2] = 0
    assert _claim_of_labels(points, members, host, labels) == pytest.approx(0, abs=0.1)
    labels[-2:] = 0
    assert _claim_of_labels(points, members, host, labels) == pytest.approx(1, abs=0.1)
