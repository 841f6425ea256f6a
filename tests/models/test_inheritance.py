"""What a job keeps of its base model's edits when the corpus's labels have changed meanwhile."""

import numpy as np
import pytest

from models.arrays import UNLABELED
from models.taxonomy.edits import Merge, Move, Rename
from models.taxonomy.inheritance import Base, seeds_of
from models.text.corpus import Corpus, keys_of
from tests.fixtures.building import names_of_rows
from tests.fixtures.topics import rows, topic_of

ROWS = [*rows(), ("zebra volcano opera", None)]
UNLABELED_REFUND, MISFIT = 20, 160


def edited(result, *edits):
    return Base(result.model.with_edits(edits), result.placements)


def id_of(result, name):
    return next(intent.id for intent in result.model.taxonomy.intents if intent.name == name)


def labeling(row, label):
    return [(text, label if index == row else old) for index, (text, old) in enumerate(ROWS)]


@pytest.fixture
def first(built):
    return built(ROWS, n_intents=4)


@pytest.fixture
def move(first):
    return Move(keys_of([ROWS[UNLABELED_REFUND][0]]).tolist(), id_of(first, "delivery"))


def test_a_label_on_an_unassigned_text_holds_even_if_it_is_the_nearest_intent(built):
    first = built(ROWS, n_intents=2)
    nearest = first.model.taxonomy.intents[first.decisions.nearest[first.row_entries[MISFIT]]].name

    assert names_of_rows(first)[MISFIT] is None
    assert names_of_rows(built(labeling(MISFIT, nearest), base=edited(first)))[MISFIT] == nearest


def test_a_label_set_after_a_move_outranks_it_in_any_generation(built, first, move):
    second = built(ROWS, base=edited(first, move))

    assert names_of_rows(second)[UNLABELED_REFUND] == "delivery"
    for base in (edited(first, move), edited(second)):
        assert names_of_rows(built(labeling(UNLABELED_REFUND, "refund"), base=base))[UNLABELED_REFUND] == "refund"


def test_a_respelt_label_keeps_its_intent_whole(built, first, move):
    respelt = [(text, "Shipping" if label == "delivery" else label) for text, label in ROWS]
    heir = built(respelt, base=edited(first, move), n_intents=4)

    assert id_of(heir, "Shipping") == id_of(first, "delivery")
    assert names_of_rows(heir) == [
        {"delivery": "Shipping"}.get(name, name)
        for name in names_of_rows(built(ROWS, base=edited(first, move), n_intents=4))
    ]


def test_a_renamed_intent_outlives_its_label(built, first):
    unlabeled = [(text, None) for text, _ in ROWS]
    heir = built(unlabeled, base=edited(first, Rename(id_of(first, "refund"), "money_back")), n_intents=4)

    assert id_of(heir, "money_back") == id_of(first, "refund")
    assert names_of_rows(heir)[:40].count("money_back") >= 36


def test_a_mislabeled_row_keeps_its_label_and_is_the_only_one_doubted(built):
    result = built(labeling(100, "refund"), n_intents=4)

    assert names_of_rows(result)[100] == "refund"
    assert np.flatnonzero(result.placements.doubts[result.row_entries]).tolist() == [100]


@pytest.mark.parametrize("topic", ["refund", "password"])
def test_labels_in_an_edited_intents_name_train_it_as_one_cluster(built, first, topic):
    members = [row for row, (text, _) in enumerate(ROWS[:160]) if topic_of(text) == topic]
    intent_id = id_of(first, names_of_rows(first)[members[-1]])
    labeled = [(text, "mine" if row in members[-10:] else label) for row, (text, label) in enumerate(ROWS)]
    second = built(labeled, base=edited(first, Rename(intent_id, "mine")), n_intents=4)

    for heir in (second, built(labeled, base=edited(second), n_intents=4)):
        assert heir.model.classifier.n_clusters == 4
        assert id_of(heir, "mine") == intent_id
        assert {names_of_rows(heir)[row] for row in members[-10:]} == {"mine"}


def test_every_member_of_a_merged_intent_stays_in_it(built, first):
    merged, into = (intent for intent in first.model.taxonomy.intents if not intent.known)
    members = [row for row, name in enumerate(names_of_rows(first)) if name in (merged.name, into.name)]
    base, corpus = edited(first, Merge([merged.id], into.id)), Corpus.of(ROWS)
    seeds = seeds_of(corpus, base)

    assert [seeds.intents[seed].id for seed in set(seeds.of_text[corpus.row_texts[members]])] == [into.id] * 2
    assert UNLABELED not in seeds.of_text[corpus.row_texts[members]]
    assert set(np.array(names_of_rows(built(ROWS, base=base)))[members]) == {into.name}
