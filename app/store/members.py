"""The rows of a model, with their intents."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any

from sqlalchemy import Date, Row, Select, func, select

from app.errors import NotFoundError
from app.formats.text import listed
from app.store import Store
from app.store.database import chunks
from app.store.paging import Page, Paging, page, scan
from app.store.tables import Member, Model, Relabeling, Utterance

MemberRow = Row[*tuple[Any, ...]]


def _rows(model: Model, containing: str | None = None) -> Select[*tuple[Any, ...]]:
    query = select(
        Member.utterance_id.label("id"),
        Utterance.text,
        Member.label,
        Member.intent_id,
        Member.nearest_intent_id,
        Member.confidence,
        Utterance.external_id,
        Utterance.conversation_id,
        Utterance.timestamp,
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


def entries_of(store: Store, model: Model, ids: Collection[int]) -> list[int]:
    rows = with_ids(store, model, ids)
    if missing := sorted(set(ids) - set(rows)):
        raise NotFoundError(f"The model has no utterances with the ids {listed(missing)}.")
    return sorted({row.entry for row in rows.values()})


def of_entries(store: Store, model: Model, entries: Collection[int]) -> dict[int, MemberRow]:
    """The first row of each entry that still has one."""
    first = select(func.min(Member.utterance_id)).where(Member.model_id == model.id).group_by(Member.entry)
    with store.database.reading() as session:
        ids = [id_ for chunk in chunks(entries) for id_ in session.scalars(first.where(Member.entry.in_(chunk)))]
    return {row.entry: row for row in with_ids(store, model, ids).values()}


def relabeled_entries(store: Store, model: Model, since_revision: int) -> Sequence[int]:
    """Those with a row whose label has been set through the API since a revision of the corpus."""
    since = select(Relabeling.utterance_id).filter_by(corpus_id=model.corpus_id)
    since = since.where(Relabeling.revision > since_revision)
    with store.database.reading() as session:
        return session.scalars(
            select(Member.entry).filter_by(model_id=model.id).where(Member.utterance_id.in_(since))
        ).all()


def commonest_unassigned(store: Store, model: Model, limit: int) -> list[tuple[MemberRow, int]]:
    """The repeated texts that have no intent, each with its number of rows."""
    query = select(func.min(Member.utterance_id), func.count()).filter_by(model_id=model.id, intent_id=None)
    query = query.group_by(Member.entry).having(func.count() > 1).order_by(func.count().desc(), Member.entry)
    with store.database.reading() as session:
        counts = dict(session.execute(query.limit(limit)).all())
    rows = with_ids(store, model, counts)
    return [(rows[id_], count) for id_, count in counts.items() if id_ in rows]


def daily_volumes(store: Store, model: Model) -> Sequence[tuple[date, str | None, int]]:
    """The rows of each intent on each day, in UTC."""
    day = func.date(Utterance.timestamp, type_=Date)
    query = _rows(model).with_only_columns(day, Member.intent_id, func.count()).where(Utterance.timestamp.is_not(None))
    with store.database.reading() as session:
        return list(session.execute(query.group_by(day, Member.intent_id)))
