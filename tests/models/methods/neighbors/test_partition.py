import numpy as np
import pytest

from models.arrays import UNLABELED
from models.evaluation import matched_rows
from models.methods.interface import Task
from models.methods.neighbors import Parameters
from models.methods.neighbors.partition import known_capacities
from models.methods.neighbors.training import fit
from tests.fixtures.blobs import blobs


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


def clusters_of(points, **options):
    labels = np.full(len(points), UNLABELED)
    task = Task([""] * len(points), points, labels, [], encoder=None, source=None, workspace=None, **options)
    return fit(task, Parameters()).clusters


@pytest.mark.parametrize("n_intents", [None, 4])
def test_a_large_intent_stays_whole_beside_small_ones(n_intents):
    points, groups = blobs([300, 30, 30, 30])
    assert matched_rows(groups, clusters_of(points, n_intents=n_intents)).all()


def test_a_small_corpus_is_not_broken_into_its_paraphrases():
    families = np.repeat(np.eye(2, 16), 4, axis=0) + 0.9 * np.eye(8, 16, 2)
    assert clusters_of(blobs([8] * 8, families, spread=0.2)[0]).max() + 1 == 2
