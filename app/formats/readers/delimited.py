"""CSV and TSV, with any usual delimiter."""

import csv
import re
from collections.abc import Iterator

from app.formats import names
from app.formats.errors import FormatError
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.tables import Line, read_table
from app.formats.text import storable

_DELIMITERS = ",;\t|"
_ANY_DELIMITER = re.compile(f"[{_DELIMITERS}]")
_EXCEL_HINT = re.compile(rf"sep=([{_DELIMITERS}])\s*$", re.MULTILINE)
_FIRST_LINES = 20
_ONE_COLUMN = "\ud800"  # Decoded text never holds it.

csv.field_size_limit(2**31 - 1)  # The limit is global and small; ours is on the whole record.


def recognise(source: Source) -> bool:
    """A header of usual names, or a tab on every line, as in a spreadsheet saved as .txt."""
    lines = [line for line in source.head.splitlines()[:_FIRST_LINES] if line.strip()]
    all_tabbed = len(lines) > 1 and all("\t" in line.lstrip() for line in lines)
    return all_tabbed or _has_one_column(source) or bool(_header_delimiters(source))


def read(source: Source) -> Iterator[Row]:
    delimiter = _delimiter(source)
    return read_table(lambda: _lines(source, delimiter), source, delimited=True)


def _delimiter(source: Source) -> str:
    if given := source.options.delimiter:
        delimiter = "\t" if given.casefold() in ("tab", r"\t") else given
        if len(delimiter) != 1 or delimiter in '"\r\n ':
            raise FormatError("`delimiter` must be `tab`, or one character other than a quote, a space or a line end.")
        return delimiter
    if hint := _EXCEL_HINT.match(source.head):
        return hint[1]
    if _has_one_column(source):
        return _ONE_COLUMN
    # A header of known names rules out the semicolons or bars that texts may be full of.
    is_tabbed = source.report.format == "tsv" and "\t" in source.head
    candidates = _header_delimiters(source) or ("\t" if is_tabbed else _DELIMITERS)
    if len(candidates) == 1:
        return candidates

    from clevercsv import Detector  # Slow to import.

    dialect = Detector().detect(storable(source.head), delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter and dialect.delimiter in candidates else candidates[0]


def _header_delimiters(source: Source) -> str:
    """The delimiters in the first line that has a name for the text and some other usual name."""
    for line in source.head.splitlines()[:_FIRST_LINES]:
        cells = _ANY_DELIMITER.split(line)
        if any(map(names.is_text, cells)) and sum(map(names.is_usual, cells)) > 1:
            return "".join(sorted((found for found in _DELIMITERS if found in line), key=line.count, reverse=True))
    return ""


def _has_one_column(source: Source) -> bool:
    """Under a lone `text`, a comma is part of an utterance."""
    first, second, *_ = [*source.head.lstrip().splitlines()[:2], "", ""]
    return not _ANY_DELIMITER.search(first) and names.is_text(first) and bool(second.strip())


def _lines(source: Source, delimiter: str) -> Iterator[Line]:
    record: list[str] = []
    start, size = 1, 0

    def text_lines() -> Iterator[str]:
        nonlocal size
        for line in source.lines():
            record.append(line if record else line.removeprefix("\N{BYTE ORDER MARK}"))
            size += len(line)
            if size > source.limits.record_bytes:
                raise source.record_too_large(f"line {start}")
            yield record[-1]
        if record:
            raise _unclosed_quote(start)

    # Spreadsheets forgive a stray quote within a line. Across lines, one would swallow rows unnoticed.
    cell = rf' *+(?:"(?:[^"]|"")*+" *+|(?!")[^{re.escape(delimiter)}\r\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:{re.escape(delimiter)}{cell})*+[\r\n]*")
    for cells in csv.reader(text_lines(), delimiter=delimiter, skipinitialspace=True):
        if len(record) > 1 and not well_quoted.fullmatch("".join(record)):
            raise _unclosed_quote(start)
        is_hint = start == 1 and _EXCEL_HINT.match(record[0])
        yield f"line {start}", [] if is_hint else [cell.strip() for cell in cells]
        start, size = start + len(record), 0
        record.clear()


def _unclosed_quote(line: int) -> FormatError:
    return FormatError(
        f"A quote that opens at line {line} is not closed at the end of its cell. Close it, and write a quote within "
        'a quoted cell as "".'
    )
