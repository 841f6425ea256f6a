"""A file of intents' names, with or without descriptions."""

import csv
import io
import json
from pathlib import PurePath
from typing import Any, BinaryIO

import yaml

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.names import name_key
from app.formats.options import ReaderOptions
from app.formats.readers.rasa import check_structure
from app.formats.report import Report
from app.formats.source import Source

MAX_CHARACTERS = 2**19
NAME_HEADINGS = ("name", "intent", "intentname", "intentdisplayname", "displayname", "label", "intents", "names")
DESCRIPTION_HEADINGS = ("description", "definition", "meaning", "intentdescription")
DELIMITERS = "\t;,"
SHAPES = 'Give a list of names, a list of {"name", "description"}, or a Rasa domain with `intents`.'

Intents = list[dict[str, object]]


def read_taxonomy(file: BinaryIO, filename: str) -> Intents:
    """Each has a `name` and perhaps a `description`, as the file gives them."""
    readers = {".txt": _lines, ".csv": _table, ".tsv": _table, ".json": _json, ".yml": _yaml, ".yaml": _yaml}
    if not (read := readers.get(PurePath(filename).suffix.lower() or ".txt")):
        raise FormatError(f"A file of intents must be one of {', '.join(readers)}.")
    try:
        text = Source(file, ReaderOptions(), Report(), Limits()).text().read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise TooLargeError(f"A file of intents may have {MAX_CHARACTERS:,} characters at most.")
        intents = read(text.removeprefix("\N{BYTE ORDER MARK}"))
    except (UnicodeError, csv.Error, json.JSONDecodeError, RecursionError, yaml.YAMLError) as error:
        raise FormatError(f"The file of intents cannot be read: {error}") from error
    if not intents:
        raise FormatError(f"The file names no intent. {SHAPES}")
    return intents


def _lines(text: str) -> Intents:
    """A name on each line, and after a tab or a colon and a space, its description."""
    lines = (line.replace("\t", ": ", 1).partition(": ") for line in text.splitlines() if line.strip())
    return [{"name": name, "description": description} for name, _, description in lines]


def _table(text: str) -> Intents:
    """Without a header, the names come first and the descriptions second."""
    opening = text.lstrip().partition("\n")[0]
    delimiter = next((character for character in opening if character in DELIMITERS), ",")
    rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True) if any(row)]
    headings = [name_key(cell) for cell in rows[0]] if rows else []
    columns, width = {"name": 0, "description": 1}, 2
    if names := [headings.index(heading) for heading in NAME_HEADINGS if heading in headings]:
        described = [headings.index(heading) for heading in DESCRIPTION_HEADINGS if heading in headings]
        columns, width, rows = dict(zip(columns, [names[0], *described], strict=False)), len(headings), rows[1:]
    if any(any(row[width:]) for row in rows):
        raise FormatError(
            "A row has more cells than the table has columns. Head them `name` and `description`, "
            "and put double quotes round any text that holds the delimiter."
        )
    return [{field: row[column] for field, column in columns.items() if column < len(row)} for row in rows]


def _json(text: str) -> Intents:
    return _document(json.loads(text, parse_int=str))


def _yaml(text: str) -> Intents:
    """Every value is read as text, so that an intent can be called `yes`."""
    check_structure(text, Limits())
    return _document(yaml.load(text, yaml.BaseLoader))


def _document(document: Any) -> Intents:
    items = document.get("intents", document) if isinstance(document, dict) else document
    if isinstance(items, dict) and all(isinstance(value, str) for value in items.values()):
        items = [{name: description} for name, description in items.items()]
    if not isinstance(items, list):
        raise FormatError(f"The file holds no list of intents. {SHAPES}")
    return list(map(_item, items))


def _item(item: Any) -> dict[str, object]:
    if isinstance(item, str):
        return {"name": item}
    if isinstance(item, dict) and isinstance(item.get("name"), str):
        return {"name": item["name"], "description": item.get("description")}
    if isinstance(item, dict) and len(item) == 1:  # A name with its description, or with Rasa's settings for it.
        [(name, value)] = item.items()
        return {"name": name, "description": value.get("description") if isinstance(value, dict) else value}
    raise FormatError(f"An item of the file is no intent. {SHAPES}")
