"""Erased stays erased, through later exports and later models."""

import pytest

from tests.fixtures.client import ok, refused
from tests.fixtures.deployments import traces
from tests.fixtures.topics import rows, sentences

CHAT = [("c1", "2026-01-05T09:00:00Z", "my secret"), ("c2", "2026-01-05T09:01:00Z", "hello")]
LATER = ("c3", "2026-01-06T09:00:00Z", "good day")


def texts(api, corpus):
    return [row["text"] for row in api.rows(corpus)]


@pytest.mark.parametrize(
    "header",
    [
        ("conversation_id", "timestamp", "text"),
        ("external_id", "timestamp", "text"),
        ("external_id", "other", "text"),
        ("other", "timestamp", "text"),
        ("other", "another", "text"),
    ],
    ids=" ".join,
)
def test_no_later_export_brings_an_erased_row_back(local, header):
    corpus = local.upload(CHAT, header)
    local.erase(corpus, utterance_ids=[local.rows(corpus)[0]["id"]])

    for export in ([*CHAT, LATER], [LATER, CHAT[0]]):
        assert local.append(corpus, export, header)["report"]["n_erased"] == 1
    ok(local.delete(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}"), 204)
    local.append(corpus, CHAT, header)
    assert set(texts(local, corpus)) == {"hello", "good day"}


def test_an_erased_conversation_stays_out_with_the_turns_that_the_corpus_never_had(local):
    header = ("conversation_id", "timestamp", "text")
    corpus = local.upload(CHAT, header)
    local.erase(corpus, conversation_ids=["c1"])
    local.append(corpus, [*CHAT, ("c1", "2026-01-05T09:02:00Z", "and another secret"), LATER], header)

    assert texts(local, corpus) == ["hello", "good day"]


def test_erasing_one_of_a_days_repeats_keeps_one_out(local):
    header = ("timestamp", "text")
    corpus = local.upload([("2026-01-05", "thanks")] * 5, header)
    local.erase(corpus, utterance_ids=[local.rows(corpus)[0]["id"]])

    assert local.append(corpus, [("2026-01-05", "thanks")] * 6, header)["n_utterances"] == 5


def test_rows_that_share_a_placeholder_for_an_id_are_erased_one_by_one(local):
    header = ("external_id", "text")
    corpus = local.upload([("N/A", "one"), ("1042.0", "two")], header)
    local.append(corpus, [("N/A", "three")], header)
    refusal = local.post(f"/v1/corpora/{corpus['id']}/erase", json={"external_ids": ["N/A"]})

    assert "utterance_ids" in refused(refusal, 422)
    assert local.erase(corpus, utterance_ids=[local.rows(corpus)[0]["id"]], external_ids=["1042"]) == 2
    assert texts(local, corpus) == ["three"]


@pytest.mark.parametrize("way", ["erase", "delete the import", "redact"])
def test_a_word_that_only_removed_rows_taught_leaves_every_model_and_the_history(local, way):
    header, secret = ("external_id", "text", "label"), f"zebedee{way[0]}"
    private = [(f"p{number}", f"{secret} {text} {secret}", "") for number, text in enumerate(sentences("repair", 30))]
    corpus = local.upload([(number, *row) for number, row in enumerate(rows())], header)
    added = local.append(corpus, private, header)
    first = local.discover(corpus, n_intents=5)
    [intent] = [each for each in local.intents(first).values() if secret in each["keywords"]]
    assert secret in intent["name"]
    local.edit(first, "accept", intent_id=intent["id"])
    second = local.discover(corpus, n_intents=5)

    if way == "erase":
        local.erase(corpus, external_ids=[id_ for id_, *_ in private])
    elif way == "redact":
        local.append(corpus, [(id_, text.replace(secret, "X"), "") for id_, text, _ in private], header)
    else:
        ok(local.delete(f"/v1/corpora/{corpus['id']}/imports/{added['import_id']}"), 204)
    local.service.catalog.refresh()

    assert traces(local.deployment, secret) == []
    for model in (first, second, local.discover(corpus, n_intents=5)):
        assert secret not in str([local.intents(model), local.classify(model, ["fix my brake"])])
        assert intent["id"] in str(local.intents(model))


def test_names_that_people_gave_and_words_that_other_rows_hold_outlast_an_erasure(local):
    corpus = local.upload([*rows(), ("refund money back Quillon", None)])
    model = local.discover(corpus, n_intents=4)
    local.edit(model, "rename", intent_id=local.intents(model)["refund"]["id"], name="ask_quillon")
    names = set(local.intents(model))
    local.erase(corpus, utterance_ids=[row["id"] for row in local.rows(corpus)[::20]])

    assert set(local.intents(model)) == names
