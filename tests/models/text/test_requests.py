import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest

from benchmarks import chats, conversations
from models.text.corpus import keys_of
from models.text.requests.examples import Examples
from models.text.requests.filler import filler_among
from models.text.requests.reader import ConversationReader
from models.text.requests.turns import Turns
from models.text.requests.wordings import wordings_of

LOG = chats.written("en", 80)
CHATS = [chat.customer_turns for chat in LOG]


@pytest.fixture(scope="module")
def examples(fast_encoder):
    return Examples.embedded_by(fast_encoder.embed)


@pytest.fixture(scope="module")
def turns_of(fast_encoder):
    def build(log):
        said = [text for chat in log for text in chat]
        texts = sorted(set(said))
        turn_texts = np.array([texts.index(text) for text in said], dtype=np.int64)
        numbers = np.repeat(np.arange(len(log)), [len(chat) for chat in log])
        return Turns(texts, keys_of(texts), fast_encoder.embed(texts), turn_texts, numbers, [""] * len(said))

    return build


@pytest.fixture(scope="module")
def fit(examples):
    return lambda turns, labeled=(), dismissed=(): ConversationReader.fit(
        turns, examples, np.isin(turns.texts, labeled), np.isin(turns.texts, dismissed)
    )


@pytest.fixture(scope="module")
def turns(turns_of):
    return turns_of(CHATS)


@pytest.fixture(scope="module")
def reader(fit, turns):
    return fit(turns)


def requests_in(reader, turns):
    requests = reader.read(turns)
    return turns.texts_of(requests.turns[requests.is_request])


def test_requests_are_told_from_greetings_answers_and_thanks(reader, turns):
    truth = [bool(intents) for chat in LOG for intents in chat.turn_intents]
    assert np.mean(reader.finder.find(turns).is_request == truth) > 0.98


def test_a_request_is_found_wherever_it_comes_and_the_first_leads(reader, turns_of):
    first, second = "my book is overdue and I want to extend it", "also the printer won't print"
    live = turns_of([["hi", "Anna Weiss", "4471", "yes", "ok", first, "ok", second, "bye"]])
    assert requests_in(reader, live) == [first, second]
    assert reader.read(live).is_lead.tolist() == [True, False]


def test_a_weakly_worded_request_still_comes_first_when_a_clearer_one_follows(reader, turns_of):
    live = turns_of([["hi", "the printer again", "I want to book a room"]])
    first = reader.finder.find(live).scores[1]
    request = replace(reader.finder.request, bias=reader.finder.request.bias - first)  # Its log odds are then 0.
    doubtful = replace(reader, finder=replace(reader.finder, request=request))
    is_request, ranks = doubtful.read(live).of_turns(live)

    assert doubtful.finder.find(live).is_lead.tolist() == [False, False, True]
    assert (is_request.tolist(), ranks.tolist()) == ([False, True, True], [2, 0, 1])


def test_a_conversation_without_a_request_still_has_a_lead(reader, turns_of):
    requests = reader.read(turns_of([["hello", "thanks, bye"]]))
    assert (requests.is_lead.tolist(), requests.is_request.tolist()) == ([True], [False])


def test_a_saved_reader_reads_one_conversation_as_it_read_it_among_the_rest(reader, turns, turns_of, tmp_path):
    reader.save(tmp_path / "reader")
    alone = ConversationReader.load(tmp_path / "reader").read(turns_of(CHATS[5:6]))
    among = reader.read(turns)
    own = turns.conversations[among.turns] == 5
    assert alone.turns.tolist() == turns.places[among.turns[own]].tolist()
    assert alone.shifts == pytest.approx(among.shifts[own], abs=0.02)


def test_reading_needs_neither_scipy_nor_scikit_learn():
    imports = "import sys, models.text.requests.reader, models.text.requests.filler; print(*sys.modules)"
    assert not {"scipy", "sklearn"} & set(subprocess.check_output([sys.executable, "-c", imports], text=True).split())


def test_a_label_makes_a_request_but_not_the_lead_and_teaches_like_texts(fit, turns, turns_of):
    reader = fit(turns, labeled=["yes", "yep", "sure", "hi"])
    live = turns_of([["hi", "I lost my library card", "yes", "yeah", "Yusuf"]])
    assert requests_in(reader, live) == ["hi", "I lost my library card", "yes", "yeah"]
    assert reader.read(live).is_lead.tolist() == [False, True, False, False]


def test_a_dismissed_text_is_no_request(fit, reader, turns):
    text = requests_in(reader, turns)[0]
    assert text not in requests_in(fit(turns, dismissed=[text]), turns)


def test_an_agents_words_tell_what_a_vague_request_is_about(fit, turns, turns_of, fast_encoder):
    replies = {"printer": "Which tray has the paper?", "room": "How many seats do you need?"}
    of_turn = [replies.get(intents[0], "") if intents else "" for chat in LOG for intents in chat.turn_intents]
    reader = fit(replace(turns, replies=of_turn))
    live = replace(turns_of([["I need something sorted out"]] * 2), replies=list(replies.values()))
    topics = fast_encoder.embed(["the printer is broken", "book a room"])
    assert ((live.embeddings + reader.read(live).shifts) @ topics.T).argmax(axis=1).tolist() == [0, 1]


def test_a_request_with_no_context_keeps_its_embedding(reader, turns_of):
    live = turns_of([["I lost my library card"]])
    assert not reader.read(live).shifts.any()


def test_near_copies_teach_once_unless_labeled(fit, turns_of):
    copies = ["I lost my library card", "I lost my library card.", "I have lost my library card"]
    turns = turns_of([[text] for text in [copies[0], *copies, "the printer is jammed"]])

    def taught(reader):
        return {turns.texts[text] for text in wordings_of(turns, reader.read(turns))[0]}

    assert taught(fit(turns)) == {copies[0], "the printer is jammed"}
    assert taught(fit(turns, labeled=copies[2:])) == {copies[0], copies[2], "the printer is jammed"}


@pytest.mark.parametrize("log", [[["hi"]], [["hi", "ok"], ["thanks"]], [[""]]])
def test_a_corpus_without_requests_has_nothing_to_teach(fit, turns_of, log):
    turns = turns_of(log)
    assert len(wordings_of(turns, fit(turns).read(turns))[0]) == 0


@pytest.fixture(scope="module")
def filler_in(fast_encoder):
    def find(rows, labeled=()):
        counts = Counter(rows)
        texts, embeddings = list(counts), fast_encoder.embed(list(counts))
        copies = np.array(list(counts.values()))
        return set(
            compress(texts, filler_among(texts, embeddings, copies, fast_encoder.embed, np.isin(texts, labeled)))
        )

    return find


def test_a_frequent_pleasantry_is_filler_and_a_frequent_request_is_not(filler_in):
    rows = ["ok thanks", "where is my order", "refund"] * 20 + ["Ok, thanks!", "ok thanks, and where is my refund?"]
    assert filler_in(rows) == {"ok thanks", "Ok, thanks!"}


def test_varied_or_labeled_pleasantries_are_no_filler(filler_in):
    assert filler_in(["thanks", "thank you", "many thanks", "thanks a lot", "cheers", "thanks so much"]) == set()
    assert filler_in(["ok thanks"] * 20, labeled=["ok thanks"]) == set()


def test_the_benchmarks_figures_agree_with_a_hand_count():
    log = [chats.Chat("", [], [reason], [[], [reason]]) for reason in "aabb"]
    right = [conversations.Found(intent, [False, True], [None, intent]) for intent in (1, 1, 2)]
    figures = conversations.figures(log, [*right, conversations.Found(3, [True, False], [3, None])])
    assert figures == pytest.approx({"acc": 75, "request_f1": 75, "intents_of_requests": 200 / 3})
