"""Exports, as streams of text."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from app.formats.records import Assignment

Examples = tuple[str, Sequence[str]]
"""An intent's name and its texts."""

_FIELDS = [field.name for field in fields(Assignment)]


def assignments_jsonl(rows: Iterable[Assignment]) -> Iterator[str]:
    for row in rows:
        yield json.dumps(dict(zip(_FIELDS, _values(row), strict=True)), ensure_ascii=False) + "\n"


def assignments_csv(rows: Iterable[Assignment]) -> Iterator[str]:
    yield _line(_FIELDS)
    for row in rows:
        yield _line(_values(row))


def rasa_yaml(intents: Iterable[Examples]) -> Iterator[str]:
    yield 'version: "3.1"\nnlu:\n'
    for name, texts in intents:
        yield f"- intent: {json.dumps(name)}\n  examples: |\n"
        for text in texts:
            yield f"    - {' '.join(text.split())}\n"


def dialogflow_csv(intents: Iterable[Examples], language: str = "en") -> Iterator[str]:
    yield _line(["Intent Display Name", "Language", "Phrase"])
    for name, texts in intents:
        for text in texts:
            yield _line([name, language, text])


def _values(row: Assignment) -> list[object]:
    return [*(getattr(row, name) for name in _FIELDS[:-1]), row.timestamp and row.timestamp.isoformat()]


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
