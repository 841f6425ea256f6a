"""Pages by key, so that the last costs what the first does."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import Connection, Select, literal, tuple_
from sqlalchemy.orm import InstrumentedAttribute, Session

from app.errors import InvalidError
from app.formats.text import check_text
from app.store.database import CHUNK, Database
from app.store.tables import Instant

T = TypeVar("T")
U = TypeVar("U")
Column = InstrumentedAttribute[Any]
MAX_CHARACTERS = 2**23
"""Of the texts in one page, so that 10,000 of the longest rows are never in memory together."""
FETCHED_AT_ONCE = 200
BAD_CURSOR = "The cursor is not one that this list gave. Pass `next_cursor` unchanged, or leave it out."


@dataclass(frozen=True)
class Paging:
    limit: int = 100
    cursor: str | None = None


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    next_cursor: str | None = None

    def map(self, change: Callable[[T], U]) -> "Page[U]":
        return Page([change(item) for item in self.items], self.next_cursor)


def page(
    session: Session,
    query: Select[*tuple[Any, ...]],
    key: Sequence[Column],
    paging: Paging,
    *,
    descending: bool = False,
) -> Page[Any]:
    """Items are the query's one entity, or its rows if it has several columns. `key` must be unique."""
    single = len(query.column_descriptions) == 1
    if paging.cursor is not None:
        values = _decode(paging.cursor, [datetime if isinstance(c.type, Instant) else c.type.python_type for c in key])
        last = tuple_(*(literal(value, column.type) for value, column in zip(values, key, strict=True)))
        query = query.where(tuple_(*key) < last if descending else tuple_(*key) > last)
    query = query.add_columns(*(column.label(f"key_{index}") for index, column in enumerate(key)))
    query = query.order_by(*(column.desc() if descending else column for column in key))
    rows, has_more = _first_rows(session, query, paging.limit)
    cursor = _encode(rows[-1][-len(key) :]) if has_more else None
    return Page([row[0] if single else row for row in rows], cursor)


def page_of_list(items: Sequence[T], paging: Paging) -> Page[T]:
    """For lists that are short enough to be read whole."""
    start = 0 if paging.cursor is None else max(0, *_decode(paging.cursor, [int]))
    end = start + paging.limit
    return Page(items[start:end], _encode([end]) if end < len(items) else None)


def scan(database: Database, query: Select[*tuple[Any, ...]], key: Column) -> Iterator[Any]:
    """Every row in order of `key`, which must be the first column, without holding a transaction open."""
    rest = query
    while True:
        with database.reading() as session:
            rows, has_more = _first_rows(session.connection(), rest.order_by(key), CHUNK)
        yield from rows
        if not has_more:
            return
        rest = query.where(key > rows[-1][0])


def _first_rows(reader: Session | Connection, query: Select[*tuple[Any, ...]], limit: int) -> tuple[list[Any], bool]:
    """Up to `limit` rows, or fewer where their texts are long, and whether any are left."""
    rows: list[Any] = []
    characters = 0
    with reader.execute(query.limit(limit + 1), execution_options={"yield_per": FETCHED_AT_ONCE}) as result:
        names = list(result.keys())
        long_columns = [names.index(name) for name in ("text", "metadata") if name in names]
        for row in result:
            if len(rows) == limit or characters >= MAX_CHARACTERS:
                return rows, True
            rows.append(row)
            for column in long_columns:
                characters += len(str(row[column] or ""))
    return rows, False


def _encode(values: Sequence[Any]) -> str:
    return urlsafe_b64encode(json.dumps(list(values), default=datetime.isoformat).encode()).decode()


def _decode(cursor: str, types: Sequence[type]) -> list[Any]:
    try:
        spelled = json.loads(urlsafe_b64decode(cursor))
        values: list[Any] = [
            TypeAdapter(kind).validate_python(value) for kind, value in zip(types, spelled, strict=True)
        ]
        check_text("".join(value for value in values if isinstance(value, str)))
    except (ValueError, TypeError) as error:
        raise InvalidError(BAD_CURSOR) from error
    if any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
        raise InvalidError(BAD_CURSOR)
    return values
