import pytest
import torch
from sklearn.metrics import adjusted_rand_score

from models.arrays import UNLABELED
from models.methods.finetuning.clusters import euclidean_kmeans, guided_kmeans, silhouette
from tests.fixtures.blobs import blobs


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_euclidean_kmeans_finds_a_small_blob_beside_large_ones():
    points, groups = blobs([200, 100, 8])
    assert adjusted_rand_score(groups, euclidean_kmeans(torch.from_numpy(points), 3).clusters) == 1


def test_guided_kmeans_numbers_clusters_by_label_and_keeps_a_labeled_row():
    points, groups = map(torch.from_numpy, blobs([20, 20, 20]))
    labels = torch.full((60,), UNLABELED)
    labels[[40, 41, 42, 0]], labels[20] = 0, 1
    assert guided_kmeans(points, labels, 3, tries=0).clusters.tolist() == [0, *(2 - groups[1:]).tolist()]


def test_a_try_relocates_a_centroid_that_shares_its_blob():
    points, groups = map(torch.from_numpy, blobs([20, 20, 20]))
    labels, start = torch.full((60,), UNLABELED), points[[0, 1, 20]]
    points[40:] = points[40:] + 0.3 * points[20]  # So that the last two blobs stay under one centroid.
    stuck, freed = (guided_kmeans(points, labels, 3, tries, start).clusters for tries in (0, 3))
    assert adjusted_rand_score(groups, stuck) < adjusted_rand_score(groups, freed) == 1


@pytest.mark.parametrize("clusters", [[0, 0, 0], [0, 1, 2]])
def test_the_silhouette_is_zero_where_it_is_not_defined(clusters):
    assert silhouette(torch.eye(3), torch.tensor(clusters)) == 0
