"""Plain text: one utterance a line."""

from collections.abc import Iterator

from app.formats.errors import FormatError
from app.formats.rows import Row
from app.formats.source import Source


def read(source: Source) -> Iterator[Row]:
    if "\x00" in source.head.strip("\x00").replace("\x00\n", "").replace("\x00\r", ""):
        raise FormatError("The file holds NUL bytes, so it is not plain text. Save it as UTF-8 text or CSV.")
    for number, line in enumerate(source.lines(), 1):
        yield Row(f"line {number}", line, skip="empty row" if line.isspace() else None)
