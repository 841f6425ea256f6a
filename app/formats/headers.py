"""Where a table starts, and whether its first row is names or data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.formats import names
from app.formats.errors import FormatError
from app.formats.options import ReaderOptions
from app.formats.speakers import role_of
from app.formats.text import listed

Cells = Sequence[str]

_TITLE_ROWS = 30
_LABEL_LIKE = re.compile(r"#?[^\W\d](?:[^\W\d]|[./-])*\d{0,2}")
_SENTENCE = re.compile(r"\S+\s+\S+\s+\S|[?!.？。]$")


@dataclass(frozen=True)
class Layout:
    start: int
    """The position of the header, or of the first data row where there is none."""
    header: Cells | None = None
    positions: dict[str, int] = field(default_factory=dict)
    """The columns of a table with no header, as told from their values."""


def find_layout(rows: Sequence[Cells], options: ReaderOptions) -> Layout:
    """Find the table in the first rows of a file, at least one of which has a value."""
    if options.header is not False and (start := find_header(rows, options)) is not None:
        return Layout(start, rows[start])
    start = _after_title(rows)
    if options.header:
        return Layout(start, rows[start], {"text": 0} if len(rows[start]) == 1 else {})
    if options.text_column:
        is_numbered = options.header is False or options.text_column.isdecimal()
        return Layout(start, None if is_numbered else rows[start])

    data = [row for row in rows[start:] if any(row)]
    filled = sorted({position for row in data for position, cell in enumerate(row) if cell})
    if len(filled) == 1:
        return Layout(start, positions={"text": filled[0]})
    if len(filled) == 2 and all(len(row) > filled[1] for row in data):
        text, label = sorted(filled, key=lambda position: _wordiness(data, position), reverse=True)
        if _are_labels([row[label] for row in data if row[label]]) and (
            options.header is False or _starts_with_data(data, text, label)
        ):
            return Layout(start, positions={"text": text, "label": label})
    raise FormatError(
        f"Cannot tell which column holds the text. The first row is {listed(rows[start])}. If those are column names, "
        "set `text_column` to one of them. If not, set `text_column` and `label_column` to numbers, "
        "or `format=text` to read each line whole."
    )


def find_header(rows: Sequence[Cells], options: ReaderOptions) -> int | None:
    """The position of the row with the most usual column names, among those that could be a header."""
    wanted = options.text_column and not options.text_column.isdecimal() and names.name_key(options.text_column)
    width = _usual_width(rows)
    best, best_score = None, 0
    for start, row in enumerate(rows[:_TITLE_ROWS]):
        below = [other for other in rows[start + 1 :] if other != row]
        score = sum(
            2 if names.name_key(name) == wanted else 1
            for position, name in enumerate(row)
            # A label such as `date` or `question` comes again in its column; a column's name does not.
            if (names.name_key(name) == wanted or names.is_usual(name))
            and not any(other[position : position + 1] == [name] for other in below if width > 1)
        )
        is_title = _n_filled(row) == 1 < width and not any(any(other) for other in rows[start + 1 : start + 2])
        follows_title = (
            start == 0 or not any(rows[start - 1]) or all(_n_filled(above) < _n_filled(row) for above in rows[:start])
        )
        if score > best_score and not is_title and (follows_title or score > 1):
            best, best_score = start, score
    return best


def _after_title(rows: Sequence[Cells]) -> int:
    """Pass over empty rows, and over single cells that an empty row parts from a wider table."""
    first = next(position for position, row in enumerate(rows) if any(row))
    if _usual_width(rows) == 1:
        return first
    wide = next(position for position, row in enumerate(rows) if _n_filled(row) > 1)
    return wide if first < wide <= _TITLE_ROWS and not any(rows[wide - 1]) else first


def _starts_with_data(data: Sequence[Cells], text: int, label: int) -> bool:
    first, *rest = data
    return (
        not first[label]
        or any(row[label].casefold() == first[label].casefold() for row in rest)
        or bool(_SENTENCE.search(first[text]))
        or (" " in first[text] and first[label].islower())
    )


def _are_labels(values: Sequence[str]) -> bool:
    """Names or small numbers that repeat, or failing that, names in the style of an identifier."""
    if all(role_of(value[:200]) for value in values) or any(re.search(r"\d{4}|\d[/:]\d|@", value) for value in values):
        return False
    return 2 * len(set(values)) <= len(values) or all(map(_LABEL_LIKE.fullmatch, values))


def _wordiness(data: Sequence[Cells], position: int) -> tuple[int, int]:
    distinct = {row[position] for row in data}
    return sum(len(value.split()) for value in distinct if not value.isdecimal()), -position


def _usual_width(rows: Sequence[Cells]) -> int:
    widths = Counter(_n_filled(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _n_filled(row: Cells) -> int:
    return sum(map(bool, row))
