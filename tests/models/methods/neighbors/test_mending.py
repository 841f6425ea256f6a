from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array

from models.arrays import UNLABELED
from models.clustering.entanglement import entanglement
from models.clustering.nearest import nearest
from models.methods.interface import Task
from models.methods.neighbors import Parameters
from models.methods.neighbors.bonds import KINSHIP_WEIGHT, STRAY_LINKS, Bonds
from models.methods.neighbors.mending import Mender
from models.methods.neighbors.training import fit
from tests.fixtures.blobs import blobs

POINTS, BLOBS = blobs([300, 30, 30, 30])


def cut(count):
    """As Ward's rule does: the large blob in thirds, before the small ones part."""
    thirds = np.arange(300) % min(max(count - 1, 1), 3)
    return np.concatenate([thirds, thirds.max() + np.minimum(BLOBS[300:], max(count - 3, 1))])


def mender(*capacities):
    no_words = csr_array((len(POINTS), 0))
    return Mender(cut, partial(Bonds, nearest(POINTS, 10, "cpu"), POINTS, no_words), np.array(capacities))


def bonds_of_four_pairs():
    """Each pair of texts has one embedding. The first two pairs are at a cosine of 0.6, and share one of two words."""
    embeddings = np.repeat(np.array([[1, 0, 0, 0], [0.6, 0.8, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], np.float32), 2, 0)
    words = np.repeat([[1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [1, 0, 0, 0, 1], [1, 0, 0, 0, 0]], 2, axis=0)
    neighbors, pieces = np.array([[1], [2], [3], [2], [5], [6], [7], [6]]), np.arange(8) // 2
    return Bonds(neighbors, embeddings, csr_array(words), pieces), pieces


def test_likeness_runs_from_unrelated_pieces_to_the_texts_of_one():
    bonds, pieces = bonds_of_four_pairs()

    assert bonds.likeness(pieces)[0] == pytest.approx([1, 0.6, 0, 0])


def test_a_word_of_every_piece_is_not_a_shared_one():
    bonds, pieces = bonds_of_four_pairs()

    assert bonds.shared_words(pieces)[0] == pytest.approx([1, 0.5, 0, 0])


def test_kinship_multiplies_the_links():
    bonds, pieces = bonds_of_four_pairs()
    found = bonds(pieces)

    assert found[2, 3] == pytest.approx((1 / 4 - STRAY_LINKS) / 4)
    assert found[0, 1] / found[2, 3] == pytest.approx(np.exp(KINSHIP_WEIGHT * (0.6 + 0.5)))


def test_a_few_stray_links_bind_nothing_however_alike_the_pieces():
    pieces, neighbors = np.arange(200) // 100, (np.arange(200) ^ 1)[:, None]
    neighbors[:4] += 100
    bonds = Bonds(neighbors, np.full((200, 4), 0.5, np.float32), csr_array((200, 0)), pieces)

    assert entanglement(neighbors, pieces)[0, 1] == pytest.approx(0.02)
    assert bonds(pieces)[0, 1] == 0


def test_entanglement_is_a_share_of_the_smaller_clusters_links():
    neighbors, clusters = np.array([[1, 2], [0, 3], [0, 1], [4, 0], [3, 2]]), np.array([0, 0, 0, 1, 1])

    assert entanglement(neighbors, clusters).tolist() == [[0, (1 + 2) / 2 / 4], [0, 0]]


@pytest.mark.parametrize("clearest", [2, 6])
def test_a_large_intent_is_joined_and_small_ones_are_parted(clearest):
    np.testing.assert_array_equal(mender().around(clearest, min_pieces=6), BLOBS)


def test_a_given_count_is_made_up_with_small_intents():
    np.testing.assert_array_equal(mender().exactly(4), BLOBS)


def test_a_count_past_the_number_of_intents_splits_one():
    np.testing.assert_array_equal(mender().exactly(6), cut(6))


def test_labels_stay_apart_however_entangled():
    np.testing.assert_array_equal(mender(390, 390, 390).around(6, min_pieces=0), cut(6))


def test_labels_that_overlap_do_not_keep_a_new_intent_in_pieces():
    bonds = np.zeros((4, 4))
    bonds[0, 1], bonds[2, 3] = 5, 1

    def measure(pieces):
        return bonds[: pieces.max() + 1, : pieces.max() + 1].copy()

    mended = Mender(np.arange, lambda _: measure, np.array([9, 9])).around(4, min_pieces=0)

    assert mended.tolist() == [0, 1, 2, 2]


def test_a_known_intent_does_not_grow_past_its_capacity():
    assert np.bincount(mender(150).around(6, min_pieces=0)).tolist() == [100, 200, 30, 30, 30]


def test_a_small_corpus_is_not_broken_into_its_paraphrases():
    families = np.repeat(np.eye(2, 16), 4, axis=0) + 0.9 * np.eye(8, 16, 2)
    points, _ = blobs([8] * 8, families, spread=0.2)
    task = Task([""] * 64, points, np.full(64, UNLABELED), [], encoder=None, source=None, workspace=None)

    assert fit(task, Parameters()).clusters.max() + 1 == 2
