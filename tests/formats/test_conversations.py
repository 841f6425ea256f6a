import pytest

from app.formats.errors import FormatError
from models.text.bare_greetings import is_greeting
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
        ("author.isBot", "false", "true"),
        ("role", "user", "Tom"),
        ("User Type", "End-user", "Agent"),
        ("Type", "End-user", "Agent"),
        ("name", "Visitor 12", "Team Lead"),
    ],
)
def test_only_the_customers_turns_are_utterances(speakers):
    loaded = load(dialogue(*speakers))
    assert [(turn.conversation_id, turn.text) for turn in loaded.utterances] == [("1", "my card"), ("2", "my refund")]
    assert (loaded.replies, loaded.report.skipped) == (["one moment"], {})


@pytest.mark.parametrize("column", ["label", "Closed by"])
def test_roles_under_some_names_are_not_the_speakers(column):
    assert len(load(f"text,{column}\na,customer\nb,agent\n").texts) == 2


@pytest.mark.parametrize("name", ["Ai", "Ai Tanaka", "AI TANAKA"])
def test_a_customer_named_ai_is_no_bot(name):
    assert load(dialogue("author", name, "Tom"), agent="tom").texts == ["my card", "my refund"]
    assert load(dialogue("author", "User", "AI")).replies == ["one moment"]


def test_an_agents_turn_outside_a_conversation_is_skipped():
    loaded = load("chat_id,role,text\n,agent,hello\nN/A,agent,hello\n,user,my card\n")
    assert (loaded.replies, loaded.report.skipped) == ([], {"agent or bot turn": 2})


def test_prompts_and_tool_output_are_no_turns():
    roles = ("system", "user", "tool", "function_call", "assistant")
    loaded = load_json({"messages": [{"role": role, "content": role} for role in roles]})
    assert (loaded.replies, loaded.report.skipped) == (["assistant"], {"system prompt or tool output": 3})


def test_a_system_is_the_agent_where_it_is_the_only_other_speaker():
    assert load(dialogue("speaker", "USER", "SYSTEM")).replies == ["one moment"]
    assert load(dialogue("role", "user", "system")).replies == []


def test_a_lex_record_gives_the_bots_answer_too():
    record = {"sessionId": "s", "inputTranscript": "my card", "messages": [{"content": "Which one?"}]}
    assert [(row.role, row.text) for row in load_json(record).rows] == [
        ("customer", "my card"),
        ("agent", "Which one?"),
    ]


def test_no_fault_of_an_agents_turn_refuses_a_file_and_its_label_is_not_read():
    content = f"chat_id,role,sent,label,text\n1,user,2025-01-01,,hi\n1,bot,soon,greet,hello\n1,bot,,,{'x' * 100_001}\n"
    loaded = load(content, time_column="sent")
    assert [(row.text, row.label) for row in loaded.rows] == [("hi", None), ("hello", None)]
    assert loaded.report.skipped == {"agent's turn over a limit": 1}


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


def opening_after(text):
    turns = [("assistant", "How can I help?"), ("user", text), ("user", "my card")]
    return load_json({"messages": [{"role": role, "content": said} for role, said in turns]}, turns="first").texts


@pytest.mark.parametrize(
    "text",
    [
        *("Hi Alex", "hello, Mary Jane!", "hi priya", "Hi Alex, good morning", "hey mr jones", "Hallo Jürgen"),
        *("Hi, this is Ann", "hello my name is ann", "Very good morning", "a very good evening to you", "gud mrng mam"),
        *("/start", "/start@shop_bot ref42", "/restart", "GET_STARTED", "Hi, hope you're well"),
    ],
)
def test_the_opening_comes_after_a_greeting_by_name_or_a_start_button(text):
    assert opening_after(text) == ["my card"]


@pytest.mark.parametrize(
    "text",
    [
        *("Hi refund please", "hello cancel", "Hello Cancel Order", "hi seat assignment", "你好，我的Iphone坏了"),
        *("Hi Alex, refund", "hi I am stuck", "Hi Book A Flight", "very good", "/refund", "/startup fails", "Alex"),
    ],
)
def test_a_request_as_short_as_a_greeting_is_the_opening(text):
    assert opening_after(text) == [text]
