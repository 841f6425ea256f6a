"""Keeps a model's sizes in step with its members."""

from sqlalchemy import ColumnElement, distinct, func, select
from sqlalchemy.orm import Session

from app.store.tables import Intent, Member, Model


def recount(session: Session, model: Model) -> None:
    def by_intent(count: ColumnElement[int], *conditions: ColumnElement[bool]) -> dict[str | None, int]:
        query = select(Member.intent_id, count).where(Member.model_id == model.id, *conditions)
        return dict(session.execute(query.group_by(Member.intent_id)).all())

    n_conversations, in_one = func.count(distinct(Member.conversation)), Member.conversation.is_not(None)
    sizes, conversations = by_intent(func.count()), by_intent(n_conversations, in_one)
    n_set_aside = by_intent(func.count(), Member.intent_id.is_(None), Member.set_aside.is_(True)).get(None, 0)

    intents = session.scalars(select(Intent).where(Intent.model_id == model.id)).all()
    for intent in intents:
        intent.size, intent.n_conversations = sizes.get(intent.id, 0), conversations.get(intent.id, 0)
    known = [intent.known for intent in intents if not intent.dismissed]
    model.counts = {
        "n_utterances": sum(sizes.values()),
        "n_unassigned": sizes.get(None, 0) - n_set_aside,
        "n_set_aside": n_set_aside,
        "n_conversations": session.scalar(select(n_conversations).where(Member.model_id == model.id, in_one)),
        "n_intents": len(known),
        "n_known": sum(known),
        "n_new": len(known) - sum(known),
    }
