"""The rows of a model, with their intents."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from sqlalchemy import Row, Select, func, select

from app.errors import InvalidError
from app.formats.text import quoted
from app.store import Store, holdings
from app.store.database import CHUNK, chunks
from app.store.filters import EVERYTHING, Filter
from app.store.paging import Page, Paging, page, scan
from app.store.tables import IS_REQUEST, Member, Model, Utterance
from models.arrays import Ints

MemberRow = Row[*tuple[Any, ...]]


def rows(model: Model, only: Filter = EVERYTHING) -> Select[*tuple[Any, ...]]:
    query = select(
        Member.utterance_id.label("id"),
        *(column for column in holdings.FIELD_COLUMNS if column is not Utterance.label),
        Member.label,
        Member.intent_id,
        Member.nearest_intent_id,
        Member.confidence,
        IS_REQUEST.label("is_request"),
        Member.entry,
        Member.conversation,
        Member.rank,
    ).where(Member.model_id == model.id)
    if only:
        return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id).where(*only.conditions)
    # The sum rules out a merge join, for which PostgreSQL would read the utterances from their start for each page.
    return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id + 0)


def chosen(model: Model, only: Filter, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Some columns of `Member`, which need no join unless they are filtered."""
    query = rows(model, only) if only else select(Member).where(Member.model_id == model.id)
    return query.with_only_columns(*columns)


def most_typical_first(
    store: Store, model: Model, intent_id: str | None, only: Filter, paging: Paging
) -> Page[MemberRow]:
    """The members of an intent, or with None the requests that have no intent."""
    with store.database.reading() as session:
        query = rows(model, only).where(Member.intent_id == intent_id, IS_REQUEST)
        return page(session, query, [Member.confidence, Member.utterance_id], paging, descending=True)


def in_upload_order(
    store: Store, model: Model, only: Filter, paging: Paging, beside: int | None = None
) -> Page[MemberRow]:
    """With `beside`, only that row and the others of its conversation."""
    query = rows(model, only)
    with store.database.reading() as session:
        if beside:
            conversation = session.scalar(select(Member.conversation).filter_by(model_id=model.id, utterance_id=beside))
            query = query.where(Member.conversation == conversation if conversation else Member.utterance_id == beside)
        return page(session, query, [Member.utterance_id], paging)


def set_aside(store: Store, model: Model, only: Filter, paging: Paging) -> Page[MemberRow]:
    with store.database.reading() as session:
        return page(session, rows(model, only).where(~IS_REQUEST), [Member.utterance_id], paging)


def every(store: Store, model: Model, only: Filter = EVERYTHING) -> Iterator[MemberRow]:
    return scan(store.database, rows(model, only), Member.utterance_id)


def entries_where(store: Store, model: Model, only: Filter) -> Ints:
    """Of the rows that pass, with repeats."""
    with store.database.reading() as session:
        found = session.connection().execute(chosen(model, only, Member.entry).execution_options(yield_per=CHUNK))
        return np.fromiter(found.scalars(), np.int64)


def with_ids(store: Store, model: Model, ids: Collection[int]) -> dict[int, MemberRow]:
    """Those that have not been erased."""
    with store.database.reading() as session:
        queries = (rows(model).where(Member.utterance_id.in_(chunk)) for chunk in chunks(ids))
        return {row.id: row for query in queries for row in session.execute(query)}


def of_entries(store: Store, model: Model, entries: Collection[int], only: Filter = EVERYTHING) -> dict[int, MemberRow]:
    """The first row of each entry that still has one."""
    first = chosen(model, only, func.min(Member.utterance_id)).group_by(Member.entry)
    with store.database.reading() as session:
        ids = [id_ for chunk in chunks(entries) for id_ in session.scalars(first.where(Member.entry.in_(chunk)))]
    return {row.entry: row for row in with_ids(store, model, ids).values()}


def with_each_text(store: Store, model: Model, entries: Collection[int]) -> list[int]:
    """A row for each spelling that the entries' texts have."""
    query = rows(model).with_only_columns(func.min(Member.utterance_id)).group_by(Utterance.text)
    with store.database.reading() as session:
        return sorted(session.scalars(query.where(store.database.among(Member.entry, list(entries)))))


def with_each_match(store: Store, model: Model, containing: str, most: int) -> list[int]:
    """A row for each entry that has one with this text in it."""
    query = chosen(model, EVERYTHING.containing(containing), func.min(Member.utterance_id)).group_by(Member.entry)
    with store.database.reading() as session:
        ids = list(session.scalars(query.limit(most + 1)))
    if not 0 < len(ids) <= most:
        found = f"Over {most:,} different texts contain" if ids else "No utterance contains"
        raise InvalidError(f"{found} {quoted(containing)}. Search for something else.")
    return ids


def entries_by_row(store: Store, model: Model, ids: Collection[int]) -> dict[int, int]:
    query = select(Member.utterance_id, Member.entry).filter_by(model_id=model.id)
    with store.database.reading() as session:
        return dict(session.execute(query.where(store.database.among(Member.utterance_id, list(ids)))).all())


def commonest_without_intent(
    store: Store, model: Model, only: Filter, limit: int, *, aside: bool
) -> list[tuple[MemberRow, int]]:
    """The repeated requests that have no intent, or the repeated turns that were set aside, each with its count."""
    query = chosen(model, only, func.min(Member.utterance_id), func.count())
    query = query.where(Member.intent_id.is_(None), Member.set_aside == aside)
    query = query.group_by(Member.entry).having(func.count() > 1).order_by(func.count().desc(), Member.entry)
    with store.database.reading() as session:
        counts = dict(session.execute(query.limit(limit)).all())
    firsts = with_ids(store, model, counts)
    return [(firsts[id_], count) for id_, count in counts.items() if id_ in firsts]
