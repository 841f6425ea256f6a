"""A file of a vendor that no reader knows is read rightly, or refused with advice that works."""

import json

import pytest

from app.formats.errors import FormatError
from tests.fixtures.client import as_csv
from tests.formats.files import load, load_json

TEXTS = ["my kettle was due on Monday", "can you send it to my office"]
UNREAD = {
    "nodes.said.words": {
        "title": "A late kettle",
        "nodes": {f"n{key}": {"said": {"words": text}} for key, text in enumerate(TEXTS)},
    },
    "samples": {"name": "Track", "description": "Starts the tracking flow.", "samples": TEXTS},
    "history.msg": {"comment": "Quick and friendly", "history": [{"msg": text} for text in TEXTS]},
    "log.line": {"message": "Export finished without errors", "log": [{"line": text} for text in TEXTS]},
    "payload.event.said": [{"subject": "Chat", "payload": {"event": {"said": text}}} for text in TEXTS],
    "details": [{"subject": "Kettle", "details": text} for text in TEXTS],
    "set.lines": {"set": {"lines": TEXTS}},
}


@pytest.mark.parametrize("field", UNREAD)
def test_where_most_of_the_text_would_be_unread_the_refusal_names_its_field(field):
    with pytest.raises(FormatError, match=rf"'{field}'.*`text_column`"):
        load_json(UNREAD[field])
    assert load_json(UNREAD[field], text_column=field).texts == TEXTS


def test_a_named_list_of_examples_takes_its_parents_label():
    assert load_json(UNREAD["samples"], text_column="samples", label_column="name").pairs == [
        (text, "Track") for text in TEXTS
    ]


def test_a_named_list_of_records_is_not_joined():
    with pytest.raises(FormatError, match="columns found are 'text', 'intent'"):
        load_json({"set": {"all": [{"text": text, "intent": "a"} for text in TEXTS]}}, text_column="set.all")


@pytest.mark.parametrize(
    "beside",
    [
        {"answer": TEXTS[0] * 9},
        {"contexts": TEXTS * 9},
        {"remark": TEXTS[0] * 9},
        {"entities": [{"text": TEXTS[0] * 9}]},
    ],
)
def test_longer_text_beside_a_sure_utterance_is_no_reason_to_refuse(beside):
    assert load_json({"question": "where is it", **beside}).texts == ["where is it"]


def test_a_message_outside_the_turns_is_noted():
    ticket = {"first": {"body": TEXTS[0]}, "messages": [{"role": "user", "text": TEXTS[1]}]}
    assert "The text in 'first.body' was not read" in " ".join(load_json(ticket).report.notes)


@pytest.mark.parametrize(("field", "customer", "agent"), [("type", "contact", "user"), ("t", "v", "a")])
def test_speakers_that_could_be_either_side_need_an_option(field, customer, agent):
    turns = [{"sender": {field: who}, "content": text} for who, text in zip((customer, agent), TEXTS, strict=True)]
    with pytest.raises(FormatError, match="Set `customer`"):
        load_json({"id": 1, "messages": turns})
    assert load_json({"id": 1, "messages": turns}, customer=customer).texts == TEXTS[:1]


def test_turns_with_no_speakers_are_noted():
    assert "'dialog' names no speakers" in load_json({"dialog": TEXTS}).report.notes[0]


@pytest.mark.parametrize("rest", [[], [{"text": " now "}]])
def test_pieces_of_a_phrase_are_not_taken_for_phrases(rest):
    with pytest.raises(FormatError, match="one utterance in pieces: 'where is my ', 'kettle'"):
        load_json({"phrases": [{"spans": [{"text": "where is my "}, {"text": "kettle"}, *rest]}]})


LOOKALIKES = {
    "dicts.csv": ("records", as_csv([[{"role": "user", "content": text}] for text in TEXTS], ["text"])),
    "lists.csv": ("lists", as_csv([[TEXTS, "a"]])),
    "bullets.json": ("lists", json.dumps({"intent": "a", "examples": "- one\n- two\n- three"})),
    "pairs.log": ("records", "".join(f'level=info user=7 said="{text}"\n' for text in TEXTS)),
    "prefixed.log": ("records", "".join(f"INFO got {json.dumps({'said': text})}\n" for text in TEXTS)),
    "server.log": ("lines of a log", "".join(f"2026-03-01 09:00:00 INFO {text}\n" for text in TEXTS)),
    "xml.txt": ("parts of records", "<chat>\n" + "".join(f"<said>{text}</said>\n" for text in TEXTS) + "</chat>"),
    "meeting.txt": ("names and times", f"Ann Lee   0:03\n{TEXTS[0]}\nRobin   0:09\nOne moment\n"),
    "names-above.txt": ("a transcript's lines", f"Customer\n{TEXTS[0]}\nAgent\nOne moment\n"),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_texts_that_look_like_structure_are_refused_with_an_example(name):
    look, content = LOOKALIKES[name]
    with pytest.raises(FormatError, match=f"look like {look}, not utterances, such as .* at line"):
        load(content, name)


def test_lines_are_read_whole_where_the_format_is_named():
    assert load("Customer: hi\nAgent: hello\n", "log.txt", format="text").texts == ["Customer: hi", "Agent: hello"]


def test_a_few_pasted_records_and_chats_are_utterances():
    texts = [*TEXTS, "Error: no connection", '{"error": "timeout"}', "User: hi\nBot: hello"]
    assert load(as_csv([[text] for text in texts], ["text"])).texts == texts
