import numpy as np
import pytest

from models.clustering import tree
from tests.fixtures.blobs import blobs

NO_KNOWN_INTENTS = np.zeros(0)


def test_the_tree_joins_the_pieces_of_each_blob_first():
    points, groups = blobs([60, 20, 8])
    merged = tree.grow(points, np.arange(88) // 4, NO_KNOWN_INTENTS)
    assert merged.cut(3).tolist() == groups.tolist()
    assert not merged.cut(1).any()


def test_known_intents_never_merge_however_alike():
    points, _ = blobs([30, 10])
    clusters = tree.grow(points, np.arange(40) // 10, np.full(2, 40.0)).cut(1)
    assert clusters[:20].tolist() == [0] * 10 + [1] * 10
    assert clusters.max() == 1


@pytest.mark.parametrize(("capacity", "expected"), [(60.0, [0, 0, 1]), (20.0, [0, 1, 1])])
def test_a_full_known_intent_leaves_its_nearest_neighbor_to_another(capacity, expected):
    points, groups = blobs([20, 20, 20], directions=[[1, 0], [1, 0.5], [0.6, 1]], spread=0.01)
    assert tree.grow(points, groups, np.array([capacity])).cut(2)[::20].tolist() == expected
