"""From nested records, such as those of JSON, to rows."""

from collections.abc import Callable, Iterator
from typing import Any

from app.formats.columns import SAMPLE_CHARACTERS, SAMPLE_ROWS
from app.formats.fields import Fields, Item, read_items
from app.formats.nested.resent import each_turn_once
from app.formats.nested.unread import Coverage
from app.formats.nested.walking import Walker
from app.formats.rows import Row
from app.formats.source import Source

Records = Callable[[], Iterator[tuple[str, Any]]]
"""Each call gives the file's records from its start, with their places."""


def read_records(records: Records, source: Source) -> Iterator[Row]:
    walker = Walker(source)
    coverage = Coverage()
    for _, record in records():
        coverage.add(record, walker.flats(record))
        if coverage.n_items >= SAMPLE_ROWS or coverage.n_characters > SAMPLE_CHARACTERS:
            break
    if not coverage.vendor and not source.options.text_column:
        coverage.check(source.report)

    def items() -> Iterator[Item]:
        for place, record in records():
            is_nested = isinstance(record, list) or (isinstance(record, dict) and list in map(type, record.values()))
            for number, flat in enumerate(walker.flats(record), 1):
                if coverage.vendor and isinstance(flat, Fields) and not flat.vendor and "text" not in flat:
                    flat = f"not a {coverage.vendor} record"
                yield place, number if is_nested or number > 1 else None, flat

    yield from read_items(each_turn_once(items) if coverage.has_dialogues else items, source)
