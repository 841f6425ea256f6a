"""What every reader gives, whatever the file looked like."""

from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter


@dataclass(slots=True)
class Utterance:
    """A row's fields. Readers, the store, the API and the exports all take their list from here."""

    text: str
    label: str | None = None
    external_id: str | None = None
    conversation_id: str | None = None
    timestamp: datetime | None = None
    """With a time zone."""
    id_is_trusted: bool = True
    """False for an id from a column such as `id` or `ticket_id`, which may only number a file's rows."""


FIELDS = tuple(field.name for field in fields(Utterance))
values_of = attrgetter(*FIELDS)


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
