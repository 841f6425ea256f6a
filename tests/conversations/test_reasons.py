"""Whole chats in, and the reasons for contact out, with the real `fast` encoder."""

import random
from collections import Counter, defaultdict
from itertools import chain

import pytest

from models.evaluation import score
from tests.conversations.chats import EXAMPLES, MESSAGES, REASONS, TURNS, Desk
from tests.fixtures.client import ok, refused
from tests.fixtures.support_questions import QUESTIONS

FILLER = {"hi", "Hi there", "yep", "no that's it", "Thanks Alex", "Isla Eze", "LH-896391"}


def intent_for(desk, reason):
    found = [each["intent_id"] for chat, each in desk.conversations().items() if REASONS[chat]["reason"] == reason]
    return Counter(found).most_common(1)[0][0]


def test_with_no_option_each_chat_gets_its_main_reason(desk):
    model, listed = desk.get(), desk.conversations(limit=100)
    judged = [chat for chat in listed if REASONS[chat]["reason"] not in ("", "other")]

    assert model["unit"] == ok(desk.api.get(f"/v1/jobs/{model['job_id']}"))["unit"] == "conversation"
    assert list(listed) == list(dict.fromkeys(turn["chat_id"] for turn in TURNS if turn["author_type"] == "visitor"))
    assert (
        score([REASONS[chat]["reason"] for chat in judged], [listed[chat]["intent_id"] for chat in judged], ()).acc
        > 0.8
    )
    assert listed["chat-48224"]["text"].startswith("the site keeps saying wrong password")
    assert (listed["chat-48223"]["request_utterance_id"], listed["chat-48223"]["intent_ids"]) == (None, [])


def test_a_chat_with_two_requests_has_two_reasons(desk):
    listed = desk.conversations()
    with_two = {chat for chat, each in listed.items() if len(each["intent_ids"]) > 1}
    truly = {chat for chat, each in REASONS.items() if each["second_reason"]}

    assert len(with_two & truly) > 0.6 * max(len(with_two), len(truly))
    assert all(each["intent_ids"][:1] == [each["intent_id"]] for each in listed.values() if each["intent_id"])


def test_other_turns_are_counted_and_browsable_but_in_nothing_else(desk):
    model, rows = desk.get(), desk.api.export(desk.model)
    aside = {row["id"] for row in rows if not row["is_request"]}

    assert {row["text"] for row in rows if row["id"] in aside} > FILLER
    assert [row["id"] for row in desk.items("set-aside")] == sorted(aside)
    assert not any(row["intent_id"] for row in rows if row["id"] in aside)
    assert (model["n_set_aside"], model["n_unassigned"]) == (len(aside), len(desk.items("unassigned")))
    assert model["n_unassigned"] < 30 < desk.items("set-aside/repeated")[0]["count"]
    for path in ("unassigned", "review", "map"):
        assert not aside & {row["id"] for row in desk.items(path)}
    assert not FILLER & set().union(*desk.api.training_data(desk.model, min_confidence=0).values())
    assert desk.get("/trends", unit="utterance", start="2026-01-01")["period"]["count"] == len(rows) - len(aside)


def test_sizes_and_trends_count_conversations(desk):
    listed, intents = desk.conversations(), desk.items("intents")
    counts = Counter(intent_id for each in listed.values() for intent_id in each["intent_ids"])
    trends = desk.get("/trends", start="2026-01-01")

    assert {each["id"]: each["n_conversations"] for each in intents} == counts
    assert [each["n_conversations"] for each in intents] == sorted(counts.values(), reverse=True)
    assert {each["intent_id"]: each["count"] for each in trends["items"] if each["intent_id"]} == counts
    assert trends["period"]["count"] == sum(bool(each["request_utterance_id"]) for each in listed.values())
    assert desk.get()["n_conversations"] == len(REASONS)


def test_only_the_planted_riser_is_more_than_chance(desk):
    items = desk.get("/trends")["items"]

    assert [each["intent_id"] for each in items if each["is_rising"]] == [intent_for(desk, "string_lights_fault")]
    assert sum(each["change"] > 0 for each in items) > 1


def test_conversations_can_be_searched_and_narrowed_to_a_reason(desk):
    login, listed = intent_for(desk, "login"), desk.conversations()
    row = listed["chat-48224"]["request_utterance_id"]
    said = [message["content"] for message in MESSAGES["chat-48224"] if message["role"] == "user"]

    assert list(desk.conversations(intent_id=login, limit=4)) == [
        chat for chat, each in listed.items() if login in each["intent_ids"]
    ]
    assert "chat-48224" in desk.conversations(q="WENDY.MARSH@", intent_id=login)
    assert desk.conversations(q="no such words") == {}
    assert [each["text"] for each in desk.items("utterances", conversation_of=row)] == said
    refused(desk.api.get(f"/v1/models/{desk.model}/conversations?intent_id=int_0"), 404)


def test_a_live_chat_gets_the_reasons_of_the_stored_one(desk):
    assert len(desk.disagreements()) <= 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either texts or conversations"),
        ({"texts": ["a"], "conversations": [[{"role": "user", "content": "a"}]]}, "either texts or conversations"),
        ({"conversations": [[]]}, "at least 1"),
        ({"conversations": [[{"role": "visitor", "content": "a"}]]}, "role"),
        ({"conversations": [[{"role": "user", "content": "a"}] * 501]}, "at most 500"),
        ({"conversations": [[{"role": "user", "content": "a" * 40_001}]]}, "40,000 characters"),
    ],
)
def test_a_malformed_conversation_is_refused(desk, body, cause):
    assert cause in refused(desk.api.post(f"/v1/models/{desk.model}/classify", json=body), 422)


def test_a_chat_in_which_the_customer_asks_nothing_has_no_reason(desk):
    greeting, answer = {"role": "assistant", "content": "Hello!"}, {"role": "user", "content": "hi"}
    results = desk.classify([[greeting], [greeting, answer], [{"role": "system", "content": "Be kind."}]])

    assert [(result["intent"], result["intents"]) for result in results] == [(None, [])] * 3


def test_a_text_alone_gets_a_reason_only_if_it_is_a_request(desk):
    asked = ["where is my parcel?", "I cannot sign in to my account"]

    assert desk.api.intent_ids(desk.model, asked) == [intent_for(desk, "track_order"), intent_for(desk, "login")]
    assert [text for text in FILLER if desk.api.intent_ids(desk.model, [text]) != [None]] == []


def test_a_request_is_found_in_a_rambling_turn(desk):
    talk = (
        "My aunt came to stay and brought her parrot, which sings all night. We took her to the coast on Sunday. "
        "{} The blossom is early this year. My brother has taken up the cello, and the neighbours are not pleased."
    )
    turns = ["hi", talk.format("I cannot log in to my account."), "Isla Eze", "thanks"]
    [result] = desk.classify([[{"role": "user", "content": text} for text in turns]])

    assert [match["id"] for match in result["intents"]] == [intent_for(desk, "login")]


def test_labels_and_moves_overrule_what_was_set_aside_and_erasure_reaches_the_counts(service):
    desk = Desk(service)
    yes = [row["id"] for row in desk.items("set-aside", q="yep") if row["text"] == "yep"]
    [name] = desk.items("set-aside", q="Isla Eze")[:1]
    login = intent_for(desk, "login")
    service.label(desk.corpus, {yes[0]: "affirm"})
    service.edit(desk.model, "move", utterance_ids=[name["id"]], intent_id=login)
    assert login in desk.conversations()["chat-48219"]["intent_ids"]
    assert len(desk.disagreements()) <= 1

    desk.model = desk.job()
    rows = {row["id"]: row for row in service.export(desk.model)}
    assert {(rows[each]["intent_name"], rows[each]["is_request"]) for each in yes} == {("affirm", True)}
    assert (rows[name["id"]]["intent_id"], rows[name["id"]]["is_request"]) == (login, True)
    assert service.classify(desk.model, ["yep"])[0]["intent"]["name"] == "affirm"
    assert desk.conversations()["chat-48219"]["text"] == "The same amount left my account again this morning"
    assert len(desk.disagreements()) <= 1

    before = desk.get(f"/intents/{login}")["n_conversations"]
    service.erase(desk.corpus, conversation_ids=["chat-48224"])
    assert desk.get(f"/intents/{login}")["n_conversations"] == before - 1
    assert desk.get()["n_conversations"] == len(desk.conversations()) == len(REASONS) - 1


def test_the_order_of_the_chats_changes_nothing(desk):
    by_chat = defaultdict(list)
    for turn in TURNS:
        by_chat[turn["chat_id"]].append(turn)
    shuffled = Desk(
        desk.api, [turn for chat in random.Random(0).sample(list(by_chat), len(by_chat)) for turn in by_chat[chat]]
    )

    def result(each):
        return Counter((row["conversation_id"], row["text"], row["intent_name"]) for row in each.api.export(each.model))

    assert result(shuffled) == result(desk)


def test_by_utterance_every_turn_is_taken_alone(service):
    desk = Desk(service, TURNS[:600], unit="utterance")
    by_text = defaultdict(set)
    for row in service.export(desk.model):
        by_text[row["text"]].add((row["intent_id"], row["confidence"]))

    assert desk.get()["unit"] == "utterance"
    assert {len(verdicts) for verdicts in by_text.values()} == {1}
    assert len(desk.disagreements()) <= 1


def test_sessions_of_unrelated_questions_lose_none_of_them(service):
    questions = random.Random(0).sample(sorted(chain(*QUESTIONS.values())), 60)
    turns = [(f"session {number // 3}", text) for number, text in enumerate(questions)]
    model = service.discover(service.upload(turns, ("conversation_id", "text")), encoder="fast")
    info = ok(service.get(f"/v1/models/{model}"))

    assert (info["unit"], info["n_set_aside"], info["n_conversations"]) == ("utterance", 0, 20)


def test_frequent_filler_among_single_utterances_joins_no_intent(service):
    with (EXAMPLES / "support_log.csv").open("rb") as file:
        corpus = ok(service.post("/v1/corpora", files={"file": file}), 201)
    service.add(corpus, [("ok thanks", None)] * 120)
    model = service.discover(corpus, encoder="fast")
    info = ok(service.get(f"/v1/models/{model}"))

    assert {(row["intent_id"], row["is_request"]) for row in service.export(model)[-120:]} == {(None, False)}
    assert info["unit"] == "utterance"
    assert 120 <= info["n_set_aside"] < 140
    assert service.intent_ids(model, ["ok thanks"]) == [None]


@pytest.mark.parametrize("said", [["hi", "thanks"], ["refund money back", "ok"]])
def test_a_few_chats_that_are_all_alike_give_a_model(service, said):
    turns = [(f"c{number}", text) for number in range(3) for text in said]
    model = service.discover(service.upload(turns, ("conversation_id", "text")), encoder="fast")

    assert len(service.items(f"/v1/models/{model}/conversations")) == 3


def test_a_method_that_tunes_the_encoder_sets_turns_aside_too(desk):
    tuned = Desk(desk.api, method="cocoid", params={"epochs": 1})

    assert {row["text"] for row in tuned.items("set-aside")} > FILLER
    assert len(tuned.disagreements()) <= 1
