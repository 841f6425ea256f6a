"""What a reader finds, before it is checked and counted."""

from dataclasses import dataclass

from app.formats.records import Utterance


@dataclass(kw_only=True)
class Row(Utterance):
    record: str
    """Where in the file it is. The turns of a conversation in one JSON record share this."""
    text: str = ""
    time: str | None = None
    """As written."""
    turn: int | None = None
    skip: str | None = None
    """Why this is not an utterance."""

    @property
    def place(self) -> str:
        return self.record if self.turn is None else f"{self.record}, item {self.turn}"
