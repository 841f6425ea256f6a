"""Layouts that vary from those in `exports/`, and logs that send a conversation again with each request."""

import json

import pytest

from app.formats.errors import FormatError
from tests.fixtures.client import as_csv
from tests.formats.files import load, load_json

ASKED, ANSWER, AGAIN = "where is my kettle", "It left our depot today.", "send it to my office"
USER, BOT, USER_AGAIN = (
    {"role": "user", "content": ASKED},
    {"role": "assistant", "content": ANSWER},
    {"role": "user", "content": AGAIN},
)


def node(parent, role, text):
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}},
    }


def part(kind, author, body):
    return {"type": "conversation_part", "part_type": kind, "body": body, "author": {"type": author, "id": "1"}}


def comment(author, body, *, public=True):
    return {"author_id": author, "body": body, "html_body": f"<p>{body}</p>", "public": public}


def chat_message(name, text):
    return {"type": "chat.msg", "name": name, "msg": text}


CONVERSATIONS = {
    "chatgpt": {
        "conversation_id": "c1",
        "create_time": 1772355600,
        "current_node": "d",
        "mapping": {
            "d": node("c", "user", AGAIN),
            "a": node(None, "user", ASKED),
            "edited": node("c", "user", "send it to my ofice"),
            "c": node("a", "assistant", ANSWER),
        },
    },
    "claude": {
        "uuid": "c1",
        "chat_messages": [
            {"sender": sender, "text": text, "content": [{"type": "text", "text": text}]}
            for sender, text in [("human", ASKED), ("assistant", ANSWER), ("human", AGAIN)]
        ],
    },
    "freshdesk": {
        "id": "c1",
        "description": f"<div>{ASKED}</div>",
        "description_text": ASKED,
        "conversations": [
            {"body_text": ANSWER, "incoming": False},
            {"body_text": "A regular, be kind", "incoming": True, "private": True},
            {"body_text": AGAIN, "incoming": True},
        ],
    },
    "intercom": {
        "type": "conversation.list",
        "conversations": [
            {
                "type": "conversation",
                "id": "c1",
                "created_at": 1772355600,
                "source": {"body": ASKED, "author": {"type": "lead"}},
                "conversation_parts": {
                    "conversation_parts": [
                        part("assignment", "bot", None),
                        part("note", "admin", "A regular, be kind"),
                        part("comment", "admin", ANSWER),
                        part("open", "user", AGAIN),
                    ]
                },
            }
        ],
    },
    "langfuse": {
        "id": "t1",
        "sessionId": "c1",
        "input": AGAIN,
        "observations": [
            {"traceId": "t1", "input": {"messages": [{"role": "system", "content": "Route it"}, USER_AGAIN]}},
            {"traceId": "t1", "input": [USER, BOT, USER_AGAIN]},
        ],
    },
    "zendesk": {
        "id": "c1",
        "description": ASKED,
        "requester_id": 5,
        "comments": [comment(5, ASKED), comment(7, "Be kind", public=False), comment(7, ANSWER), comment(5, AGAIN)],
    },
    "zendesk_chat": {
        "chats": [
            {
                "id": "c1",
                "visitor": {"name": "Ai Tanaka"},
                "agent_names": ["Robin"],
                "history": [
                    chat_message("Visitor 81", ASKED),
                    chat_message("Robin", ANSWER),
                    chat_message("Ai Tanaka", AGAIN),
                ],
            }
        ]
    },
    "chat with roles under any name": {
        "id": "c1",
        "comment": "Quick and friendly, thank you",
        "log": {
            "lines": [
                {"side": side, "msg": text}
                for side, text in [("visitor", ASKED), ("operator", ANSWER), ("visitor", AGAIN)]
            ]
        },
    },
    "chat with named agents": {
        "id": "c1",
        "title": "A late kettle",
        "thread": [
            {"name": name, "msg": text} for name, text in [("Guest 1", ASKED), ("Robin", ANSWER), ("Guest 1", AGAIN)]
        ],
    },
    "chat in a request's body": {
        "session_id": "c1",
        "request": {"model": "m", "messages": [USER, BOT, USER_AGAIN]},
        "response": {"choices": [{"message": {"role": "assistant", "content": "Done, it goes to your office."}}]},
    },
    "chat as a string": {"session_id": "c1", "messages": json.dumps([USER, BOT, USER_AGAIN])},
}


@pytest.mark.parametrize("shape", CONVERSATIONS)
def test_a_conversation_gives_both_its_sides(shape):
    loaded = load_json(CONVERSATIONS[shape])
    assert (loaded.texts, loaded.replies, loaded.report.shape) == ([ASKED, AGAIN], [ANSWER], shape.split()[0])
    assert {row.conversation_id for row in loaded.rows} == {"c1"}


PIECES = [{"text": "where is my "}, {"text": "kettle"}]
TRAINING_DATA = {
    "Dialogflow's API": {"intents": [{"displayName": "track", "trainingPhrases": [{"parts": PIECES}]}]},
    "a Dialogflow intent": {"name": "track", "userSays": [{"data": PIECES}]},
    "Lex V1": {
        "resource": {"description": "A shop's bot", "intents": [{"name": "track", "sampleUtterances": [ASKED]}]}
    },
    "LUIS": {"name": "shop", "intents": [{"name": "track"}], "utterances": [{"text": ASKED, "intent": "track"}]},
    "Watson": {"description": "A shop's bot", "intents": [{"intent": "track", "examples": [{"text": ASKED}]}]},
    "named intents": {"intents": [{"name": "track", "description": "Asks for a parcel", "examples": [ASKED]}]},
}


@pytest.mark.parametrize("name", TRAINING_DATA)
def test_training_data_gives_whole_phrases_with_their_intents(name):
    assert load_json(TRAINING_DATA[name]).pairs == [(ASKED, "track")]


def test_a_file_is_read_by_its_own_fields_where_one_is_named():
    messages = [
        {"type": "message", "ts": "1", "user": user, "text": text} for user, text in [("U1", ASKED), ("U2", ANSWER)]
    ]
    assert load_json(messages).texts == [ASKED, ANSWER]
    assert (
        load_json(messages, agent="U2").texts == load_json(messages, speaker_column="user", agent="U2").texts == [ASKED]
    )


def test_a_vendors_record_that_is_laid_out_otherwise_is_refused():
    with pytest.raises(FormatError, match=r"export of dialogflow, but .*`text_column`"):
        load_json({"isTemplate": False, "data": [{"text": True}]})


LEX = json.dumps({"inputTranscript": ASKED, "sessionId": "c1", "messages": [{"content": ANSWER}]})
TIME = "2026-03-01T09:00:00.000Z"
CLOUDWATCH = {
    "000000": f"{TIME} Permission Check Successful\n{TIME} {LEX}\n",
    "insights.csv": as_csv([(TIME, "Permission Check Successful"), (TIME, LEX)], ("@timestamp", "@message")),
    "insights.json": json.dumps([{"@timestamp": TIME, "@message": json.loads(LEX)}]),
    "events.jsonl": "\n".join(json.dumps({"timestamp": TIME, "message": each}) for each in ("START", LEX)),
}


@pytest.mark.parametrize("name", CLOUDWATCH)
def test_lex_logs_are_read_as_cloudwatch_exports_them(name):
    loaded = load(CLOUDWATCH[name], name)
    assert (loaded.texts, loaded.replies, loaded.times) == ([ASKED], [ANSWER], ["2026-03-01T09:00:00+00:00"])


def test_naming_the_column_of_records_reads_them_too():
    assert load(CLOUDWATCH["insights.csv"], text_column="@message").texts == [ASKED]


def requests(name, *texts, **fields):
    history = []
    for number, text in enumerate(texts):
        history.append({"role": "user", "content": text})
        prompt = {"role": "system", "content": f"It is {number} o'clock"}
        yield {"id": f"{name}{number}", "messages": [prompt, *history], **fields}
        history.append({"role": "assistant", "content": "Go on"})


@pytest.mark.parametrize("order", [list, reversed, lambda log: [*log[::2], *log[1::2]]])
def test_a_turn_that_later_requests_send_again_counts_once(order):
    log = [*requests("a", "hi", ASKED, AGAIN), *requests("b", "hi", ASKED), *requests("c", "hi")]
    loaded = load_json(*order(log))
    assert sorted(loaded.texts) == sorted(["hi"] * 3 + [ASKED] * 2 + [AGAIN])
    assert len({row.conversation_id for row in loaded.rows}) == 3


def test_a_retry_counts_once_within_its_session():
    first, second = requests("a", ASKED, AGAIN, session_id="s")
    assert load_json(first, first, second, second).texts == [ASKED, AGAIN]


def test_whole_conversations_that_start_alike_are_all_kept():
    chats = [list(requests("a", "hi", *texts))[-1] for texts in ([], [ASKED], [AGAIN], ["bye"])]
    assert load_json(*chats).texts.count("hi") == 4
