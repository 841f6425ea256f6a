"""Excel workbooks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from app.formats import names
from app.formats.errors import FormatError, TooLargeError, damage_reported
from app.formats.headers import find_header
from app.formats.limits import Limits
from app.formats.readers.archive import ZIP_MAGIC, open_zip
from app.formats.rows import Row
from app.formats.source import CHUNK, Source
from app.formats.tables import Line, read_table, sample_lines
from app.formats.text import listed, quoted, storable

if TYPE_CHECKING:
    from openpyxl import Workbook

_LEGACY_MAGIC = b"\xd0\xcf\x11\xe0"
_NEVER_READ = re.compile(r"xl/(media/|embeddings/|pivotCache/|model/|calcChain\.xml|comments|vbaProject)")
_BARE_FORMULA = re.compile(rb"f>(?:<(?:\w+:)?v ?(?:/>|></)|</(?:\w+:)?c>)")
_UNCALCULATED = "#FORMULA!"
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def recognise(source: Source) -> bool:
    return source.magic.startswith((ZIP_MAGIC, _LEGACY_MAGIC))


def read(source: Source) -> Iterator[Row]:
    from openpyxl import load_workbook  # Slow to import, and most processes never see a workbook.

    if source.magic.startswith(_LEGACY_MAGIC):
        raise FormatError("This is an old .xls workbook, or one with a password. Save it as plain .xlsx or as CSV.")
    with source.seekable() as file:
        with _damage_reported():
            _check_sizes(file, source)
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheet = _choose_sheet(book, source)
        source.report.sheet = storable(sheet.title[:100])
        formulas = None
        with _damage_reported():
            if _may_lack_values(file):
                formulas = load_workbook(file, read_only=True, keep_links=False)[sheet.title]
        yield from read_table(lambda: _lines(sheet, source, formulas), source, delimited=False)


def _damage_reported() -> AbstractContextManager[None]:
    return damage_reported(".xlsx workbook", "Save it again as .xlsx or as CSV")


def _may_lack_values(file: IO[bytes]) -> bool:
    """A program that writes formulas need not calculate them. Finding those takes a second, slow pass."""
    archive = open_zip(file)
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        tail = b""
        for chunk in iter(partial(archive.open(name).read, CHUNK), b""):
            if _BARE_FORMULA.search(tail + chunk):
                return True
            tail = chunk[-32:]
    return False


def _check_sizes(file: IO[bytes], source: Source) -> None:
    """Refuse what openpyxl would hold in memory. A zip member never unpacks to more than it declares."""
    archive, limits = open_zip(file), source.limits
    if sum(part.file_size for part in archive.infolist()) > source.allowance:
        raise source.unpacks_too_far("workbook")
    for part in archive.infolist():
        if part.file_size <= limits.record_bytes or _NEVER_READ.match(part.filename):
            continue
        if part.filename.casefold().endswith("sharedstrings.xml"):
            if part.file_size > limits.workbook_string_bytes:
                raise _too_large("The workbook's text", limits.workbook_string_bytes, "bytes")
            _check_records(archive.open(part), b"si>", limits)
        elif part.filename.startswith("xl/worksheets/"):
            _check_records(archive.open(part), b"row>", limits)
        else:
            raise _too_large(f"The workbook's part {quoted(part.filename)}", limits.record_bytes, "bytes")


def _check_records(part: IO[bytes], tag_end: bytes, limits: Limits) -> None:
    """A streamed part costs the memory of its largest record, and a little for each record."""
    size = count = 0
    for chunk in iter(partial(part.read, CHUNK), b""):
        found = chunk.count(tag_end)
        size, count = 0 if found else size + len(chunk), count + found
        if size > limits.record_bytes:
            raise _too_large("A row of the workbook", limits.record_bytes, "bytes")
        if count > 2 * limits.rows:  # Opening tags may end the same way.
            raise _too_large("The workbook", limits.rows, "rows")


def _too_large(what: str, limit: int, unit: str) -> TooLargeError:
    return TooLargeError(f"{what} is over the limit of {limit:,} {unit}. Save the sheet as CSV, or split it.")


def _choose_sheet(book: "Workbook", source: Source) -> Any:
    """The sheet named, else the only one with a text column, else the only one with anything in it."""
    titles = listed(sheet.title for sheet in book.worksheets)
    if wanted := source.options.sheet:
        for sheet in book.worksheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        raise FormatError(f"There is no sheet {quoted(wanted)}. Set `sheet` to one of {titles}.")

    filled, with_text = [], []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        rows = [cells for _, cells in sample_lines(_lines(sheet, source), source)]
        if any(map(any, rows)):
            filled.append(sheet)
        start = find_header(rows, source.options)
        if start is not None and (source.options.text_column or any(map(names.is_text, rows[start]))):
            with_text.append(sheet)
    candidates = with_text or filled
    if not candidates:
        raise FormatError("The workbook holds no utterances: its visible sheets are empty. Check the file.")
    if len(candidates) > 1:
        raise FormatError(f"More than one sheet could hold the utterances. Set `sheet` to one of {titles}.")
    if len(filled) > 1:
        source.report.note(f"Only the sheet {quoted(candidates[0].title)} was read. Set `sheet` for another.")
    return candidates[0]


def _lines(sheet: Any, source: Source, formulas: Any = None) -> Iterator[Line]:
    remaining = source.allowance
    with _damage_reported():
        for number, values in enumerate(_values(sheet, formulas), 1):
            # A string is stored once, however many cells show it.
            remaining -= sum(len(value) for value in values if isinstance(value, str))
            if remaining < 0:
                raise source.unpacks_too_far("workbook")
            cells = [_as_text(value) for value in values]
            while cells and not cells[-1]:  # Formatting alone can reach the last column.
                cells.pop()
            yield f"row {number}", cells


def _values(sheet: Any, formulas: Any) -> Iterator[Sequence[object]]:
    """`formulas` is the same sheet, opened to give those in place of their values."""
    sheet.reset_dimensions()  # Some writers declare one cell, and others every cell that there could be.
    if formulas is None:
        yield from sheet.iter_rows(values_only=True)
        return
    formulas.reset_dimensions()
    for cells, written in zip(sheet.iter_rows(), formulas.iter_rows(), strict=True):
        # A formula that gave an empty text has no value either, but has the type of a text.
        yield [
            _UNCALCULATED if cell.value is None and cell.data_type == "n" and formula.data_type == "f" else cell.value
            for cell, formula in zip(cells, written, strict=True)
        ]


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value).strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
