"""From the cells of a CSV file or a sheet to rows."""

from collections.abc import Iterable, Iterator
from itertools import chain

from app.formats.columns import SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns
from app.formats.errors import FormatError
from app.formats.headers import find_layout
from app.formats.markup import DIALOGFLOW
from app.formats.names import name_key
from app.formats.rows import Row
from app.formats.source import Source

Line = tuple[str, list[str]]
"""A place, and the trimmed cells there."""


def read_table(lines: Iterator[Line], source: Source, *, delimited: bool) -> Iterator[Row]:
    """In `delimited` text, a cell beyond the header is the rest of a text that was split at a delimiter."""
    for first in lines:
        if any(first[1]):
            break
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
    columns = Columns(source)
    columns.find(header, [_padded(cells, len(header)) for _, cells in data if any(cells)], **layout.positions)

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
            yield columns.row(place, values, {name: cells[position] for name, position in columns.others.items()})


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _dialogflow_phrases(rows: Iterable[Row]) -> Iterator[Row]:
    """A blank name continues the intent above."""
    label = None
    for row in rows:
        row.label = label = row.label or label
        row.text = DIALOGFLOW.plain(row.text)
        yield row
