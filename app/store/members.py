"""The rows of a model, with their intents."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any

from sqlalchemy import Date, Row, Select, exists, func, select

from app.store import Store, holdings, traffic
from app.store.database import chunks
from app.store.paging import Page, Paging, page, scan
from app.store.tables import Delivery, Import, Member, Model, Utterance

MemberRow = Row[*tuple[Any, ...]]


def _rows(model: Model, containing: str | None = None) -> Select[*tuple[Any, ...]]:
    query = select(
        Member.utterance_id.label("id"),
        *(column for column in holdings.FIELD_COLUMNS if column is not Utterance.label),
        Member.label,
        Member.intent_id,
        Member.nearest_intent_id,
        Member.confidence,
        Member.entry,
    ).where(Member.model_id == model.id)
    if containing:
        found = Utterance.text.icontains(containing, autoescape=True)
        return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id).where(found)
    # The sum rules out a merge join, for which PostgreSQL would read the utterances from their start for each page.
    return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id + 0)


def most_typical_first(
    store: Store, model: Model, intent_id: str | None, containing: str | None, paging: Paging
) -> Page[MemberRow]:
    """The members of an intent, or with None those that have no intent."""
    with store.database.reading() as session:
        query = _rows(model, containing).where(Member.intent_id == intent_id)
        return page(session, query, [Member.confidence, Member.utterance_id], paging, descending=True)


def in_upload_order(store: Store, model: Model, containing: str | None, paging: Paging) -> Page[MemberRow]:
    with store.database.reading() as session:
        return page(session, _rows(model, containing), [Member.utterance_id], paging)


def every(store: Store, model: Model) -> Iterator[MemberRow]:
    return scan(store.database, _rows(model), Member.utterance_id)


def with_ids(store: Store, model: Model, ids: Collection[int]) -> dict[int, MemberRow]:
    """Those that have not been erased."""
    with store.database.reading() as session:
        queries = (_rows(model).where(Member.utterance_id.in_(chunk)) for chunk in chunks(ids))
        return {row.id: row for query in queries for row in session.execute(query)}


def of_entries(store: Store, model: Model, entries: Collection[int]) -> dict[int, MemberRow]:
    """The first row of each entry that still has one."""
    first = select(func.min(Member.utterance_id)).where(Member.model_id == model.id).group_by(Member.entry)
    with store.database.reading() as session:
        ids = [id_ for chunk in chunks(entries) for id_ in session.scalars(first.where(Member.entry.in_(chunk)))]
    return {row.entry: row for row in with_ids(store, model, ids).values()}


def with_each_text(store: Store, model: Model, entries: Collection[int]) -> list[int]:
    """A row for each spelling that the entries' texts have."""
    query = _rows(model).with_only_columns(func.min(Member.utterance_id)).group_by(Utterance.text)
    with store.database.reading() as session:
        return sorted(session.scalars(query.where(store.database.among(Member.entry, list(entries)))))


def entries_by_row(store: Store, model: Model, ids: Collection[int]) -> dict[int, int]:
    query = select(Member.utterance_id, Member.entry).filter_by(model_id=model.id)
    with store.database.reading() as session:
        return dict(session.execute(query.where(store.database.among(Member.utterance_id, list(ids)))).all())


def commonest_unassigned(store: Store, model: Model, limit: int) -> list[tuple[MemberRow, int]]:
    """The repeated texts that have no intent, each with its number of rows."""
    query = select(func.min(Member.utterance_id), func.count()).filter_by(model_id=model.id, intent_id=None)
    query = query.group_by(Member.entry).having(func.count() > 1).order_by(func.count().desc(), Member.entry)
    with store.database.reading() as session:
        counts = dict(session.execute(query.limit(limit)).all())
    rows = with_ids(store, model, counts)
    return [(rows[id_], count) for id_, count in counts.items() if id_ in rows]


def daily_volumes(store: Store, model: Model, *, saved_traffic: bool) -> Sequence[tuple[date, str | None, int]]:
    """The rows of each intent on each day, in UTC: those that aliases saved, or else all the others."""
    day = func.date(Utterance.timestamp, type_=Date)
    query = _rows(model).with_only_columns(day, Member.intent_id, func.count()).where(Utterance.timestamp.is_not(None))
    with store.database.reading() as session:
        saved = session.scalars(select(Import.id).filter_by(corpus_id=model.corpus_id, source=traffic.SOURCE)).all()
        is_saved = exists().where(Delivery.utterance_id == Member.utterance_id, Delivery.import_id.in_(saved))
        if saved or saved_traffic:
            query = query.where(is_saved if saved_traffic else ~is_saved)
        return list(session.execute(query.group_by(day, Member.intent_id)))
