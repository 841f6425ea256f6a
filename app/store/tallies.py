"""Counts of a model's rows, by intent and by their metadata."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Row, Select, distinct, exists, func, select

from app.errors import InvalidError
from app.formats.records import Metadata
from app.formats.text import quoted
from app.store import Store, members
from app.store.filters import Filter, check_field
from app.store.tables import IS_REQUEST, Labeling, Member, Model, Utterance

MAX_CELLS = 100_000
SAMPLED_ROWS = 2000

IS_TRAINING = (
    Member.label.is_not(None)
    & Utterance.timestamp.is_(None)
    & Member.conversation.is_(None)
    & ~exists().where(Labeling.utterance_id == Member.utterance_id)
)
"""A bot's training phrase came with its label, and at no time and in no conversation. Traffic is all the rest."""


@dataclass(frozen=True)
class Size:
    n_requests: int = 0
    n_conversations: int = 0
    n_training: int = 0
    """Among the requests."""


def sizes(store: Store, model: Model, only: Filter) -> dict[str | None, Size]:
    """By intent."""
    counts = func.count(), func.count(distinct(Member.conversation)), func.count().filter(IS_TRAINING)
    query = members.rows(model, only).with_only_columns(Member.intent_id, *counts).where(IS_REQUEST)
    with store.database.reading() as session:
        return {intent_id: Size(*size) for intent_id, *size in session.execute(query.group_by(Member.intent_id))}


def count_conversations(store: Store, model: Model, only: Filter) -> int:
    with store.database.reading() as session:
        return session.scalar(members.chosen(model, only, func.count(distinct(Member.conversation)))) or 0


def by_value(store: Store, model: Model, field: str, only: Filter) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each intent's id, a value, its rows with that value, and the requests among them."""
    query = _cells(store, model, field, only).limit(MAX_CELLS + 1)
    with store.database.reading() as session:
        cells = session.execute(query).all()
    if len(cells) > MAX_CELLS:
        raise InvalidError(f"{quoted(field)} has too many values to break down by. Filter the rows, or ask for means.")
    return cells


def moments(store: Store, model: Model, field: str, only: Filter) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each intent's id, its requests that have a number in this field, and the sums of those and of their squares."""
    cells = _cells(store, model, field, only).subquery().c  # So that each row's JSON is parsed only once.
    number, count = store.database.as_number(cells.field_value), cells.n_requests
    sums = func.sum(count).cast(BigInteger), func.sum(number * count), func.sum(number * number * count)
    query = select(cells.intent_id, *sums).where(number.is_not(None), count > 0).group_by(cells.intent_id)
    with store.database.reading() as session:
        return session.execute(query).all()


def _cells(store: Store, model: Model, field: str, only: Filter) -> Select[*tuple[Any, ...]]:
    check_field(store, model.corpus_id, field)
    value = store.database.json_value(Utterance.other_columns, field).label("field_value")
    counts = func.count().label("n_rows"), func.count().filter(IS_REQUEST).label("n_requests")
    query = members.rows(model, only).with_only_columns(Member.intent_id, value, *counts)
    return query.group_by(value, Member.intent_id)


def sample_metadata(store: Store, model: Model) -> list[Metadata]:
    """Of the first and the last rows that have any."""
    query = members.rows(model).with_only_columns(Member.utterance_id, Utterance.other_columns)
    query = query.where(Utterance.other_columns.is_not(None)).limit(SAMPLED_ROWS)
    with store.database.reading() as session:
        ends = (query.order_by(order) for order in (Member.utterance_id, Member.utterance_id.desc()))
        return list(
            {row_id: metadata for end in ends for row_id, metadata in session.execute(end) if metadata}.values()
        )
