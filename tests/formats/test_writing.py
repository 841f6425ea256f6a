import csv
import io
import json
import re
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from app.formats.text import trimmed
from app.formats.writing import assignments_csv, assignments_jsonl, dialogflow_csv, rasa_yaml
from models.text.names import label_key
from tests.formats.files import load

AWKWARD = [
    *"\n\r\t\x01\x1b\x7f\x85\u2028\u2060\ufeff\uffff\"'\\,;|#-=@:[](){} é😀",
    "[a](b)",
    "(a)[@b, c]",
    "no",
    "text",
]
PIECES = st.sampled_from(AWKWARD) | st.characters(exclude_categories=["Cs"], exclude_characters="\x00")
TEXTS = st.lists(PIECES, min_size=1, max_size=12).map("".join).map(trimmed).filter(bool)
INTENTS = st.lists(
    st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)),
    min_size=1,
    max_size=3,
    unique_by=lambda intent: label_key(intent[0].lstrip("'")),
)
ROW = {
    "id": 1,
    "text": "my card",
    "label": None,
    "intent_id": "i1",
    "intent_name": "card",
    "nearest_intent_id": "i1",
    "confidence": 0.5,
    "external_id": "007",
    "conversation_id": "c1",
    "timestamp": datetime(2025, 1, 31, tzinfo=UTC),
    "is_request": True,
}


def pairs(intents):
    return [(text, name) for name, texts in intents for text in texts]


def assignments(intents):
    return [dict.fromkeys(ROW) | {"text": text, "label": label} for text, label in pairs(intents)]


@settings(max_examples=100)
@given(INTENTS)
def test_any_text_and_label_survive_jsonl_and_rasa(intents):
    assert load("".join(assignments_jsonl(assignments(intents))), "out.jsonl").pairs == pairs(intents)
    assert load("".join(rasa_yaml(intents)), "out.yml").pairs == pairs(intents)


@settings(max_examples=100)
@given(INTENTS)
def test_any_text_and_label_survive_csv_but_for_the_formula_guard(intents):
    expected = [tuple(f"'{cell}" if cell[0] in "=+-@＝＋－＠" else cell for cell in pair) for pair in pairs(intents)]
    assert load("".join(assignments_csv(assignments(intents)))).pairs == expected
    assert load("".join(dialogflow_csv(intents))).pairs == expected


@settings(max_examples=100)
@given(INTENTS)
def test_rasa_would_find_every_example_and_no_entity(intents):
    document = yaml.safe_load("".join(rasa_yaml(intents)))
    assert document["version"] == "3.1"
    for item, (name, texts) in zip(document["nlu"], intents, strict=True):
        assert item["intent"] == name
        if isinstance(item["examples"], str):
            assert all(line.startswith("- ") for line in item["examples"].splitlines())
            examples = [line[2:] for line in item["examples"].splitlines()]
        else:
            examples = [example["text"] for example in item["examples"]]
        assert [example.replace("\u2060", "") for example in examples] == [text.replace("\u2060", "") for text in texts]
        assert not any(re.search(r"\][({\[]", example) for example in examples)


def test_ordinary_examples_make_rasas_usual_block():
    written = "".join(rasa_yaml([("card", ["my card", "it's: late"]), ("unused", []), ("no", [r"C:\users"])]))
    assert written == (
        'version: "3.1"\nnlu:\n- intent: card\n  examples: |\n    - my card\n    - it\'s: late\n'
        '- intent: "no"\n  examples:\n  - text: "C:\\\\users"\n'
    )
    assert yaml.safe_load("".join(rasa_yaml([])))["nlu"] == []


def test_dialogflow_names_an_intent_on_its_first_row():
    written = "".join(dialogflow_csv([("card", ["my card", "late, again"])], "de"))
    assert written == 'Intent Display Name,Language,Phrase\r\ncard,de,my card\r\n,,"late, again"\r\n'


def test_an_assignment_has_the_same_fields_in_both_formats():
    given = ROW | {"metadata": {"csat": 4}}
    (line,) = assignments_jsonl([given])
    record = json.loads(line)
    assert (record["label"], record["confidence"], record["timestamp"]) == (None, 0.5, "2025-01-31T00:00:00+00:00")
    (row,) = csv.DictReader(assignments_csv([given], ["csat", "plan"]))
    assert (record.pop("metadata"), row.pop("metadata.csat"), row.pop("metadata.plan")) == ({"csat": 4}, "4", "")
    assert row == {name: "" if value is None else str(value) for name, value in record.items()}


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_no_csv_cell_starts_a_formula(formula):
    names = ("text", "label", "intent_name", "external_id", "conversation_id")
    written = "".join(assignments_csv([ROW | dict.fromkeys(names, formula)]))
    (row,) = csv.DictReader(io.StringIO(written, newline=""))
    assert {row[name] for name in names} == {f"'{formula}"}


def test_dialogflow_gets_no_phrase_over_its_limit():
    written = "".join(dialogflow_csv([("long", ["a" * 769]), ("mixed", ["=" * 768, "b" * 768])]))
    assert written.splitlines()[1:] == ["mixed,en," + "b" * 768]
