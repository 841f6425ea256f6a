"""Conversations are kept whole and in order, and agents' turns are context, never utterances."""

import json
from itertools import groupby
from operator import itemgetter

import pytest

from app.store import conversations
from tests.fixtures.client import as_csv, ok, refused
from tests.fixtures.deployments import traces
from tests.fixtures.topics import rows

UNTIMED, TIMED = ("conversation_id", "role", "text"), ("conversation_id", "role", "text", "timestamp")


def chat(name, *texts, start=None, day=5):
    """An agent's texts begin with ">". With `start`, the turns are a minute apart."""
    turns = [(name, "agent" if text[0] == ">" else "customer", text.lstrip(">")) for text in texts]
    if start is None:
        return turns
    return [(*turn, f"2026-01-{day:02}T10:{start + number:02}:00Z") for number, turn in enumerate(turns)]


def nameless(*chats):
    records = ({"messages": [dict(zip(TIMED[1:], turn[1:], strict=False)) for turn in each]} for each in chats)
    return {"file": ("chats.jsonl", "\n".join(map(json.dumps, records)))}


def path(corpus):
    return f"/v1/corpora/{corpus['id']}"


def post(api, corpus, turns):
    return api.post(
        f"{path(corpus)}/utterances", json={"utterances": [dict(zip(TIMED, turn, strict=False)) for turn in turns]}
    )


def said(api, corpus, **which):
    return [
        ">" * (turn["role"] == "agent") + turn["text"] for turn in api.items(f"{path(corpus)}/turns", limit=3, **which)
    ]


def chats(api, corpus):
    """Every conversation, after checking that the counts, the route and a job's input agree."""
    info = ok(api.get(path(corpus)))
    found = {}
    texts = {row["id"]: row["text"] for row in api.rows(corpus)}
    for _, own in groupby(conversations.turns_at(api.service.store, corpus["id"], info["revision"]), itemgetter(0)):
        turns = {turn_id: texts[turn_id] if reply is None else f">{reply}" for _, turn_id, reply in own}
        if spoken := turns.keys() & texts.keys():
            found[min(spoken)] = said(api, corpus, utterance_id=min(spoken))
            assert found[min(spoken)] == list(turns.values())
    assert info["n_conversations"] == len(found)
    assert (
        info["n_utterances"] == len(api.rows(corpus)) == sum(text[0] != ">" for each in found.values() for text in each)
    )
    return [found[first] for first in sorted(found)]


CARD, REFUND = ["hi", ">hello", "my card", ">ok", "ok", ">bye"], ["hi", ">hello", "my refund", ">sent"]
PARCEL, LOGIN = ["hi", ">hello", "my parcel", ">late"], ["hi", ">hello", "my login", ">reset"]


def test_agents_turns_are_shown_in_their_conversation_and_counted_nowhere_else(local):
    corpus = local.upload(chat("a/b?c", *CARD) + chat("d", *REFUND), UNTIMED)
    [imported] = local.items(f"{path(corpus)}/imports")
    assert said(local, corpus, conversation_id="a/b?c") == CARD
    assert chats(local, corpus) == [CARD, REFUND]
    assert (imported["n_utterances"], imported["n_added"], imported["n_exclusive"]) == (5, 5, 5)
    assert [corpus["report"][name] for name in ("n_rows", "n_utterances", "n_agent_turns")] == [10, 5, 5]

    reply = local.items(f"{path(corpus)}/turns", conversation_id="d")[1]
    refused(local.put(f"{path(corpus)}/labels", json={"labels": [{"utterance_id": reply["id"], "label": "x"}]}), 404)
    assert said(local, corpus, utterance_id=reply["id"]) == REFUND


def test_no_model_or_preview_holds_an_agents_turn(local):
    turns = [turn for number, (text, _) in enumerate(rows()) for turn in chat(f"c{number}", text, ">Fenwick here")]
    corpus = local.upload(turns, UNTIMED)
    assert [row["text"] for row in local.export(local.discover(corpus))] == [text for text, _ in rows()]
    assert "Fenwick" not in str(local.append(corpus, turns, UNTIMED, dry_run="true"))


def test_a_row_outside_any_conversation_stands_alone(local):
    corpus = local.upload([("N/A", "user", "one"), ("a", "user", "two"), ("N/A", "user", "three")], UNTIMED)
    ids = [row["id"] for row in local.rows(corpus)]
    assert [turn[1] for turn in conversations.turns_at(local.service.store, corpus["id"], corpus["revision"])] == [
        ids[1]
    ]
    assert (said(local, corpus, utterance_id=ids[2]), corpus["n_conversations"]) == (["three"], 1)
    assert "no conversation 'b'" in refused(local.get(f"{path(corpus)}/turns?conversation_id=b"), 404)
    assert "either" in refused(local.get(f"{path(corpus)}/turns"), 422)
    refused(local.get(f"{path(local.upload([('x', None)]))}/turns?utterance_id={ids[1]}"), 404)


def test_posted_turns_continue_their_conversations(local):
    corpus = local.upload(chat(1, "my card") + chat(2, "my refund"), UNTIMED)
    ok(post(local, corpus, [(1, "assistant", "which?"), (2, "agent", "sent")]))
    report = ok(post(local, corpus, [(1, "user", "the blue one"), (None, "agent", "to nobody")]))["report"]
    assert chats(local, corpus) == [["my card", ">which?", "the blue one"], ["my refund", ">sent"]]
    assert report["skipped"] == {"agent or bot turn": 1}
    assert "role" in refused(post(local, corpus, [(1, "system", "be kind")]), 422)
    labeled = {"text": "hi", "role": "assistant", "label": "greet"}
    assert "no label" in refused(local.post(f"{path(corpus)}/utterances", json={"utterances": [labeled]}), 422)


def test_a_file_in_any_order_of_time_gives_turns_in_order(local):
    turns = chat("a", *CARD, start=0) + chat("b", *REFUND, start=1)
    assert chats(local, local.upload(sorted(turns, key=lambda turn: turn[2]), TIMED)) == [CARD, REFUND]
    turns[3], turns[4] = (*turns[3][:3], turns[2][3]), (*turns[4][:3], "")
    assert chats(local, local.upload(turns, TIMED)) == [CARD, REFUND]
    assert chats(local, local.upload(turns[::-1], TIMED)) == [REFUND, CARD]


def customers(texts):
    return [text for text in texts if text[0] != ">"]


APPENDS = {
    "an overlap": (chat("a", *CARD[:4]), chat("a", *CARD[2:]), [CARD]),
    "an overlap with an earlier export": (chat("a", *CARD[2:]), chat("a", *CARD[:4]), [CARD]),
    "a continuation": (chat("a", *CARD[:3]), chat("a", *CARD[3:]), [CARD]),
    "an earlier part": (chat("a", *CARD[3:], start=3), chat("a", *CARD[:3], start=0), [CARD]),
    "a customer's ok after an agent's": (chat("a", *CARD[:4]), chat("a", *CARD[4:]), [CARD]),
    "agents' turns added": (chat("a", *customers(CARD)), chat("a", *CARD), [CARD]),
    "agents' turns left out": (chat("a", *CARD[:4]), chat("a", *customers(CARD)), [CARD[:5]]),
    "two files that count from 1": (
        chat(1, *CARD) + chat(2, *REFUND),
        chat(1, *PARCEL) + chat(2, *LOGIN),
        [CARD, REFUND, PARCEL, LOGIN],
    ),
    "two days that count from chat-001": (
        chat("chat-001", *CARD, start=0) + chat("chat-002", *REFUND, start=9),
        chat("chat-001", *PARCEL, start=9, day=6) + chat("chat-002", *LOGIN, start=20, day=6),
        [CARD, REFUND, PARCEL, LOGIN],
    ),
    "a longer export that counts from 1": (
        chat(1, *CARD) + chat(2, *REFUND[:2]),
        chat(1, *CARD) + chat(2, *REFUND) + chat(3, *LOGIN),
        [CARD, REFUND, LOGIN],
    ),
    "chats that count from 1, cut in two": (
        chat(1, *CARD[:2], start=0) + chat(2, *REFUND[:2], start=0),
        chat(1, *CARD[2:], start=2) + chat(2, *REFUND[2:], start=2),
        [CARD, REFUND],
    ),
    "tickets that go on days later": (
        chat(501, *CARD[:2], start=0) + chat(502, *REFUND[:2], start=0),
        chat(501, *CARD[2:], start=0, day=9) + chat(502, *REFUND[2:], start=0, day=9),
        [CARD, REFUND],
    ),
}


@pytest.mark.parametrize(("first", "second", "expected"), APPENDS.values(), ids=APPENDS)
def test_an_append_gives_whole_conversations_and_deleting_it_the_earlier_ones(local, first, second, expected):
    header = TIMED[: len(first[0])]
    corpus = local.upload(first, header)
    before, rehearsed = chats(local, corpus), local.append(corpus, second, header, dry_run="true")
    both = local.append(corpus, second, header)
    assert chats(local, corpus) == expected
    assert both["report"] == rehearsed["report"]
    assert (
        both["report"]["n_duplicates"] == corpus["n_utterances"] + both["report"]["n_utterances"] - both["n_utterances"]
    )
    assert ("kept apart" in str(both["report"]["notes"])) == (len(expected) == 4)

    ok(local.delete(f"{path(corpus)}/imports/{both['import_id']}"), 204)
    assert chats(local, corpus) == before
    assert local.items(f"{path(corpus)}/imports")[0]["n_exclusive"] == corpus["n_utterances"]


def test_a_longer_export_finds_its_own_among_files_that_count_from_1(local):
    first = chat(1, *CARD) + chat(2, *REFUND)
    corpus = local.upload(first, UNTIMED)
    local.append(corpus, chat(1, *PARCEL) + chat(2, *LOGIN), UNTIMED)
    local.append(corpus, first + chat(2, "thanks"), UNTIMED)
    assert chats(local, corpus) == [CARD, [*REFUND, "thanks"], PARCEL, LOGIN]
    assert said(local, corpus, conversation_id="1") == PARCEL


def test_conversations_with_no_id_are_told_apart_and_joined_only_by_a_timed_turn(local):
    corpus = ok(local.post("/v1/corpora", files=nameless(chat("", *CARD[:4], start=0), chat("", *REFUND))), 201)
    ok(local.post(f"{path(corpus)}/files", files=nameless(chat("", *PARCEL), chat("", *CARD[2:], start=2))))
    assert chats(local, corpus) == [CARD, REFUND, PARCEL]


def test_a_file_that_was_read_without_its_conversations_gets_them_when_it_comes_again(local):
    files = nameless(chat("", *CARD), chat("", *REFUND))
    corpus = ok(local.post("/v1/corpora", files=files, data={"conversation_column": "none"}), 201)
    before = local.rows(corpus)
    assert corpus["n_conversations"] == 0

    completed, again = (ok(local.post(f"{path(corpus)}/files", files=files)) for _ in range(2))
    assert (chats(local, corpus), local.rows(corpus)) == ([CARD, REFUND], before)
    assert again["report"]["duplicate_of"] == completed["import_id"] != corpus["import_id"]


def test_a_replacement_may_rename_conversations(local):
    corpus = local.upload(chat("a", *CARD) + chat("b", *REFUND), UNTIMED)
    files = {"file": ("new.csv", as_csv(chat("c", *REFUND) + chat("a", *PARCEL), UNTIMED))}
    ok(local.put(f"{path(corpus)}/imports/{corpus['import_id']}", files=files))
    assert sorted(chats(local, corpus)) == [PARCEL, REFUND]


@pytest.mark.parametrize("by", ["conversation_ids", "utterance_ids"])
def test_an_erased_conversations_agent_turns_go_and_stay_out(local, by):
    turns = chat("a", "my card", ">Dear Quillon") + chat("b", *REFUND)
    corpus = local.upload(turns, UNTIMED)
    named = {by: ["a" if by == "conversation_ids" else local.rows(corpus)[0]["id"]]}
    assert ok(local.post(f"{path(corpus)}/erase", json=named)) == {"n_erased": 1, "n_agent_turns": 1}

    report = local.append(corpus, turns + chat("a", ">Bye Quillon"), UNTIMED)["report"]
    ok(post(local, corpus, chat("a", ">Dear Quillon")))
    assert (chats(local, corpus), report["n_erased"], traces(local.deployment, "Quillon")) == ([REFUND], 1, [])


def test_an_erasure_spares_a_later_files_conversation_of_the_same_number(local):
    corpus = local.upload(chat(1, *CARD) + chat(2, *REFUND), UNTIMED)
    local.erase(corpus, conversation_ids=["1"])
    local.append(corpus, chat(1, *PARCEL) + chat(2, *LOGIN), UNTIMED)
    assert chats(local, corpus) == [REFUND, PARCEL[2:], LOGIN]


def test_an_agents_turn_is_redacted_and_erased_by_its_id(local):
    header = (*UNTIMED, "external_id")
    corpus = local.upload([("a", "user", "my card", "m1"), ("a", "agent", "Dear Ysolde", "m2")], header)
    local.append(corpus, [("a", "user", "my card", "m1"), ("a", "agent", "Dear NAME", "m2")], header)
    assert (chats(local, corpus), traces(local.deployment, "Ysolde")) == ([["my card", ">Dear NAME"]], [])
    local.erase(corpus, external_ids=["m2"])
    assert chats(local, corpus) == [["my card"]]
