"""Plain text: one utterance a line."""

from collections.abc import Iterator

from app.formats.rows import Row
from app.formats.source import Source


def read(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines(), 1):
        yield Row(record=f"line {number}", text=line, skip="empty row" if line.isspace() else None)
