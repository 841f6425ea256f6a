"""Messages with several requests, or with one among small talk, on a real encoder."""

import csv
from pathlib import Path

import numpy as np
import pytest

from tests.fixtures.client import ok
from tests.fixtures.local import Local
from tests.fixtures.small_talk import SENTENCES, buried

SUPPORT_LOG = Path(__file__).parents[2] / "examples" / "support_log.csv"
TRACK, RETURN, PASSWORD = "has my order been sent out yet", "how do I return this jacket", "I forgot my password"
BOTH = f"{TRACK} and also {RETURN}"
STORED = [BOTH, *(buried(text, seed) for seed in range(3) for text in (TRACK, RETURN, PASSWORD))]


def labeled_rows():
    with SUPPORT_LOG.open(newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file) if row["label"]]


@pytest.fixture(scope="module")
def api(deploy):
    with Local(deploy()) as api:
        yield api


@pytest.fixture(scope="module")
def unedited_model(api):
    return api.discover(api.upload(labeled_rows() + [(text, None) for text in STORED]), encoder="fast", n_intents=11)


def names(api, model, text, **options):
    [result] = api.classify(model, [text], **options)
    assert not result["intent"] or result["intents"][0] == result["intent"]
    return [match["name"] for match in result["intents"]]


def test_one_request_gives_one_match_and_a_stranger_none(api, model):
    assert names(api, model, TRACK) == ["track_order"]
    assert names(api, model, "My order has not arrived. Has it been posted yet?") == ["track_order"]
    assert names(api, model, "what is the capital of Peru") == []


@pytest.mark.parametrize("joiner", ["? ", " and ", ", also ", f"? {' '.join(SENTENCES)} "])
def test_two_requests_give_both(api, model, joiner):
    assert sorted(names(api, model, TRACK + joiner + RETURN, top_k=1)) == ["return_item", "track_order"]


def test_each_text_of_a_batch_keeps_its_own_requests(api, model):
    results = api.classify(model, [PASSWORD, BOTH, "", f"{PASSWORD}. {TRACK}? {RETURN}?"] * 150, top_k=1000)

    assert [len(result["intents"]) for result in results] == [1, 2, 0, 3] * 150


def test_the_threshold_holds_for_every_request(api, model):
    assert names(api, model, BOTH, threshold=1) == []


@pytest.mark.parametrize("spell", [str, lambda text: text.lower().replace(".", "")], ids=["written", "spoken"])
def test_a_request_is_found_among_small_talk(api, model, spell):
    assert [names(api, model, spell(buried(RETURN, seed))) for seed in range(10, 14)] == [["return_item"]] * 4


def test_small_talk_alone_is_none_of_these(api, model):
    assert names(api, model, " ".join(SENTENCES)) == []


def test_the_longest_text_is_answered(api, model):
    assert names(api, model, (f"{TRACK}? " + " ".join(SENTENCES * 300))[:100_000]) == ["track_order"]


def test_stored_messages_are_listed_where_classify_puts_them(api, model):
    members = api.export(model)

    assert [row["intent_name"] for row in members[-9:]] == ["track_order", "return_item", "reset_password"] * 3
    assert api.intent_ids(model, STORED) == [row["intent_id"] for row in members[-len(STORED) :]]


def test_requests_follow_a_merge_and_a_dismissal(api, model):
    ids = [api.intents(model)[name]["id"] for name in ("track_order", "return_item")]
    api.edit(model, "merge", intent_ids=ids, into=ids[0])
    assert names(api, model, BOTH) == ["track_order"]

    api.edit(model, "dismiss", intent_id=ids[0])
    assert names(api, model, f"{PASSWORD}. {RETURN}") == ["reset_password"]


def test_a_moved_message_has_only_the_intent_that_it_was_given(api, model):
    corpus = {"id": ok(api.get(f"/v1/models/{model}"))["corpus_id"]}
    ids = [row["id"] for row in api.rows(corpus) if row["text"] in (BOTH, STORED[-2])]
    api.edit(model, "move", utterance_ids=ids, intent_id=api.intents(model)["reset_password"]["id"])

    assert names(api, model, BOTH) == names(api, model, STORED[-2]) == ["reset_password"]


def test_a_job_learns_intents_from_the_requests_in_long_messages(api):
    rows = labeled_rows()
    model = api.discover(api.upload([(buried(text, n), label) for n, (text, label) in enumerate(rows)]), encoder="fast")
    members = api.export(model)
    answers = api.intent_ids(model, [row["text"] for row in members])

    assert [names(api, model, text) for text in (TRACK, RETURN)] == [["track_order"], ["return_item"]]
    assert np.mean([answer == row["intent_id"] for answer, row in zip(answers, members, strict=True)]) >= 0.99
    assert not {"parrot", "scones", "beard"} & {
        word for each in api.intents(model).values() for word in each["keywords"]
    }
