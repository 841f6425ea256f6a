"""From records with named fields to rows. The fields are found like a table's columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from types import MappingProxyType
from typing import Any

from app.formats import names
from app.formats.columns import SAMPLE_CHARACTERS, SAMPLE_ROWS, Columns, named_columns
from app.formats.errors import FormatError
from app.formats.finding import column_position
from app.formats.options import NO_COLUMN
from app.formats.rows import Row
from app.formats.source import Source

INHERITED_FIELDS = 200
"""Of a record. Each of its items is given them, so without a bound the cost would be the product of the two."""


@dataclass(eq=False)
class Dialogue:
    """One list of turns. It is a conversation even if it has no id."""

    turns: Sequence[Any] = ()
    """As the file has them, where a later list may send them again."""
    conversation_id: str | None = None
    """Not the id of the list's own record, which may be a request's."""


class Fields(dict[str, str]):
    dialogue: Dialogue | None = None
    inherited: Mapping[str, str] = MappingProxyType({})
    """Its conversation's own fields, which can only become metadata."""
    vendor: str | None = None

    def within(self, dialogue: Dialogue | None) -> "Fields":
        self.dialogue = dialogue
        return self


Flat = Fields | str
"""Fields, or the reason why something is not an utterance."""
Item = tuple[str, int | None, Flat]
"""The place of a record, the item's number within it if it holds several, and the item."""
Items = Callable[[], Iterator[Item]]
"""Each call reads the file from its start."""


def read_items(items: Items, source: Source) -> Iterator[Row]:
    stream = items()
    head = _sample(stream)
    header = _Header(source, [flat for _, _, flat in head if isinstance(flat, Fields)], items)
    wants_conversations = (source.options.conversation_column or "").casefold() != NO_COLUMN
    numbers = count(1)
    dialogue, number = None, 0
    for place, item, flat in chain(head, stream):
        if isinstance(flat, str):
            yield Row(record=place, item=item, skip=flat)
            continue
        for row in header.rows(place, flat):
            row.item = row.item or item
            # Without speakers, a list of messages may be a whole mailbox.
            if flat.dialogue and wants_conversations and "speaker" in header.columns.positions:
                number = number if flat.dialogue is dialogue else next(numbers)
                dialogue, row.dialogue = flat.dialogue, number
            yield row
    header.columns.finish()


def _sample(items: Iterator[Item]) -> list[Item]:
    sample, size = [], 0
    for item in items:
        sample.append(item)
        if isinstance(flat := item[2], Fields):
            size += sum(map(len, chain(flat, flat.values())))
        if len(sample) == SAMPLE_ROWS or size > SAMPLE_CHARACTERS:
            break
    return sample


class _Header:
    """Records have no header: a field such as `label` may first appear in the last of them."""

    def __init__(self, source: Source, sample: Sequence[Mapping[str, str]], items: Items) -> None:
        self._source = source
        self._sample = sample
        self._names: dict[str, None] = {}
        self._used: dict[str, str] = {}
        self._searched: set[str | None] = {None}
        self.columns = Columns(source)
        for flat in sample:
            self._add(flat)
        if self._lacks_a_named_field():
            for _, _, later in items():
                if isinstance(later, Fields) and self._add(later) and not self._lacks_a_named_field():
                    break
        if self._names:
            self._find()

    def rows(self, place: str, flat: Fields) -> list[Row]:
        new = self._add(flat)
        if (new and self._bring_a_purpose(new)) or (flat and not self._used):
            self._sample = [*self._sample[-SAMPLE_ROWS:], {name: value[:200] for name, value in flat.items()}]
            self._find()
        if not flat:
            return [Row(record=place, skip="empty row")]
        used = () if self._source.options.metadata_columns else self._used.values()
        own = {name: value for name, value in flat.items() if name not in used and name in self._names}
        values = {purpose: flat.get(name, "") for purpose, name in self._used.items()}
        return self.columns.rows(place, values, {**flat.inherited, **own} if flat.inherited else own)

    def _add(self, flat: Mapping[str, str]) -> list[str]:
        """Add a record's new fields to the header, and return them."""
        if flat.keys() <= self._names.keys():
            return []
        new = [name for name in flat if name not in self._names and len(name) <= 200]
        self._names |= dict.fromkeys(new)
        if len(self._names) > (limit := self._source.limits.columns):
            raise FormatError(f"The records have over {limit:,} different fields. Remove those not needed.")
        return new

    def _bring_a_purpose(self, fields: list[str]) -> bool:
        """True once for each purpose, so that no file can force a new search at every record."""
        purposes = set(map(names.purpose_of, fields)) - self._searched
        self._searched |= purposes
        return bool(purposes)

    def _find(self) -> None:
        header = list(self._names)
        self.columns.find(header, [[flat.get(name, "") for name in header] for flat in self._sample])
        self._used = {purpose: header[position] for purpose, position in self.columns.positions.items()}

    def _lacks_a_named_field(self) -> bool:
        return any(column_position(list(self._names), name) is None for name in named_columns(self._source.options))
