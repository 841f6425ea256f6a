"""A row's place in its conversation as a few numbers, and the order that follows from them."""

import numpy as np
from numpy.typing import NDArray

from models.arrays import Ints, Mask

PLACE = np.dtype([("key", "i8"), ("series", "i4"), ("turn", "i8"), ("time", "i8"), ("is_agent", "?")])
"""The first three are a row's columns; `key` is 0 outside a conversation. `time` is as in its marks."""
Places = NDArray[np.void]
COLUMNS = ("conversation_key", "series", "turn")


def conversations(places: Places) -> Ints:
    """A number for each row's conversation, or 0."""
    numbers: Ints = places["key"] + places["series"]
    return numbers


def has_conversation(places: Places) -> Mask:
    placed: Mask = places["key"] != 0
    return placed


def spoken_in(places: Places) -> Ints:
    """The conversations that hold an utterance. Only those count."""
    return np.unique(conversations(places[has_conversation(places) & ~places["is_agent"]]))


def count_conversations(places: Places) -> int:
    return len(spoken_in(places))


def as_columns(places: Places) -> list[tuple[int | None, int, int | None]]:
    values = places[["key", "series", "turn"]].tolist()
    return [(key, series, turn) if key else (None, 0, None) for key, series, turn in values]


def in_order(places: Places) -> Ints:
    """Indexes that give conversation after conversation, each by time. A turn without one follows the turn before."""
    by_turn = np.lexsort((places["turn"], conversations(places)))
    own, times = conversations(places)[by_turn], places["time"][by_turn]
    filled = times[_latest((times != 0) | _starts(own))]
    return by_turn[np.lexsort((filled, own))]


def by_conversation(places: Places) -> dict[int, list[int]]:
    """The indexes of each conversation's turns, in order."""
    order = in_order(places)
    turns: dict[int, list[int]] = {}
    for conversation, index in zip(conversations(places)[order].tolist(), order.tolist(), strict=True):
        turns.setdefault(conversation, []).append(index)
    return turns


def is_newest_first(places: Places) -> bool:
    """Whether times mostly fall within the conversations of these rows, which are in their file's order."""
    timed = places[has_conversation(places) & (places["time"] != 0)]
    timed = timed[np.argsort(timed["key"], kind="stable")]
    steps = np.diff(timed["time"])[~_starts(timed["key"])[1:]]
    return bool(np.sign(steps).sum() < 0)


def _starts(values: Ints) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _latest(chosen: Mask) -> Ints:
    """For each position, the last chosen one up to it."""
    return np.maximum.accumulate(np.arange(len(chosen)) * chosen)
