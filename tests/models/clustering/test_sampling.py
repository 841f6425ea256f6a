import numpy as np

from models.arrays import UNLABELED
from models.clustering.sampling import sample
from tests.fixtures.blobs import blobs


def test_a_sample_is_bounded_keeps_the_labels_and_favors_a_rare_intent():
    points, groups = blobs([10_000, 10_000, 20])
    labels = np.full(len(points), UNLABELED)
    labels[:30] = 0
    rows = sample(points, labels, seed=0, limit=400)
    assert len(rows) == 400
    assert set(range(30)) <= set(rows)
    assert (groups[rows] == 2).sum() >= 15  # A uniform sample would hold 0.4 of the 20.


def test_every_label_of_a_fully_labeled_corpus_is_sampled():
    points, labels = blobs([1000, 500, 1])
    assert np.bincount(labels[sample(points, labels, seed=0, limit=101)]).tolist() == [50, 50, 1]
