"""The values of a nested record. Numbers are text here, as they were written."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from app.formats import names
from app.formats.speakers import is_role
from app.formats.text import is_prose

Record = dict[str, Any]

# NaN, which pandas writes for a missing value, is null.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)
OPENS_A_RECORD = re.compile(r'(?:\[\s*)?\{\s*"')

_PART_LISTS = ("content", "parts")
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_MOST_PIECES = 20
_DIGIT = re.compile(r"\d")


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def decoded(text: str, nesting: int) -> Any:
    """The object, or the list of them, that a text holds as JSON. None for any other text."""
    if OPENS_A_RECORD.match(text):
        with suppress(ValueError, RecursionError):
            value = DECODER.decode(text)
            return None if is_deeper(value, nesting) else value
    return None


def is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(is_deeper(child, depth - 1) for child in children)


def as_list(value: Any) -> list[Any] | None:
    """A list, or the records of an object whose keys are their ids."""
    if isinstance(value, dict) and len(value) > 1 and isinstance(next(iter(value.values())), dict):
        is_map = all(isinstance(item, dict) and _DIGIT.search(key) for key, item in value.items())
        return list(value.values()) if is_map else None
    return value if isinstance(value, list) else None


def lists_in(record: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists that are in no other list, named with dots. The parts of a message are its text, not a list."""
    for key, value in record.items():
        if (items := as_list(value)) is not None:
            if not _are_parts(key, items, record):
                yield prefix + key, items
        elif isinstance(value, dict):
            yield from lists_in(value, f"{prefix}{key[:200]}.")


def flatten(record: Record, prefix: str = "") -> dict[str, str]:
    """The fields of a record and of the objects in it, named with dots, as in `author.role`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, str):
            flat[prefix + key] = value.strip()
        elif isinstance(value, list) and value:
            is_tags = not names.is_text(key) and all(isinstance(item, str) and not is_prose(item) for item in value)
            flat[prefix + key] = as_text(value) if is_tags or len(value) == 1 or _are_parts(key, value, record) else ""
        elif not isinstance(value, dict):
            flat[prefix + key] = as_text(value)
        elif not prefix:
            flat |= flatten(value, f"{key[:200]}.")
    return flat


def field_at(record: Record, path: str) -> str | None:
    """The text at a dotted path of any depth."""
    key, dot, rest = path.partition(".")
    if dot and isinstance(record.get(key), dict):
        return field_at(record[key], rest)
    value = record.get(path)
    if isinstance(value, list) and not _are_parts(path, value, record):
        return None
    return None if value is None or isinstance(value, dict) else as_text(value)


def as_text(value: Any) -> str:
    """A scalar as text, or the text parts of a list of content parts."""
    if isinstance(value, list):
        texts = _texts(value)
        return ("" if are_pieces(value) else "\n").join(texts).strip()
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def are_pieces(items: list[Any]) -> bool:
    """Whether they are cut from one sentence, as "where is my " and "kettle" are."""
    if not 1 < len(items) <= _MOST_PIECES:
        return False
    texts = [item.get("text") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(text, str) and text for text in texts) or any(map(has_speaker, objects(items))):
        return False
    joints = [left.endswith(" ") or right[0] in " ,.?!" for left, right in pairwise(map(str, texts))]
    return all(joints) and any(text == text.strip() for text in map(str, texts))  # Not where every text is padded.


def has_speaker(turn: Record) -> bool:
    return any(names.purpose_of(key) == "speaker" for key in turn) or has_role(turn)


def has_role(turn: Record) -> bool:
    """Whether a field names a side, as `"type": "visitor"` and `"author": {"type": "admin"}` do."""
    for key, value in turn.items():
        if isinstance(value, dict) and names.purpose_of(key) == "speaker" and has_role(value):
            return True
        if isinstance(value, str) and is_role(value) and names.may_be_speaker(key):
            return True
    return False


def _are_parts(key: str, items: list[Any], record: Record) -> bool:
    if key not in _PART_LISTS or any("role" in part for part in objects(items)):
        return False
    return len(items) < 2 or bool(objects(items)) or "content_type" in record or has_speaker(record)


def _texts(parts: list[Any]) -> list[str]:
    texts = (part.get("text") if isinstance(part, dict) and part.get("type") in _TEXT_PARTS else part for part in parts)
    return [text for text in texts if isinstance(text, str)]
