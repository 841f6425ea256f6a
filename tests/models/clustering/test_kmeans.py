import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from models.arrays import UNLABELED
from models.clustering.entanglement import entanglement
from models.clustering.kmeans import closest, kinships, kmeans, means, spread
from models.clustering.silhouette import cosine_silhouette
from tests.fixtures.blobs import blobs


def test_kmeans_moves_a_misplaced_row_unless_it_is_labeled():
    points, groups = blobs([10, 10])
    clusters, labels = groups.copy(), np.full(20, UNLABELED)
    clusters[:2], labels[0] = 1, 1
    assert kmeans(points, clusters, 2).tolist() == groups.tolist()
    assert kmeans(points, clusters, 2, labels).tolist() == [1, *groups[1:]]


def test_a_cluster_that_loses_its_rows_is_dropped():
    points, groups = blobs([10, 10])
    clusters = 2 * groups
    clusters[[0, -1]] = 1
    assert kmeans(points, clusters, 2).tolist() == groups.tolist()


@pytest.mark.parametrize(("size_bonus", "expected"), [(0, 1), (0.1, 0)])
def test_a_size_bonus_draws_a_row_between_two_clusters_to_the_larger(size_bonus, expected):
    points, groups = blobs([200, 20, 1], directions=[[1, 0], [0, 1], [1, 1.1]], spread=0)
    assert kmeans(points, groups.clip(max=1), 1, size_bonus=size_bonus)[-1] == expected


def test_spreading_keeps_the_start_and_reaches_a_small_blob():
    points, groups = blobs([200, 100, 8])
    starts = spread(points, 3, np.random.default_rng(0), start=points[:1], draws=12)
    assert starts[0].tolist() == points[0].tolist()
    assert sorted(groups[closest(starts, points)]) == [0, 1, 2]


def test_the_silhouette_agrees_with_scikit_learn():
    points, groups = blobs([40, 25, 9, 1], spread=0.3)
    expected = silhouette_score(points, groups, metric="cosine")
    assert cosine_silhouette(points, groups) == pytest.approx(expected, abs=1e-4)


def test_the_silhouette_of_groups_of_equal_rows_is_that_of_the_rows():
    points, clusters = blobs([6, 4, 3], spread=0.3)
    counts = np.arange(13) % 3 + 1
    rows = np.repeat(np.arange(13), counts)
    expected = silhouette_score(points[rows], clusters[rows], metric="cosine")
    assert cosine_silhouette(means(points[rows], rows), clusters, counts) == pytest.approx(expected, abs=1e-4)


def test_kinship_leaves_the_point_itself_out():
    points = np.array([[1, 0], [0.6, 0.8], [0, 1]], dtype=np.float32)
    assert kinships(points, np.array([0, 0, 1])) == pytest.approx([0.6, 0.6, 0])


def test_entanglement_is_a_share_of_the_smaller_clusters_links():
    neighbors, clusters = np.array([[1, 2], [0, 3], [0, 1], [4, 0], [3, 2]]), np.array([0, 0, 0, 1, 1])
    assert entanglement(neighbors, clusters).tolist() == [[0, (1 + 2) / 2 / 4], [0, 0]]
