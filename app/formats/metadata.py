"""A file's other columns as metadata: which of them are kept, and their values as text and numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from app.formats import names
from app.formats.columns import SAMPLE_ROWS
from app.formats.errors import FormatError
from app.formats.finding import column_position
from app.formats.options import NO_COLUMN
from app.formats.records import CUSTOMER, METADATA_FIELDS, METADATA_NAME_LENGTH, METADATA_VALUE_LENGTH, Metadata
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import SPREADSHEET_ERROR, listed, quoted, storable, trimmed

_MOST_VALUES = 200
_VALUES_PER_ROOT = 3
"""People grow in number with the rows, and channels do not. So 100 rows may have 30 values, and 1,000 have 94."""
_LONGEST_VALUE = 80
# An email address or a handle, a link, a list, an IP address, a street, or the digits of a phone, an account or a date.
_IDENTIFYING = re.compile(r"@\w|://|\n|(?:\d+\.){3}\d|^\d+\w?,? [A-Z]\w+ [A-Z]|(?<![.\d])(?:\d[ ()/-]{0,2}){7}")
_MISSING = re.compile(r"|#?n/a|null|nan|-+", re.IGNORECASE)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+|,[0-9][0-9]?)?")


def with_metadata(
    rows: Iterable[Row], source: Source, look_ahead: Callable[[], Iterable[Row]], familiar: Collection[str]
) -> Iterator[Row]:
    """Give each utterance its metadata. `look_ahead` reads the file anew; `familiar` fields are kept in any case."""
    option = source.options.metadata_columns

    @cache
    def kept() -> dict[str, str]:
        if option:
            return _named(option, look_ahead())
        fields = _with_few_values(look_ahead(), familiar)
        if left_out := list(fields.values())[METADATA_FIELDS:]:
            source.report.note(f"Too many columns to keep as metadata: {listed(left_out)}. Set `metadata_columns`.")
        return dict(list(fields.items())[:METADATA_FIELDS])

    for row in rows:
        if (option or (row.others and any(row.others.values()))) and row.role == CUSTOMER and not row.skip:
            row.metadata = _metadata(row.others or {}, kept(), source)
        yield row


def _metadata(others: Mapping[str, str], fields: Mapping[str, str], source: Source) -> Metadata | None:
    metadata = {}
    for column, name in fields.items():
        written = trimmed(others.get(column, ""))
        if len(written) > METADATA_VALUE_LENGTH or storable(written) != written:
            source.report.note(
                f"Values of {quoted(name)} were left out of the metadata: those over {METADATA_VALUE_LENGTH} "
                "characters, or with a NUL or a broken character."
            )
        elif (value := _value(written, name)) is not None:
            metadata[name] = value
    return metadata or None


@lru_cache(maxsize=4096)
def _value(written: str, name: str) -> str | int | float | None:
    """One spelling for what spreadsheets and programs write in several: 4.0 and 4, TRUE and true."""
    if _MISSING.fullmatch(written) or SPREADSHEET_ERROR.fullmatch(written):
        return None
    if written.casefold() in ("true", "false"):
        return written.casefold()
    digits = unicodedata.normalize("NFKC", written)
    if not _NUMBER.fullmatch(digits) or "version" in name.casefold():  # Version 1.10 is not 1.1.
        return written
    number = float(digits.replace(",", "."))
    return int(number) if number.is_integer() else number


def _field_name(column: str) -> str:
    """A field of a record's own `metadata` object needs no prefix, so that an export reads back as it was."""
    return storable(trimmed(column.removeprefix("metadata.")[:METADATA_NAME_LENGTH]))


def _named(option: str, rows: Iterable[Row]) -> dict[str, str]:
    """The field for each column that `metadata_columns` names. In JSON, one may first appear in the last record."""
    if option.casefold() == NO_COLUMN:
        return {}
    columns: dict[str, str] = {}
    found: dict[str, str | None] = {option: None}
    for row in rows:
        if row.others and not row.others.keys() <= columns.keys():
            columns |= {column: _field_name(column) for column in row.others}
            wanted = [option] if option in columns else filter(None, map(str.strip, option.split(",")))
            found = {name: _column(columns, name) for name in wanted}
            if len(found) > METADATA_FIELDS:
                raise FormatError(f"`metadata_columns` names over {METADATA_FIELDS} columns. Name fewer.")
            if None not in found.values():
                return {column: columns[column] for column in found.values() if column is not None}
    missing = listed(name for name, column in found.items() if column is None)
    raise FormatError(
        f"There is no column {missing}. The columns found are {listed(columns) or 'none'}. Correct `metadata_columns`."
    )


def _column(columns: Mapping[str, str], name: str) -> str | None:
    position = column_position(list(columns), name)
    if position is None:
        position = column_position(list(columns.values()), name)
    return None if position is None else list(columns)[position]


@dataclass
class _Tally:
    last_conversations: dict[str, object] = field(default_factory=dict)
    """For each value."""
    n_uses: int = 0
    """A conversation counts once, since a customer's name stands on each of their turns."""

    def add(self, value: str, conversation: object) -> bool:
        """False once the column is seen to be no metadata."""
        is_new = value not in self.last_conversations
        if is_new and (len(value) > _LONGEST_VALUE or _IDENTIFYING.search(value)):
            return False
        self.n_uses += conversation is None or self.last_conversations.get(value) != conversation
        self.last_conversations[value] = conversation
        return len(self.last_conversations) <= _MOST_VALUES

    @property
    def repeats(self) -> bool:
        return 0 < len(self.last_conversations) <= min(self.n_uses / 2, _VALUES_PER_ROOT * math.sqrt(self.n_uses))


def _with_few_values(rows: Iterable[Row], familiar: Collection[str]) -> dict[str, str]:
    """The field for each column that is kept unasked, the familiar ones first."""
    spellings = {names.name_key(name): name for name in familiar}
    known: dict[str, str] = {}
    seen: set[str] = set()
    tallies: dict[str, _Tally] = {}
    for count, row in enumerate(row for row in rows if row.others and row.role == CUSTOMER and not row.skip):
        others = row.others or {}
        for column in () if others.keys() <= seen else [column for column in others if column not in seen]:
            seen.add(column)
            name = _field_name(column)
            if names.name_key(name) in spellings:
                known[column] = spellings[names.name_key(name)]
            elif names.may_be_metadata(name):
                tallies[column] = _Tally()
        for column in tallies.keys() & others.keys():
            if others[column] and not tallies[column].add(others[column], row.conversation_id or row.dialogue):
                del tallies[column]
        if not tallies and count >= SAMPLE_ROWS:
            break
    few = (column for column, tally in tallies.items() if tally.repeats or (tally.n_uses and names.is_facet(column)))
    return known | {column: _field_name(column) for column in few}
