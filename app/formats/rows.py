"""What a reader finds, before it is checked and counted."""

from collections.abc import Mapping
from dataclasses import dataclass

from app.formats.ids import plain_id
from app.formats.records import Utterance


@dataclass(kw_only=True)
class Row(Utterance):
    record: str
    """Where in the file it is. The turns of a conversation in one JSON record share this."""
    text: str = ""
    time: str | None = None
    """As written."""
    item: int | None = None
    """Its number within its record, if that holds several."""
    dialogue: int | None = None
    """The reader's own number for the list of turns that it stands in: a conversation, even if it has no id."""
    others: Mapping[str, str] | None = None
    """The columns that may become its metadata, as written."""
    skip: str | None = None
    """Why this is not kept."""

    @property
    def has_conversation(self) -> bool:
        return bool(self.dialogue or plain_id(self.conversation_id))

    @property
    def place(self) -> str:
        return self.record if self.item is None else f"{self.record}, item {self.item}"
