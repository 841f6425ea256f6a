"""From the intents of a conversation's requests to its reasons for contact."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Intent = TypeVar("Intent", bound=Hashable)


@dataclass(frozen=True)
class Reasons(Generic[Intent]):
    main: int  # The place, among the requests given, of the one that states the main reason.
    intents: list[Intent]  # Each once, the main one first. Empty if no request fits an intent.


def reasons_of(intents: Sequence[Intent | None], lead: int) -> Reasons[Intent]:
    """For one conversation, from each request's intent or None, in order, and the place of its lead among them.

    The lead gives the main reason. If it fits no intent, the next request that fits one does.
    """
    main = next((place for place in range(lead, len(intents)) if intents[place] is not None), lead)
    ordered = [*intents[main:], *intents[:main]] if intents[main] is not None else []
    return Reasons(main, list(dict.fromkeys(intent for intent in ordered if intent is not None)))
