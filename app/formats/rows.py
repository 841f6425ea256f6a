"""What a reader finds, before it is checked and counted."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(slots=True)
class Row:
    record: str
    """Where in the file it is. The turns of a conversation in one JSON record share this."""
    text: str = ""
    label: str | None = None
    external_id: str | None = None
    conversation_id: str | None = None
    time: str | None = None
    """As written."""
    timestamp: datetime | None = None
    id_is_trusted: bool = True
    turn: int | None = None
    skip: str | None = None
    """Why this is not an utterance."""

    @property
    def place(self) -> str:
        return self.record if self.turn is None else f"{self.record}, item {self.turn}"
