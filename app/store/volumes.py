"""How many of a model's requests came on each day, in UTC."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Date, Select, distinct, exists, func, select
from sqlalchemy.orm import Session

from app.store import Store, members, traffic
from app.store.filters import Filter
from app.store.tables import IS_REQUEST, Delivery, Import, Member, Model, Utterance


@dataclass(frozen=True)
class Volumes:
    by_intent: Sequence[tuple[date, str | None, int]]
    totals: Counter[date]
    """In the same unit. A conversation with two reasons counts once here."""
    requests: Counter[date]


def of_utterances(store: Store, model: Model, only: Filter, *, saved_traffic: bool) -> Volumes:
    """Those that aliases saved, or else all the others."""
    day = func.date(Utterance.timestamp, type_=Date)
    with store.database.reading() as session:
        query = _dated(session, model, only, saved_traffic=saved_traffic).where(IS_REQUEST)
        query = query.with_only_columns(day, Member.intent_id, func.count()).group_by(day, Member.intent_id)
        by_intent = session.execute(query).all()
    totals: Counter[date] = Counter()
    for each, _, count in by_intent:
        totals[each] += count
    return Volumes(by_intent, totals, totals)


def of_conversations(store: Store, model: Model, only: Filter, *, saved_traffic: bool) -> Volumes:
    """Each counts on the day when it began, once for each of its reasons."""
    with store.database.reading() as session:
        began = func.date(func.min(Utterance.timestamp), type_=Date).label("day")
        dated = _dated(session, model, only, saved_traffic=saved_traffic).with_only_columns(Member.conversation, began)
        starts = dated.group_by(Member.conversation).subquery()
        requests = (
            select(starts.c.day)
            .join(Member, (Member.model_id == model.id) & (Member.conversation == starts.c.conversation))
            .where(IS_REQUEST)
            .group_by(starts.c.day)
        )
        n_conversations = func.count(distinct(Member.conversation))
        by_reason = requests.add_columns(Member.intent_id, n_conversations).group_by(Member.intent_id)
        by_intent = session.execute(by_reason).all()
        days = session.execute(requests.add_columns(n_conversations, func.count())).all()
    totals = Counter({day: total for day, total, _ in days})
    return Volumes(by_intent, totals, Counter({day: rows for day, _, rows in days}))


def _dated(session: Session, model: Model, only: Filter, *, saved_traffic: bool) -> Select[*tuple[Any, ...]]:
    query = members.rows(model, only).where(Utterance.timestamp.is_not(None))
    saved = session.scalars(select(Import.id).filter_by(corpus_id=model.corpus_id, source=traffic.SOURCE)).all()
    is_saved = exists().where(Delivery.utterance_id == Member.utterance_id, Delivery.import_id.in_(saved))
    return query.where(is_saved if saved_traffic else ~is_saved) if saved or saved_traffic else query
