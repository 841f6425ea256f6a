import numpy as np

from models.methods.neighbors.partition import known_capacities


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
