"""From the cells of a CSV file or a sheet to rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from app.formats.columns import SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns
from app.formats.errors import FormatError
from app.formats.headers import find_layout
from app.formats.markup import DIALOGFLOW
from app.formats.names import is_message, name_key
from app.formats.nested import read_records
from app.formats.nested.values import OPENS_A_RECORD, decoded
from app.formats.nested.walking import is_holder
from app.formats.rows import Row
from app.formats.source import Source

Line = tuple[str, list[str]]
"""A place, and the trimmed cells there."""


def read_table(from_start: Callable[[], Iterator[Line]], source: Source, *, delimited: bool) -> Iterator[Row]:
    """In `delimited` text, a cell beyond the header is the rest of a text that was split at a delimiter."""
    lines, n_empty = from_start(), 0
    for first in lines:
        if any(first[1]):
            break
        n_empty += 1
        yield Row(record=first[0], skip="empty row")
    else:
        return
    head = sample_lines(chain([first], lines), source)
    width = max(len(cells) for _, cells in head)
    layout = find_layout([cells if delimited else _padded(cells, width) for _, cells in head], source.options)
    for place, cells in head[: layout.start]:
        yield Row(record=place, skip="above the table" if any(cells) else "empty row")

    data = head[layout.start + (layout.header is not None) :]
    header = list(layout.header or [""] * width)
    if layout.header is None:
        source.report.note("No header was found, so the first row was read as data. Set `header=true` if it is one.")
    sample = [_padded(cells, len(header)) for _, cells in data if any(cells)]
    if (position := _column_of_records(header, sample, source.options.text_column)) is not None:
        n_above = n_empty + len(head) - len(data)
        yield from _read_cells(lambda: islice(from_start(), n_above, None), header, position, source)
        return
    columns = Columns(source)
    columns.find(header, sample, **layout.positions)

    rows = _rows(chain(data, lines), header, columns, delimited)
    if name_key(source.report.columns.get("label", "")) == "intentdisplayname":
        source.report.shape = "dialogflow"
        rows = _dialogflow_phrases(rows)
    yield from rows
    columns.finish()


def sample_lines(lines: Iterator[Line], source: Source) -> list[Line]:
    """Take as many lines as it needs to find a table's layout."""
    sample, size = [], 0
    for place, cells in lines:
        if len(cells) > source.limits.columns:
            raise FormatError(f"There are over {source.limits.columns:,} columns at {place}. Remove those not needed.")
        sample.append((place, cells))
        size += len(cells) + sum(map(len, cells))
        if len(sample) == SAMPLE_ROWS or size > SAMPLE_CHARACTERS:
            break
    return sample


def _column_of_records(header: list[str], sample: list[list[str]], named: str | None) -> int | None:
    """The column that holds the utterances as JSON, as in a log service's export, unless another holds them plainly."""
    holders = [position for position, name in enumerate(header) if is_holder(name) or name == named]
    with_json = [
        position
        for position in holders
        if 3 * sum(bool(OPENS_A_RECORD.match(row[position])) for row in sample) > len(sample)
    ]
    plain = (header[position] for position in holders if position not in with_json)
    return None if any(is_message(name) or name == named for name in plain) else next(iter(with_json), None)


def _read_cells(lines: Callable[[], Iterator[Line]], header: list[str], position: int, source: Source) -> Iterator[Row]:
    def records() -> Iterator[tuple[str, Any]]:
        for place, cells in lines():
            row = dict(zip(header, _padded(cells, len(header)), strict=True))
            inner = decoded(row.pop(header[position]), source.limits.nesting)
            yield place, inner and row | ({"messages": inner} if isinstance(inner, list) else {"records": [inner]})

    if source.options.text_column == header[position]:
        source = replace(source, options=source.options.model_copy(update={"text_column": None}))
    return read_records(records, source)


def _rows(lines: Iterable[Line], header: list[str], columns: Columns, delimited: bool) -> Iterator[Row]:
    width = len(header)
    for place, cells in lines:
        if not any(cells):
            yield Row(record=place, skip="empty row")
        elif cells == header and width > 1:
            yield Row(record=place, skip="repeated header")
        elif cells == ["```"]:  # It ends a table that was copied from a chat or a README.
            yield Row(record=place, skip="code fence")
        elif delimited and any(cells[width:]):
            raise FormatError(
                f"There are {len(cells):,} cells at {place}, in a table of {width} columns. "
                "Put double quotes round any text that holds the delimiter, or set `delimiter`."
            )
        else:
            cells += [""] * (width - len(cells))
            values = {purpose: cells[position] for purpose, position in columns.positions.items()}
            yield from columns.rows(place, values, {name: cells[position] for name, position in columns.others.items()})


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _dialogflow_phrases(rows: Iterable[Row]) -> Iterator[Row]:
    """A blank name continues the intent above."""
    label = None
    for row in rows:
        row.label = label = row.label or label
        row.text = DIALOGFLOW.plain(row.text)
        yield row
