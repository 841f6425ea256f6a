import numpy as np
import pytest
import torch
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestNeighbors

from models.arrays import UNLABELED
from models.clustering import tree
from models.clustering.kmeans import kmeans
from models.clustering.nearest import BLOCK, nearest
from models.clustering.silhouette import silhouette
from models.clustering.sphere import cosine_silhouette, settle
from models.methods.neighbors.network import pair_loss
from models.methods.neighbors.newcomers import _credible, _vouching, add_newcomers
from models.methods.neighbors.partition import known_capacities
from tests.fixtures.blobs import blobs

NO_KNOWN_INTENTS = np.zeros(0)


def test_kmeans_agrees_with_scikit_learn_from_the_same_start():
    points, _ = blobs([50, 30, 20], spread=0.4)
    expected = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points)
    found = kmeans(torch.from_numpy(points), 4, start=torch.from_numpy(points[:4]))
    assert found.clusters.tolist() == expected.labels_.tolist()
    assert found.inertia == pytest.approx(expected.inertia_, rel=1e-4)


def test_kmeans_finds_a_small_blob_beside_large_ones():
    points, groups = blobs([200, 100, 8])
    assert adjusted_rand_score(groups, kmeans(torch.from_numpy(points), 3).clusters) == 1


def test_kmeans_takes_more_clusters_than_distinct_points():
    assert kmeans(torch.ones(3, 2), 5).clusters.tolist() == [0, 0, 0]


def test_both_silhouettes_agree_with_scikit_learn():
    points, groups = blobs([40, 25, 9, 1], spread=0.3)
    euclidean = silhouette(torch.from_numpy(points), torch.from_numpy(groups))
    assert euclidean == pytest.approx(silhouette_score(points, groups), abs=1e-4)
    assert cosine_silhouette(points, groups) == pytest.approx(
        silhouette_score(points, groups, metric="cosine"), abs=1e-4
    )


def test_settling_moves_a_misplaced_row_unless_it_is_labeled():
    points, groups = blobs([10, 10])
    clusters, labels = groups.copy(), np.full(20, UNLABELED)
    clusters[:2], labels[0] = 1, 1
    assert settle(points, clusters, labels, rounds=2).tolist() == [1, *groups[1:]]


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


def capacities_of(sizes, n_labeled):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.where(
        np.concatenate([np.arange(size) < n for size, n in zip(sizes, n_labeled, strict=True)]), clusters, -1
    )
    return known_capacities(clusters, labels).round().tolist()


def test_labels_in_proportion_bound_an_intent_of_twice_the_size_but_not_a_giant():
    assert capacities_of([50, 100, 200, 200, 1000], [5, 10, 20, 10, 10]) == [50, 100, 200, 100, 1550]


def test_labels_out_of_proportion_bound_nothing():
    assert capacities_of([20, 40, 80, 160, 320], [10] * 5) == [620] * 5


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


def test_labels_next_to_a_group_vouch_for_it():
    points, groups = blobs([200, 200, 200, 15], directions=[[1, 1, 0, 0], [1, 0, 1, 0], [1, -1, 0, 0], [0, 0, 0, 1]])
    members, host, labels = np.arange(600, 613), groups % 3, np.full(615, UNLABELED)
    labels[:2] = 0
    assert _vouching(points, members, host, labels) == pytest.approx(0, abs=0.1)
    labels[-2:] = 0
    assert _vouching(points, members, host, labels) == pytest.approx(1, abs=0.1)


def test_nearest_neighbors_agree_with_scikit_learn_across_blocks():
    points, _ = blobs([BLOCK + 50], spread=1)
    expected = NearestNeighbors(n_neighbors=3, metric="cosine").fit(points).kneighbors(return_distance=False)
    assert nearest(points, 3, "cpu").tolist() == expected.tolist()


def test_the_pair_loss_counts_a_shared_label_but_not_a_shared_lack_of_one():
    vectors = torch.eye(4)
    # Each row's logits are 2 for itself and 0 for the others. The labeled rows put half their weight on a 0.
    expected = logsumexp([2, 0, 0, 0]) - (1 + 1 + 2 + 2) / 4
    assert pair_loss(vectors, vectors, torch.tensor([0, 0, UNLABELED, UNLABELED]), 0.5).item() == pytest.approx(
        expected
    )
