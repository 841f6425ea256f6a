"""From the intents of a conversation's turns to its reasons, for stored and live conversations alike."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Unit = Literal["conversation", "utterance"]
T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class JudgedTurn(Generic[T]):
    intent: T | None
    is_request: bool
    rank: int
    """Its place among its conversation's turns, the likeliest to give the main reason first."""


def main_turn(turns: Sequence[JudgedTurn[T]]) -> int:
    """The best-ranked turn that has an intent, or else the best-ranked request, or else the best-ranked turn."""
    order = [(turn.intent is None, not turn.is_request, turn.rank) for turn in turns]
    return order.index(min(order))


def reason_turns(turns: Sequence[JudgedTurn[T]]) -> list[int]:
    """For each distinct intent its best-ranked turn, the main reason first."""
    first_with: dict[T, int] = {}
    for index in sorted(range(len(turns)), key=lambda each: turns[each].rank):
        if (intent := turns[index].intent) is not None:
            first_with.setdefault(intent, index)
    return list(first_with.values())
