import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from app.formats.errors import FormatError
from app.formats.limits import Limits
from app.formats.records import Utterance
from tests.formats.files import load, load_json

RECORDS = [{"text": "my card", "label": "card"}, {"text": "007"}]
MOMENT = datetime(2025, 1, 31, 18, tzinfo=UTC)
LEX = {
    "inputTranscript": "my card",
    "sessionId": "c1",
    "requestId": "r1",
    "timestamp": "2025-01-31T18:00:00.000Z",
    "messages": [{"contentType": "PlainText", "content": "One moment"}],
    "sessionState": {"intent": {"name": "Guess"}},
}
RASA_EVENTS = [
    {"event": "action", "name": "action_listen"},
    {"event": "user", "text": '/greet{"name": "Ann"}', "timestamp": 1738346399.5},
    {"event": "user", "text": "my card", "timestamp": 1738346400.0, "parse_data": {"intent": {"name": "guess"}}},
    {"event": "bot", "text": "One moment"},
]
CONVERSATIONS = {
    "chat": [
        {"id": "empty", "title": "New chat", "messages": []},
        {"id": "null", "messages": None},
        {"id": "c0", "messages": [{"role": "system", "content": "Be kind"}]},
        {
            "id": "c1",
            "title": "Card",
            "created_at": 1738346400,
            "messages": [
                {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "my card"}]},
                {"role": "assistant", "tool_calls": [{"id": "t1", "function": {"name": "look_up"}}]},
                {"role": "user", "content": [{"type": "tool_result", "text": "not found"}]},
            ],
        },
    ],
    "sharegpt": [
        {
            "id": "c1",
            "timestamp": "2025-01-31 18:00",
            "conversations": [{"from": "human", "value": "my card"}, {"from": "gpt", "value": "One moment"}],
        }
    ],
    "rasa_tracker": [
        {"sender_id": "c0", "events": []},
        {"sender_id": "c1", "latest_message": {"text": "my card"}, "events": RASA_EVENTS},
    ],
    "rasa_tracker from a broker": [{"sender_id": "c1"} | event for event in RASA_EVENTS],
    "lex": [LEX, {key: value for key, value in LEX.items() if key != "inputTranscript"}],
    "lex in CloudWatch": [{"events": [{"message": "START"}, {"timestamp": 1, "message": json.dumps(LEX)}]}],
    "contact_lens": [
        {
            "CustomerMetadata": {"ContactId": "c1"},
            "Transcript": [
                {"ParticipantId": "p2", "Content": "Hello"},
                {"ParticipantId": "p1", "Type": "EVENT"},
                {"ParticipantId": "p1", "Content": "my card", "AbsoluteTime": "2025-01-31T18:00:00Z"},
            ],
            "Participants": [
                {"ParticipantId": "p1", "ParticipantRole": "CUSTOMER"},
                {"ParticipantId": "p2", "ParticipantRole": "AGENT"},
            ],
        }
    ],
}


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize("shape", CONVERSATIONS)
def test_each_shape_gives_the_customers_words_and_no_prediction(shape, as_array):
    loaded = load_json(CONVERSATIONS[shape]) if as_array else load_json(*CONVERSATIONS[shape])
    (found,) = loaded.utterances
    assert replace(found, external_id=None, id_is_trusted=True) == Utterance("my card", None, None, "c1", MOMENT)
    assert (loaded.report.shape, loaded.report.notes) == (shape.split()[0], [])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps(RECORDS).encode("utf-16"),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"message": "ok", "data": RECORDS}),
        json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]}),
        json.dumps({"text": ["my card", "007"], "label": ["card", None]}),
        json.dumps({"intents": [{"intent": "card", "examples": [{"text": "my card"}]}, {"examples": ["007"]}]}),
        '[{"Text": " my card ", "Intent": ["card"], "entities": [{"text": "card"}]}, {"Text": "007", "Intent": NaN}]',
    ],
)
def test_plain_records_read_the_same_however_they_are_laid_out(content):
    assert load(content, "log.json").pairs == [("my card", "card"), ("007", None)]


def test_numbers_stay_as_written():
    assert load('{"text": 1.10, "label": 0}', "log.json").pairs == [("1.10", "0")]


def test_a_nested_field_is_named_with_a_dot():
    record = {"payload": {"said": "my card"}, "author": {"role": "user"}}
    assert load_json(record, text_column="payload.said").report.columns == {
        "text": "payload.said",
        "speaker": "author.role",
    }


@pytest.mark.parametrize(("field", "options"), [("label", {}), ("tag", {"label_column": "tag"})])
def test_a_label_that_first_appears_late_is_read(field, options):
    loaded = load_json(*[{"text": "hi"}] * 1500, {"text": "my card", field: "card"}, **options)
    assert loaded.pairs[-1] == ("my card", "card")


@pytest.mark.parametrize("wrap", ["{}", '{{"total": 12.5, "data": {}, "next": null}}'])
def test_an_array_larger_than_any_record_is_streamed(wrap):
    texts = [f'é "{number}" \\ 😀' for number in range(6000)]
    content = wrap.format(json.dumps([{"text": text, "weight": 1.5e-7} for text in texts]))
    assert load(content, "log.json", Limits(record_bytes=100)).texts == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "not valid at line 3"),
        ('[{"text": "a"},\n{"text": "b"}', "not valid at line 2"),
        ('{"foo": "bar"}', "'foo'.*`text_column`"),
        ("[]", "no utterances"),
        ('{"messages": [{"role": "assistant", "content": "hi"}]}', "1 × agent or bot turn"),
    ],
)
def test_bad_json_is_refused_with_its_place(content, message):
    with pytest.raises(FormatError, match=message):
        load(content, "log.json")
