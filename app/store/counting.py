"""Keeps a model's sizes in step with its members."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.store.tables import Intent, Member, Model


def recount(session: Session, model: Model) -> None:
    query = select(Member.intent_id, func.count()).where(Member.model_id == model.id).group_by(Member.intent_id)
    sizes = dict(session.execute(query).all())
    intents = session.scalars(select(Intent).where(Intent.model_id == model.id)).all()
    for intent in intents:
        intent.size = sizes.get(intent.id, 0)
    known = [intent.known for intent in intents if not intent.dismissed]
    model.counts = {
        "n_utterances": sum(sizes.values()),
        "n_unassigned": sizes.get(None, 0),
        "n_intents": len(known),
        "n_known": sum(known),
        "n_new": len(known) - sum(known),
    }
