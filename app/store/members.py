"""The rows of a model, with their intents."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Row, Select, func, select

from app.store import Store, holdings
from app.store.database import chunks
from app.store.paging import Page, Paging, page, scan
from app.store.tables import IS_REQUEST, Member, Model, Utterance

MemberRow = Row[*tuple[Any, ...]]


def rows(model: Model, containing: str | None = None) -> Select[*tuple[Any, ...]]:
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
    if containing:
        found = Utterance.text.icontains(containing, autoescape=True)
        return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id).where(found)
    # The sum rules out a merge join, for which PostgreSQL would read the utterances from their start for each page.
    return query.join_from(Member, Utterance, Utterance.id == Member.utterance_id + 0)


def most_typical_first(
    store: Store, model: Model, intent_id: str | None, containing: str | None, paging: Paging
) -> Page[MemberRow]:
    """The members of an intent, or with None the requests that have no intent."""
    with store.database.reading() as session:
        query = rows(model, containing).where(Member.intent_id == intent_id, IS_REQUEST)
        return page(session, query, [Member.confidence, Member.utterance_id], paging, descending=True)


def in_upload_order(
    store: Store, model: Model, containing: str | None, paging: Paging, beside: int | None = None
) -> Page[MemberRow]:
    """With `beside`, only that row and the others of its conversation."""
    query = rows(model, containing)
    with store.database.reading() as session:
        if beside:
            conversation = session.scalar(select(Member.conversation).filter_by(model_id=model.id, utterance_id=beside))
            query = query.where(Member.conversation == conversation if conversation else Member.utterance_id == beside)
        return page(session, query, [Member.utterance_id], paging)


def set_aside(store: Store, model: Model, containing: str | None, paging: Paging) -> Page[MemberRow]:
    with store.database.reading() as session:
        return page(session, rows(model, containing).where(~IS_REQUEST), [Member.utterance_id], paging)


def every(store: Store, model: Model) -> Iterator[MemberRow]:
    return scan(store.database, rows(model), Member.utterance_id)


def with_ids(store: Store, model: Model, ids: Collection[int]) -> dict[int, MemberRow]:
    """Those that have not been erased."""
    with store.database.reading() as session:
        queries = (rows(model).where(Member.utterance_id.in_(chunk)) for chunk in chunks(ids))
        return {row.id: row for query in queries for row in session.execute(query)}


def of_entries(store: Store, model: Model, entries: Collection[int]) -> dict[int, MemberRow]:
    """The first row of each entry that still has one."""
    first = select(func.min(Member.utterance_id)).where(Member.model_id == model.id).group_by(Member.entry)
    with store.database.reading() as session:
        ids = [id_ for chunk in chunks(entries) for id_ in session.scalars(first.where(Member.entry.in_(chunk)))]
    return {row.entry: row for row in with_ids(store, model, ids).values()}


def with_each_text(store: Store, model: Model, entries: Collection[int]) -> list[int]:
    """A row for each spelling that the entries' texts have."""
    query = rows(model).with_only_columns(func.min(Member.utterance_id)).group_by(Utterance.text)
    with store.database.reading() as session:
        return sorted(session.scalars(query.where(store.database.among(Member.entry, list(entries)))))


def entries_by_row(store: Store, model: Model, ids: Collection[int]) -> dict[int, int]:
    query = select(Member.utterance_id, Member.entry).filter_by(model_id=model.id)
    with store.database.reading() as session:
        return dict(session.execute(query.where(store.database.among(Member.utterance_id, list(ids)))).all())


def commonest_without_intent(store: Store, model: Model, limit: int, *, aside: bool) -> list[tuple[MemberRow, int]]:
    """The repeated requests that have no intent, or the repeated turns that were set aside, each with its count."""
    query = select(func.min(Member.utterance_id), func.count())
    query = query.filter_by(model_id=model.id, intent_id=None, set_aside=aside)
    query = query.group_by(Member.entry).having(func.count() > 1).order_by(func.count().desc(), Member.entry)
    with store.database.reading() as session:
        counts = dict(session.execute(query.limit(limit)).all())
    firsts = with_ids(store, model, counts)
    return [(firsts[id_], count) for id_, count in counts.items() if id_ in firsts]
