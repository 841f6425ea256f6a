"""Logs of requests to a language model, where each request sends the conversation so far."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from app.formats.fields import Dialogue, Fields, Item, Items
from app.formats.nested.values import flatten, objects
from app.formats.records import CUSTOMER
from app.formats.speakers import is_role, role_of

RESENT = "sent again by a later request"
_SAMPLE_ITEMS = 5000
_PROMPTS = ("system", "developer")


@dataclass(frozen=True, slots=True)
class _Request:
    prefixes: Sequence[int]
    """For each turn, a hash of it and of all before it."""
    has_history: bool
    has_conversation_id: bool


def each_turn_once(items: Items) -> Items:
    """Keeps the longest request of each conversation.

    Among whole conversations, too, one may start with all of another ("hello"). So most must, or none is dropped.
    """
    sample = list(_requests(islice(items(), _SAMPLE_ITEMS)))
    n_continued = len(_continued(sample))
    if not n_continued or 2 * n_continued < sum(request.has_history for request in sample):
        return items
    requests = list(_requests(items()))
    resent = _continued(requests) | _retried(requests)

    def marked() -> Iterator[Item]:
        for number, _, (place, item, flat) in _numbered(items()):
            yield place, item, RESENT if number in resent else flat

    return marked


def _continued(requests: Sequence[_Request]) -> set[int]:
    """The requests that a longer one starts with, matched one to one: two people may say the same."""
    retried = _retried(requests)
    distinct = {
        number: each.prefixes for number, each in enumerate(requests) if each.prefixes and number not in retried
    }
    ending_at = defaultdict(list)
    for number, prefixes in distinct.items():
        ending_at[prefixes[-1]].append(number)
    continued = set()
    for prefixes in distinct.values():
        earlier = next((ending_at[prefix] for prefix in reversed(prefixes[:-1]) if prefix in ending_at), None)
        if earlier:
            continued.add(earlier.pop(0))
    return continued


def _retried(requests: Sequence[_Request]) -> set[int]:
    """The requests that another of the same conversation repeats exactly."""
    known = {
        number: each.prefixes[-1] for number, each in enumerate(requests) if each.prefixes and each.has_conversation_id
    }
    last = {whole: number for number, whole in known.items()}
    return known.keys() - last.values()


def _numbered(items: Iterable[Item]) -> Iterator[tuple[int | None, Dialogue | None, Item]]:
    """Each item with the number of its list of turns, and at the first of its turns with that list."""
    current, number = None, -1
    for item in items:
        dialogue = item[2].dialogue if isinstance(item[2], Fields) else None
        is_first = dialogue is not None and dialogue is not current
        current, number = dialogue or current, number + is_first
        yield number if dialogue else None, dialogue if is_first else None, item


def _requests(items: Iterable[Item]) -> Iterator[_Request]:
    for dialogue in filter(None, (first for _, first, _ in _numbered(items))):
        prefixes, so_far, n_asked = array("q"), hash(dialogue.conversation_id), 0
        for turn in map(flatten, objects(list(dialogue.turns))):
            if turn.get("role") not in _PROMPTS:  # They change from one request to the next.
                so_far = hash((so_far, frozenset(turn.items())))
                prefixes.append(so_far)
                n_asked += any(is_role(value) and role_of(value) == CUSTOMER for value in turn.values())
        yield _Request(prefixes, n_asked > 1, bool(dialogue.conversation_id))
