"""A model's conversations, each with its reasons."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from sqlalchemy import func, select

from app.store import Store, members
from app.store.filters import Filter
from app.store.members import MemberRow
from app.store.paging import Page, Paging, page
from app.store.tables import Member, Model, Utterance
from models.inference.reasons import JudgedTurn, main_turn, reason_turns

TEXT_LENGTH = 1000


@dataclass(frozen=True)
class Conversation:
    conversation_id: str | None
    first_utterance_id: int
    timestamp: datetime | None
    request_utterance_id: int | None
    text: str
    intent_id: str | None
    nearest_intent_id: str
    confidence: float
    intent_ids: list[str]


def in_upload_order(
    store: Store, model: Model, intent_id: str | None, only: Filter, paging: Paging
) -> Page[Conversation]:
    """Those with this intent among their reasons, and with a customer's turn that passes the filter."""
    wanted = members.chosen(model, only, Member.conversation).where(Member.conversation.is_not(None))
    if intent_id:
        with_reason = select(Member.conversation).filter_by(model_id=model.id, intent_id=intent_id)
        wanted = wanted.where(Member.conversation.in_(with_reason.correlate(None)))
    with store.database.reading() as session:
        numbers = page(session, wanted.distinct(), [Member.conversation], paging)
        turns = members.rows(model).where(store.database.among(Member.conversation, list(numbers.items)))
        opening = func.substr(Utterance.text, 1, TEXT_LENGTH).label("text")
        turns = turns.with_only_columns(*(opening if each.key == "text" else each for each in turns.selected_columns))
        rows = session.execute(turns.order_by(Member.conversation, Member.utterance_id))
        conversations = [_conversation(list(own)) for _, own in groupby(rows, attrgetter("conversation"))]
    return Page(conversations, numbers.next_cursor)


def _conversation(rows: list[MemberRow]) -> Conversation:
    turns = [JudgedTurn(row.intent_id, row.is_request, row.rank) for row in rows]
    main = rows[main_turn(turns)]
    return Conversation(
        conversation_id=main.conversation_id,
        first_utterance_id=rows[0].id,
        timestamp=min(filter(None, (row.timestamp for row in rows)), default=None),
        request_utterance_id=main.id if main.is_request else None,
        text=main.text,
        intent_id=main.intent_id,
        nearest_intent_id=main.nearest_intent_id,
        confidence=main.confidence,
        intent_ids=[rows[turn].intent_id for turn in reason_turns(turns)],
    )
