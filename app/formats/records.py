"""What every reader gives, whatever the file looked like."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str
    label: str | None = None
    external_id: str | None = None
    conversation_id: str | None = None
    timestamp: datetime | None = None
    """With a time zone."""
    id_is_unique: bool = True
    """False for an id from a column such as `id` or `ticket_id`, which may only number a file's rows."""


@dataclass(frozen=True, slots=True)
class Assignment:
    """An utterance with the intent that a model gave it. A null intent means "none of these"."""

    id: int | str
    text: str
    label: str | None
    intent_id: str | None
    intent_name: str | None
    nearest_intent_id: str | None
    confidence: float
    external_id: str | None = None
    conversation_id: str | None = None
    timestamp: datetime | None = None
