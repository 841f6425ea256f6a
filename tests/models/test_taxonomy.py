import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import ModelError
from models.inference.entries import Entries
from models.taxonomy.edits import Dismiss, Merge, Move, Split
from models.taxonomy.intents import NO_INTENT, Intent
from models.taxonomy.routing import Taxonomy
from tests.fixtures.building import corpus_of

FOUND = Taxonomy([Intent(name, name) for name in "abc"], ["a", "b", "c"], {})
POINTS = np.array([[1, 0], [0, 1]], dtype=np.float32)


def winners(edits, confidences, threshold=0.3):
    taxonomy = FOUND.extended(edits)
    routed = taxonomy.route(np.array(confidences, dtype=np.float32), POINTS, np.array([10, 11]))
    return [
        None if each == NO_INTENT else taxonomy.intents[each].id for each in taxonomy.decide(routed, threshold).intents
    ]


def test_a_merge_takes_no_text_from_a_third_intent():
    assert winners([Merge(["b"], "a")], [[0.3, 0.3, 0.4], [0.1, 0.8, 0.1]]) == ["c", "a"]


def test_a_split_gives_each_text_to_its_nearest_part_at_full_confidence():
    split = Split("a", {"d": "d"}, POINTS.tolist())

    assert winners([split], [[0.35, 0.3, 0.3]] * 2) == ["a", "d"]
    assert winners([split], [[0.3, 0.35, 0.3]] * 2) == ["b", "b"]


def test_a_moved_text_follows_its_intent_through_later_edits():
    confidences = [[0.9, 0.05, 0.05]] * 2

    assert winners([Move([11], "b"), Merge(["b"], "c")], confidences) == ["a", "c"]
    assert winners([Move([11], "b"), Dismiss(["b"])], confidences) == ["a", None]


def test_an_edit_of_an_intent_that_was_merged_away_is_refused():
    with pytest.raises(ModelError, match="no intent b"):
        FOUND.extended([Merge(["b"], "a"), Dismiss(["b"])])


@pytest.mark.parametrize("seed", range(30))
def test_stored_texts_are_decided_as_live_ones_after_any_edits(seed):
    rng, taxonomy = np.random.default_rng(seed), Taxonomy([Intent(name, name) for name in "abcdef"], [*"abcdefa"], {})
    for part in "vwxyz":
        first, second = rng.choice(list(taxonomy.index), 2, replace=False).tolist()
        split = Split(first, {part: part}, rng.normal(size=(2, 2)).tolist())
        edits = [Merge([first], second), split, Move([int(rng.integers(60))], first), Move([0], None), Dismiss([first])]
        taxonomy = taxonomy.extended([edits[rng.integers(5)]])
    keys, clusters, points = np.arange(60), rng.integers(7, size=60), rng.normal(size=(60, 2))
    confidences = rng.random(60, dtype=np.float32)

    stored = Entries(keys, None, clusters, confidences, None, None, points, None).decide(taxonomy, 0.3)
    live = taxonomy.decide(taxonomy.route(np.eye(7)[clusters] * confidences[:, None], points, keys), 0.3)

    np.testing.assert_equal(vars(stored), vars(live))


@given(st.lists(st.tuples(st.sampled_from(["x", "y", "z"]), st.sampled_from([None, "a", "b"])), min_size=1))
def test_a_corpus_keeps_every_row_and_gives_each_text_its_commonest_label(rows):
    corpus = corpus_of(rows)
    names = [*corpus.label_names, None]

    assert [
        (corpus.texts[text], names[label]) for text, label in zip(corpus.row_texts, corpus.row_labels, strict=True)
    ] == rows
    for text, label in zip(corpus.texts, corpus.text_labels(), strict=True):
        votes = sorted(given for same, given in rows if same == text and given)
        assert names[label] == max(votes, key=votes.count, default=None)
