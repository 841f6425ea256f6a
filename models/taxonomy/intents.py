"""Intents, and which of them have been merged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from secrets import token_hex
from typing import Any

from models.errors import ModelError

NO_INTENT = -1


def new_intent_id() -> str:
    return f"int_{token_hex(6)}"


def room_for_new(n_intents: int | None, n_settled: int) -> int | None:
    """How many new intents a job may find beside those that labels and edits have settled. None is any number."""
    if n_intents is None:
        return None
    if n_settled > n_intents:
        raise ModelError(
            f"n_intents is {n_intents}, but it counts known intents too, and labels and edits already make "
            f"{n_settled}. Raise it, or leave it out to have it estimated."
        )
    return n_intents - n_settled


@dataclass(frozen=True)
class Intent:
    id: str
    name: str
    known: bool = False
    dismissed: bool = False
    edited: bool = False
    """A user has worked on it, so later jobs must keep it."""
    description: str | None = None
    group: str | None = None
    """Both as a user gave them. Those that a job makes are not kept here."""


class Intents(dict[str, Intent]):
    """By id. One that is merged away stays here, as a *part* of the intent that took it in."""

    def __init__(self, intents: Iterable[Intent] = ()) -> None:
        super().__init__((intent.id, intent) for intent in intents)
        self.merged_into: dict[str, str] = {}

    def live(self) -> list[Intent]:
        return [intent for intent in self.values() if intent.id not in self.merged_into]

    def owner(self, part: str) -> Intent:
        while part in self.merged_into:
            part = self.merged_into[part]
        return self[part]

    def parts_of(self, intent_id: str) -> list[str]:
        return [part for part in self if self.owner(part).id == intent_id]

    def edit(self, intent_id: str, **changes: Any) -> None:
        if intent_id not in self or intent_id in self.merged_into:
            raise ModelError(f"The model has no intent {intent_id}; it may have been merged into another.")
        self[intent_id] = replace(self[intent_id], edited=True, **changes)
