"""Exports, as streams of text."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from app.formats.markup import DIALOGFLOW, RASA
from app.formats.records import PUBLIC_FIELDS

Examples = tuple[str, Sequence[str]]
"""An intent's name and its texts."""
Assignment = Mapping[str, Any]
"""An utterance's fields by name, with the intent that a model gave it. A null intent means "none of these"."""

_LEADING = ("id", "text", "label", "intent_id", "intent_name", "nearest_intent_id", "confidence")
_FIELDS = list(dict.fromkeys([*_LEADING, *PUBLIC_FIELDS, "is_request"]))
_DIALOGFLOW_PHRASE_LENGTH = 768
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# JSON allows these in a string, but many readers of JSON Lines would end the line there.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_PLAIN_NAME = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[A-Za-z][A-Za-z0-9_./-]*")


def assignments_jsonl(rows: Iterable[Assignment]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        line = encode(_values(row) | {"metadata": row.get("metadata") or {}})
        yield _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", line) + "\n"


def assignments_csv(rows: Iterable[Assignment], metadata_fields: Sequence[str] = ()) -> Iterator[str]:
    yield _csv_line([*_FIELDS, *(f"metadata.{field}" for field in metadata_fields)])
    for row in rows:
        yield _csv_line([*_values(row).values(), *map((row.get("metadata") or {}).get, metadata_fields)])


def dialogflow_csv(intents: Iterable[Examples], language: str = "en") -> Iterator[str]:
    """An intent's name and language stand on its first row only, as in Dialogflow CX's own export."""
    yield _csv_line(["Intent Display Name", "Language", "Phrase"])
    for name, texts in intents:
        phrases = (phrase for phrase in map(DIALOGFLOW.escaped, texts) if _fits_dialogflow(phrase))
        for position, phrase in enumerate(phrases):
            yield _csv_line([*(("", "") if position else (name, language)), phrase])


def _fits_dialogflow(phrase: str) -> bool:
    return len(phrase) + bool(_FORMULA.match(phrase)) <= _DIALOGFLOW_PHRASE_LENGTH


def rasa_yaml(intents: Iterable[Examples]) -> Iterator[str]:
    """Examples make the usual block, or where a block cannot hold one of them, a list of quoted texts."""
    yield 'version: "3.1"\n'
    opening = "nlu:\n"
    for name, texts in intents:
        if not texts:
            continue
        yield f"{opening}- intent: {name if _PLAIN_NAME.fullmatch(name) else _yaml_string(name)}\n"
        opening = ""
        examples = [RASA.escaped(text) for text in texts]
        # Rasa decodes \u escapes before it parses, and fails on a bare C:\users.
        if all(example.replace("\N{WORD JOINER}", "").isprintable() and "\\" not in example for example in examples):
            yield "  examples: |\n" + "".join(f"    - {example}\n" for example in examples)
        else:
            yield "  examples:\n" + "".join(f"  - text: {_yaml_string(example)}\n" for example in examples)
    if opening:
        yield "nlu: []\n"


def _values(row: Assignment) -> dict[str, object]:
    return {name: row[name] for name in _FIELDS} | {"timestamp": row["timestamp"] and row["timestamp"].isoformat()}


def _yaml_string(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).removesuffix("\n")


class _Echo:
    def write(self, line: str) -> str:
        return line


def _csv_line(cells: Iterable[object]) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    guarded = (f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)
    line: str = csv.writer(_Echo()).writerow(guarded)
    return line
