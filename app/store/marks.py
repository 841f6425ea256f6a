"""A row as a few numbers, by which another export of it is recognised."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.formats.ids import plain_id
from app.formats.records import AGENT, Utterance
from models.arrays import Ints, Mask

MARK = np.dtype([("id", "i8"), ("id_is_trusted", "?"), ("text", "i8"), ("conversation", "i8"), ("time", "i8")])
"""Hashes, and the time in microseconds. Each is 0 where the row has no such value."""
Marks = NDArray[np.void]

_DAY_BEFORE_TIME = timedelta(days=1) + (datetime(1970, 1, 1, tzinfo=UTC) - datetime(1, 1, 1, tzinfo=UTC))
_MICROSECONDS = 10**6
_MULTIPLIER = np.int64(0x5851F42D4C957F2D)


def marks_of(corpus_id: str, rows: Sequence[Utterance | Any]) -> Marks:
    marks = np.zeros(len(rows), MARK)
    marks["id"] = hashes(corpus_id, [plain_id(row.external_id) for row in rows])
    marks["id_is_trusted"] = [row.id_is_trusted for row in rows]
    marks["text"] = hashes(corpus_id, [row.text for row in rows])
    marks["conversation"] = hashes(corpus_id, [plain_id(row.conversation_id) for row in rows])
    marks["time"] = microseconds([row.timestamp for row in rows])
    of_agents = is_agents(rows)
    for field in ("text", "id"):
        marks[field][of_agents] = as_agents(marks[field][of_agents])
    return marks


def is_agents(rows: Sequence[Utterance | Any]) -> Mask:
    return np.array([row.role == AGENT for row in rows], dtype=bool)


def as_agents(keys: Ints) -> Ints:
    """An agent's text or id has other hashes than a customer's, so that no turn is taken for the other side's."""
    return -keys


def microseconds(times: Sequence[datetime | None]) -> Ints:
    before_time = _DAY_BEFORE_TIME.total_seconds()
    seconds = np.array([time.timestamp() if time else -before_time for time in times])
    since_1970: Ints = (seconds * _MICROSECONDS).round().astype(np.int64)
    return since_1970 + int(before_time) * _MICROSECONDS


def hashes(corpus_id: str, values: Sequence[str | None]) -> Ints:
    """They differ between corpora, so that an index of them finds one corpus's rows alone."""
    salt, absent = corpus_id.encode(), bytes(8)
    digests = (blake2b(salt + value.encode(), digest_size=8).digest() if value else absent for value in values)
    return np.frombuffer(b"".join(digests), dtype="<i8")


def combined(*columns: Ints) -> Ints:
    """One key for several hashes."""
    key = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        key = key * _MULTIPLIER + column
    return key


def has_context(marks: Marks) -> Mask:
    placed: Mask = (marks["conversation"] != 0) | (marks["time"] != 0)
    return placed


def has_time_of_day(marks: Marks) -> Mask:
    timed: Mask = marks["time"] % (24 * 3600 * _MICROSECONDS) != 0
    return timed


def minutes(marks: Marks) -> Ints:
    """Each time without its seconds."""
    whole: Ints = marks["time"] - marks["time"] % (60 * _MICROSECONDS)
    return whole


def has_id(marks: Marks) -> Mask:
    identified: Mask = marks["id"] != 0
    return identified


def has_trusted_id(marks: Marks) -> Mask:
    trusted: Mask = marks["id_is_trusted"]
    return trusted & has_id(marks)


def content_keys(marks: Marks) -> Ints:
    """Of conversation, time and text; 0 for a row that has only its text, which is no evidence."""
    return combined(marks["conversation"], marks["time"], marks["text"]) * has_context(marks)


def lookup_keys(marks: Marks) -> list[tuple[int | None, int | None]]:
    """Each row's `id_key` and `content_key`."""
    keys = zip(marks["id"].tolist(), content_keys(marks).tolist(), strict=True)
    return [(id_key or None, content_key or None) for id_key, content_key in keys]
