import numpy as np
import pytest

from models.describing.review import BASE_NEED, REACH, most_helpful, suspect_labels
from tests.fixtures.blobs import blobs
from tests.fixtures.building import names_of_rows
from tests.fixtures.topics import rows


def queue(points, groups, count, labeled=(), confidences=0.9):
    confidences = np.broadcast_to(np.float32(confidences), len(points))
    return most_helpful(points, groups, confidences, np.isin(np.arange(len(points)), labeled), count)


def test_the_queue_asks_once_about_each_group_without_a_label_largest_first():
    points, groups = blobs([50, 10, 30, 20])
    assert groups[queue(points, groups, 3, labeled=[0])].tolist() == [2, 3, 1]


def test_a_doubtful_group_comes_before_a_confident_one_and_lone_noise_after_both():
    points, groups = blobs([30, 20, 1])
    assert groups[queue(points, groups, 2, confidences=np.array([1, 0.5, 0])[groups])].tolist() == [1, 0]


def test_the_queue_agrees_with_trying_every_row_at_every_step():
    points, groups = blobs([20, 20], spread=0.3)
    confidences = np.linspace(0, 1, 40)
    closeness, chosen = np.exp((points @ points.T - 1) / REACH), [0]
    for _ in range(6):
        chosen.append(max(range(40), key=lambda row: closeness[[*chosen, row]].max(0) @ (BASE_NEED + 1 - confidences)))
    assert queue(points, groups, 6, [0], confidences) == chosen[1:]


@pytest.mark.parametrize(("size", "labeled"), [(0, []), (3, []), (3, [1]), (3, [0, 1, 2])])
def test_a_long_queue_holds_each_unlabeled_row_once(size, labeled):
    assert sorted(queue(*blobs([size], spread=0), 10, labeled)) == [row for row in range(size) if row not in labeled]


def test_a_wrong_label_is_found_even_when_the_classifier_has_learned_it():
    points, groups = blobs([30, 30, 30])
    labels, predicted = np.where(np.arange(90) % 5 == 0, groups, -1), groups.copy()
    labels[65] = predicted[65] = 0
    assert suspect_labels(points, labels, predicted, 10) == [(65, 2)]


def test_an_intent_is_not_suspected_for_being_small():
    points, groups = blobs([40, 3, 1])
    assert suspect_labels(points, groups, groups, 10) == []


def test_no_labels_give_no_suspects():
    points, groups = blobs([5, 5])
    assert suspect_labels(points, np.full(10, -1), groups, 10) == []


def test_a_mislabeled_row_keeps_its_label_and_is_the_only_one_doubted(built):
    result = built([(text, "refund" if row == 100 else label) for row, (text, label) in enumerate(rows())], n_intents=4)

    assert names_of_rows(result)[100] == "refund"
    assert np.flatnonzero(result.entries.doubts[result.row_entries]).tolist() == [100]
