import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from models.arrays import UNLABELED, unit
from models.evaluation import calibration_error
from models.inference.calibration import MAX_ANCHORS, Examples, calibrate
from models.methods.neighbors.features import extract
from models.text.lexicon import Words
from tests.fixtures.blobs import blobs


def calibrated(points, clusters, labeled):
    labels = clusters if labeled else np.full(len(points), UNLABELED)
    return calibrate(None, None, Examples(["a text"] * len(points), points, labels, clusters), seed=0)


def test_a_cluster_of_unrelated_texts_is_dissolved_and_they_stay_unassigned():
    intents, groups = blobs([200, 200], dims=256, spread=0.03)
    points = np.vstack([intents, unit(np.random.default_rng(1).normal(size=(60, 256)).astype(np.float32))])
    classifier = calibrated(points, np.append(groups, [2] * 60), labeled=False)
    assigned = classifier.score(["a text"] * 460, points).confidences.max(axis=1) >= classifier.threshold
    assert classifier.n_clusters == 2
    assert assigned.tolist() == [True] * 400 + [False] * 60


def test_confidences_match_accuracy_where_intents_overlap_and_anchors_stay_bounded():
    points, groups = blobs([5000] * 4, spread=0.3, dims=8)
    classifier = calibrated(points[::2], groups[::2], labeled=True)
    confidences = classifier.score(["a text"] * 10_000, points[1::2]).confidences
    right = confidences.argmax(axis=1) == groups[1::2]
    assert right.mean() < 0.98
    assert calibration_error(confidences.max(axis=1), right) < 0.05
    assert len(classifier.prototypes.anchors) <= MAX_ANCHORS


def test_unknown_words_are_counted_once_each_and_chinese_by_character():
    vocabulary = Words.of(["my order 天气", "My ORDER, again 天气"]).vocabulary()
    shares = Words.of(["order order again", "天气好吗", "my order", "???"]).unknown_shares(vocabulary)
    assert shares.tolist() == [0.5, 0.5, 0, 1]


def test_word_features_keep_the_cosines_of_scikit_learns_tf_idf():
    texts = ["pay my bill", "pay the bill now", "cancel my order", "cancel the order", "where is my order", "zebra"]
    lexicon = extract(texts, blobs([6])[0], np.full(6, UNLABELED), word_weight=1).lexicon
    expected = TfidfVectorizer(min_df=2, binary=True, smooth_idf=False).fit_transform(texts).toarray()
    features = lexicon(Words.of(texts))
    np.testing.assert_allclose(features @ features.T, expected @ expected.T, atol=1e-5)
