"""Excel workbooks."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from app.formats import names
from app.formats.errors import FormatError, TooLargeError
from app.formats.headers import find_header
from app.formats.limits import Limits
from app.formats.rows import Row
from app.formats.source import CHUNK, Source
from app.formats.tables import Line, read_table, sample_lines
from app.formats.text import listed, quoted, storable

if TYPE_CHECKING:
    from openpyxl import Workbook

_ZIP_MAGIC = b"PK\x03\x04"
_LEGACY_MAGIC = b"\xd0\xcf\x11\xe0"
_NEVER_READ = re.compile(r"xl/(media/|embeddings/|pivotCache/|model/|calcChain\.xml|comments|vbaProject)")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def recognise(source: Source) -> bool:
    return source.magic.startswith((_ZIP_MAGIC, _LEGACY_MAGIC))


def read(source: Source) -> Iterator[Row]:
    from openpyxl import load_workbook  # Slow to import, and most processes never see a workbook.

    if source.magic.startswith(_LEGACY_MAGIC):
        raise FormatError("This is an old .xls workbook, or one with a password. Save it as plain .xlsx or as CSV.")
    with tempfile.TemporaryFile() as file:  # A zip is read from its end, and the upload may be gzipped.
        shutil.copyfileobj(source.binary(), file)
        with _damage_reported():
            _check_sizes(file, source)
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheet = _choose_sheet(book, source)
        source.report.sheet = storable(sheet.title[:100])
        yield from read_table(_lines(sheet, source), source, delimited=False)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except Exception as error:  # openpyxl has no error of its own: damage surfaces as nearly any built-in one.
        raise FormatError(
            f"The file is not a readable .xlsx workbook: {quoted(error, 100)}. "
            "Save it again, or if it is a zip archive, unpack it and upload the files inside."
        ) from error


def _check_sizes(file: IO[bytes], source: Source) -> None:
    """Refuse what openpyxl would hold in memory. A zip member never unpacks to more than it declares."""
    archive, limits = zipfile.ZipFile(file), source.limits
    if sum(part.file_size for part in archive.infolist()) > _allowance(source):
        raise _unpacks_too_far(source)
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


def _allowance(source: Source) -> int:
    """The bytes that this workbook may unpack to."""
    limits = source.limits
    return min(limits.unpacked_bytes, max(limits.record_bytes, limits.workbook_ratio * source.packed_bytes))


def _unpacks_too_far(source: Source) -> TooLargeError:
    unit = f"bytes for an upload of {source.packed_bytes:,}"
    return _too_large("The unpacked workbook", _allowance(source), unit)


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


def _lines(sheet: Any, source: Source) -> Iterator[Line]:
    remaining = _allowance(source)
    sheet.reset_dimensions()  # Some writers declare one cell, and others every cell that there could be.
    with _damage_reported():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            # A string is stored once, however many cells show it.
            remaining -= sum(len(value) for value in values if isinstance(value, str))
            if remaining < 0:
                raise _unpacks_too_far(source)
            cells = [_as_text(value) for value in values]
            while cells and not cells[-1]:  # Formatting alone can reach the last column.
                cells.pop()
            yield f"row {number}", cells


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value).strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
