"""Whatever the bytes, reading gives storable utterances or a FormatError."""

import gzip
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from app.formats.errors import FormatError
from app.formats.text import check_text
from tests.formats.files import EXPECTED, FOLDER, load, workbook

SAMPLES = {
    "log.csv": b'chat,role,text,label,date\n1,user,"caf\xc3\xa9,\nplease",a,31/01/2025 10:00\n1,bot,hi,,1738346400\n',
    "log.tsv": "where is my card\tcard\nmy card is late\tcard\n".encode("utf-16"),
    "log.txt": b"hello\nthere\n",
    "log.csv.gz": gzip.compress(b"Intent Display Name,Language,Phrase\na,en,(b)[@c]\n", mtime=0),
    "log.json": b'[{"id": 1, "messages": [{"role": "user", "content": [{"type": "text", "text": "\\u00e9"}]}]}]',
    "nlu.yml": b'nlu:\n- intent: a\n  examples: |\n    - [b](c)\n- intent: d\n  examples:\n  - text: "e\\n"\n',
    **{name: (FOLDER / name).read_bytes() for name in EXPECTED},
    "log.xlsx": workbook(Log=[["text", "label"], ["a", 1]]),
}
SPLICES = st.binary(max_size=3) | st.sampled_from([bytes([byte]) for byte in b"\x00\xff\"',;\t\r\n[]{}\\:-*&!9 "])
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "turns": st.just("first"),
        "header": st.booleans(),
        "encoding": st.sampled_from(["utf-16", "latin-1", "unicode_escape", "idna", "\x00"]),
        "delimiter": st.sampled_from(["tab", "]", "\\", "^", "\x00"]),
        "format": st.sampled_from(
            ["csv", "json", "rasa", "xlsx", "text", "mail", "transcript", "captions", "whatsapp"]
        ),
        "text_column": st.sampled_from(["2", "0", "label", "²", "\x00"]),
    },
)
KEYS = st.sampled_from(
    [
        *("text", "label", "id", "role", "from", "value", "content", "type", "messages", "data", "timestamp"),
        *("events", "event", "sender_id", "inputTranscript", "message", "\x00", "\ud800"),
        *("Transcript", "Participants", "ParticipantId", "Content"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "user", "hi", "\x00", "\udc00"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


def assert_read_or_refused(content, name, **options):
    try:
        loaded = load(content, name, **options)
    except FormatError as error:
        check_text(str(error))
    else:
        assert all(loaded.texts)
        for utterance in loaded.utterances:
            check_text(f"{utterance.text}{utterance.label}{utterance.external_id}{utterance.conversation_id}")
        assert "\\u0000" not in loaded.report.model_dump_json().replace("\\\\", "")


@st.composite
def damaged_files(draw):
    name = draw(st.sampled_from(sorted(SAMPLES)))
    content = SAMPLES[name]
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(SPLICES) + content[start + draw(st.sampled_from([0, 1, 5, 9999])) :]
    return content, name


@settings(max_examples=300)
@given(damaged_files(), st.just({}) | OPTIONS)
def test_a_damaged_file_is_read_or_refused(file, options):
    assert_read_or_refused(*file, **options)


@given(st.binary(), st.sampled_from(sorted(SAMPLES)))
def test_any_bytes_are_read_or_refused(content, name):
    assert_read_or_refused(content, name)


@settings(max_examples=300)
@given(st.lists(VALUES, max_size=3))
def test_any_json_is_read_or_refused(records):
    assert_read_or_refused("\n".join(map(json.dumps, records)), "log.jsonl")
