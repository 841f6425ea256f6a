import pytest

from app.formats.errors import FormatError
from models.text.greetings import is_greeting
from tests.formats.files import load, load_json


def dialogue(column, customer, agent):
    return f"chat_id,{column},text\n1,{customer},my card\n1,{agent},one moment\n2,{customer},my refund\n"


@pytest.mark.parametrize(
    "speakers",
    [
        ("Speaker", "CUSTOMER", "AGENT"),
        ("author_type", "End-user", "Customer Support"),
        ("from", "Visitor 12", "Bot"),
        ("direction", "inbound", "outbound"),
        ("inbound", "True", "False"),
        ("is_agent", "0", "1"),
        ("role", "user", "Tom"),
    ],
)
def test_only_the_customers_turns_are_utterances(speakers):
    loaded = load(dialogue(*speakers))
    assert [(turn.conversation_id, turn.text) for turn in loaded.utterances] == [("1", "my card"), ("2", "my refund")]
    assert [row.place for row in loaded.report.skipped_rows] == ["line 3"]


@pytest.mark.parametrize("option", [{"customer": "ann, bob"}, {"agent": "TOM"}])
def test_speakers_with_only_names_need_an_option(option):
    content = dialogue("author", "Ann", "Tom")
    with pytest.raises(FormatError, match=r"found 'Ann', 'Tom'\. Set `customer`"):
        load(content)
    assert load(content, **option).texts == ["my card", "my refund"]


def test_one_guest_does_not_make_agents_of_all_the_named_customers():
    content = "chat_id,from,text\n" + "".join(
        f"{name},{name},help\n{name},Bot,one moment\n" for name in ("Ann", "Bob", "Guest 7", "Eve")
    )
    with pytest.raises(FormatError, match="found 'Ann', 'Bob', 'Eve'"):
        load(content)
    assert load(content, agent="bot").texts == ["help"] * 4
    assert load(content, customer="guest 7").texts == ["help"]


def test_the_senders_of_a_mailbox_are_all_customers():
    senders = ["ann@example.com", "support@example.com", "Bob", "user123", "Eve", "Kim"]
    assert len(load("From,Body\n" + "".join(f"{sender},help\n" for sender in senders)).texts) == 6


def test_the_opening_request_is_the_earliest_turn_that_is_no_greeting():
    loaded = load(
        "ticket_id,role,created_at,body\n"
        "1,user,2025-01-01T10:03,any news?\n"
        "2,user,2025-01-01T10:02,Hello there!\n"
        "1,user,2025-01-01T10:02,where is my card\n"
        "1,agent,2025-01-01T10:01,how can I help\n"
        "1,user,2025-01-01T10:00,Hi\n",
        turns="first",
    )
    assert loaded.texts == ["where is my card"]
    assert loaded.report.skipped == {"not the opening request": 1, "bare greeting": 2, "agent or bot turn": 1}


def test_a_turn_with_a_placeholder_for_its_time_does_not_open_a_conversation():
    content = "chat_id,sent,text\n1,2025-01-01T10:00,my card\n1,0001-01-01T00:00:00,any news?\n"
    assert load(content, turns="first").texts == ["my card"]


def test_conversations_with_no_id_each_keep_their_opening():
    chat = {"messages": [{"role": "user", "content": text} for text in ("hey", "my card", "thanks")]}
    assert load_json(chat, chat, turns="first").texts == ["my card", "my card"]


def test_openings_need_conversations():
    with pytest.raises(FormatError, match="`conversation_column`"):
        load("text\nmy card\n", turns="first")


@pytest.mark.parametrize(
    "text", ["Hi", "hiii!!", "Good morning, team", "hello, anyone there?", "👋", "Buenos días", "Dear Sir or Madam"]
)
def test_a_bare_greeting_is_one(text):
    assert is_greeting(text)


@pytest.mark.parametrize("text", ["Hi, refund please", "history", "support", "morning delivery"])
def test_a_short_request_is_no_greeting(text):
    assert not is_greeting(text)
