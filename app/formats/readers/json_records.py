"""JSON and JSONL, in any shape that `json_shapes` knows."""

import re
from collections.abc import Iterator
from itertools import chain

from app.formats import names
from app.formats.columns import PURPOSES, SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns, column_position
from app.formats.errors import FormatError
from app.formats.options import NO_COLUMN
from app.formats.readers.json_shapes import Flat, Turn, flat_records
from app.formats.readers.json_stream import records
from app.formats.rows import Row
from app.formats.source import Source

Item = tuple[str, int | None, Flat]
"""The place of a record, the item's number within it if it holds several, and the item."""

_OPENING = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"|\s*\[\s*"[^"\n]*"\s*[,\]]\s*["\n]')


def recognise(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def read(source: Source) -> Iterator[Row]:
    items = _items(source)
    head = _sample(items)
    fields = _Fields(source, [flat for _, _, flat in head if isinstance(flat, dict)])
    wants_conversations = (source.options.conversation_column or "").casefold() != NO_COLUMN
    dialogue, n_dialogues = None, 0
    for place, item, flat in chain(head, items):
        row = Row(record=place, skip=flat) if isinstance(flat, str) else fields.row(place, flat)
        row.item = item
        # Without speakers, a list of messages may be a whole mailbox.
        if isinstance(flat, Turn) and wants_conversations and "speaker" in fields.columns.positions:
            n_dialogues += flat.dialogue is not dialogue
            dialogue, row.dialogue = flat.dialogue, n_dialogues
        yield row
    fields.columns.finish()


def _items(source: Source) -> Iterator[Item]:
    for place, record in records(source):
        is_nested = isinstance(record, list) or (isinstance(record, dict) and list in map(type, record.values()))
        for number, flat in enumerate(flat_records(record, source), 1):
            yield place, number if is_nested else None, flat


def _sample(items: Iterator[Item]) -> list[Item]:
    sample, size = [], 0
    for item in items:
        sample.append(item)
        if isinstance(flat := item[2], dict):
            size += sum(map(len, chain(flat, flat.values())))
        if len(sample) == SAMPLE_ROWS or size > SAMPLE_CHARACTERS:
            break
    return sample


class _Fields:
    """Records have no header: a field such as `label` may first appear in the last of them."""

    def __init__(self, source: Source, sample: list[dict[str, str]]) -> None:
        self._source = source
        self._sample = sample
        self._header: dict[str, None] = {}
        self._used: dict[str, str] = {}
        self._searched: set[str | None] = {None}
        self.columns = Columns(source)
        for flat in sample:
            self._add(flat)
        if self._lacks_a_named_field():
            for _, _, later in _items(source.unreported()):
                if isinstance(later, dict) and self._add(later) and not self._lacks_a_named_field():
                    break
        if self._header:
            self._find()

    def row(self, place: str, flat: dict[str, str]) -> Row:
        new = self._add(flat)
        if (new and self._bring_a_purpose(new)) or (flat and not self._used):
            self._sample = [*self._sample[-SAMPLE_ROWS:], {name: value[:200] for name, value in flat.items()}]
            self._find()
        if not flat:
            return Row(record=place, skip="empty row")
        used = () if self._source.options.metadata_columns else self._used.values()
        others = {name: value for name, value in flat.items() if name not in used and name in self._header}
        if isinstance(flat, Turn):
            others = flat.inherited | others
        return self.columns.row(place, {purpose: flat.get(name, "") for purpose, name in self._used.items()}, others)

    def _add(self, flat: dict[str, str]) -> list[str]:
        """Add a record's new fields to the header, and return them."""
        if flat.keys() <= self._header.keys():
            return []
        new = [name for name in flat if name not in self._header and len(name) <= 200]
        self._header |= dict.fromkeys(new)
        if len(self._header) > (limit := self._source.limits.columns):
            raise FormatError(f"The records have over {limit:,} different fields. Remove those not needed.")
        return new

    def _bring_a_purpose(self, fields: list[str]) -> bool:
        """True once for each purpose, so that no file can force a new search at every record."""
        purposes = set(map(names.purpose_of, fields)) - self._searched
        self._searched |= purposes
        return bool(purposes)

    def _find(self) -> None:
        header = list(self._header)
        self.columns.find(header, [[flat.get(name, "") for name in header] for flat in self._sample])
        self._used = {purpose: header[position] for purpose, position in self.columns.positions.items()}

    def _lacks_a_named_field(self) -> bool:
        options = (getattr(self._source.options, f"{purpose}_column") for purpose in PURPOSES)
        named = (option for option in options if option and option.casefold() != NO_COLUMN)
        return any(column_position(list(self._header), option) is None for option in named)
