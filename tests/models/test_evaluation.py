from collections import Counter

import numpy as np
import pytest

from models.evaluation import calibration_error, hide_labels, score

GOLD = [intent for intent, size in zip("abcd", (100, 50, 20, 3), strict=True) for _ in range(size)]


def test_a_tenth_of_each_known_intent_keeps_its_own_label():
    labels = hide_labels(GOLD, seed=0, known_share=1)
    assert Counter(filter(None, labels)) == {"a": 10, "b": 5, "c": 2, "d": 1}
    assert all(label in (None, gold) for label, gold in zip(labels, GOLD, strict=True))


def test_the_seed_draws_three_quarters_of_the_intents():
    drawn = {frozenset(filter(None, hide_labels(GOLD, seed))) for seed in range(20)}
    assert {len(known) for known in drawn} == {3}
    assert len(drawn) == 4


def test_clusters_are_matched_one_to_one_and_known_and_new_are_scored_apart():
    # x takes a (4 rows), y takes b (2); c's only row is in x, which is taken. F1 is 0.8 for b and 0.29 for c.
    quality = score(list("aaaabbbc"), list("xxxxyyxx"), known={"a", None})
    assert (quality.acc, quality.known_acc, quality.new_acc, quality.new_found) == (0.75, 1, 0.5, 0.5)


def test_there_is_no_figure_for_new_intents_when_all_are_known():
    quality = score(list("aab"), [None, None, 7], known="ab")
    assert (quality.acc, quality.ari, quality.nmi, quality.new_acc, quality.new_found) == (1, 1, 1, None, None)


def test_the_calibration_error_weighs_each_bin_by_its_rows():
    confidences, right = np.array([1, 1, 1, 0.5]), np.array([True, True, False, True])
    assert calibration_error(confidences, right) == pytest.approx(3 / 4 * (1 - 2 / 3) + 1 / 4 * 0.5)
