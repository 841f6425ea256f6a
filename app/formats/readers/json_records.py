"""JSON and JSONL, and logs that put a time before each record, as CloudWatch exports them."""

import re
from collections.abc import Iterator
from typing import Any

from app.formats.nested import read_records
from app.formats.nested.values import decoded
from app.formats.readers.json_stream import records
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import trimmed

_OPENING = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"|\s*\[\s*"[^"\n]*"\s*[,\]]\s*["\n]')
_LOG_LINE = re.compile(r'^(?P<time>\d{4}-\d\d-\d\d[T ][\d:.+Z-]{5,30})[ \t]+(?P<record>\{\s*".*)', re.MULTILINE)


def recognise(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def read(source: Source) -> Iterator[Row]:
    return read_records(lambda: records(source), source)


def recognise_log(source: Source) -> bool:
    return bool(_LOG_LINE.search(source.head))


def read_log(source: Source) -> Iterator[Row]:
    def logged() -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(source.lines(), 1):
            found = _LOG_LINE.match(trimmed(line))
            record = found and decoded(found["record"], source.limits.nesting)
            yield f"line {number}", found and record and {"timestamp": found["time"]} | record

    return read_records(logged, source)
