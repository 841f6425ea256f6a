import numpy as np
import pytest

from models.clustering import tree
from models.clustering.nearest import nearest
from tests.fixtures.blobs import blobs


def cut(points, leaves, count, capacities=(), neighbors=None):
    neighbors = nearest(points, 5, "cpu") if neighbors is None else neighbors
    return tree.grow([points], [1], neighbors, leaves, np.array(capacities)).cut(count).tolist()


def test_the_tree_joins_the_pieces_of_each_blob_first():
    points, groups = blobs([60, 20, 8])
    assert cut(points, np.arange(88) // 4, 3) == groups[::4].tolist()
    assert cut(points, np.arange(88) // 4, 1) == [0] * 22


def test_known_intents_never_merge_however_alike():
    clusters = cut(blobs([30, 10])[0], np.arange(40) // 10, 1, capacities=[40.0, 40.0])
    assert clusters[:2] == [0, 1]
    assert max(clusters) == 1


@pytest.mark.parametrize(("capacity", "expected"), [(60.0, [0, 0, 1]), (20.0, [0, 1, 1])])
def test_a_full_known_intent_leaves_its_nearest_neighbor_to_another(capacity, expected):
    points, groups = blobs([20, 20, 20], directions=[[1, 0], [1, 0.5], [0.6, 1]], spread=0.01)
    assert cut(points, groups, 2, capacities=[capacity]) == expected


def test_linked_clusters_merge_before_closer_ones_with_a_gap_between_them():
    points, groups = blobs([20, 20, 20], directions=[[1, 0], [1, 0.5], [0.6, 1]], spread=0.01)
    neighbors = nearest(points, 5, "cpu")
    neighbors[20:40, 0] = np.arange(40, 60)
    assert cut(points, groups, 2, neighbors=neighbors) == [0, 1, 1]
