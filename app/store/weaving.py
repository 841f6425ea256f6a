"""Fits an upload's turns into the conversations that the corpus has."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import bindparam, update
from sqlalchemy.orm import Session

from app.store import Store
from app.store import conversations as stored
from app.store.database import chunks
from app.store.marks import Marks, has_time_of_day, has_trusted_id
from app.store.overlaps import NEW, Overlap
from app.store.places import (
    COLUMNS,
    Places,
    as_columns,
    by_conversation,
    conversations,
    count_conversations,
    has_conversation,
)
from app.store.tables import Corpus, Utterance
from models.arrays import Ints, Mask


@dataclass(frozen=True)
class Weave:
    places: Places
    """Of each uploaded row."""
    moved: Ints
    """The stored rows whose place changes,"""
    moved_to: Places
    """and their new places."""
    n_conversations: int
    """The number that the corpus gains."""


def plan(store: Store, session: Session, corpus: Corpus, marks: Marks, overlap: Overlap) -> Weave:
    targets, places = overlap.targets, overlap.places.copy()
    matched = np.flatnonzero(targets > NEW)
    held = np.zeros_like(places)
    if corpus.n_conversations:
        ids, found = stored.with_ids(store, session, targets[matched])
        placed = matched[np.isin(targets[matched], ids)]
        held[placed] = found[ids.searchsorted(targets[placed])]
    _adopt(places, held, marks, overlap.is_corrected)

    # A stored row follows an upload that names its conversation, that corrects it, or that is the first to give it one.
    follows = (marks["conversation"] != 0) | overlap.is_corrected | ~has_conversation(held)
    moves = (targets > NEW) & follows & (conversations(places) != conversations(held))
    arrives = moves | (targets == NEW)
    ids, before = stored.with_keys(store, session, corpus.id, np.append(places["key"][arrives], held["key"][moves]))
    stays = ~np.isin(ids, targets[moves])
    ids, staying = ids[stays], before[stays]
    n_gained = count_conversations(np.append(staying, places[arrives])) - count_conversations(before)

    renumbered = _renumber(staying, ids, places, targets, arrives)
    moved = np.append(ids[renumbered], targets[moves])
    return Weave(places, moved, np.append(staying[renumbered], places[moves]), n_gained)


def apply(session: Session, corpus: Corpus, weave: Weave) -> None:
    """The stored rows' part. The new rows are staged with their places."""
    corpus.n_conversations += weave.n_conversations
    move = update(Utterance).where(Utterance.id == bindparam("row"))
    for chunk in chunks(zip(weave.moved.tolist(), as_columns(weave.moved_to), strict=True)):
        session.connection().execute(move, [dict(zip(COLUMNS, place, strict=True), row=row) for row, place in chunk])


def _adopt(places: Places, held: Places, marks: Marks, is_corrected: Mask) -> None:
    """A conversation with no id is the stored one with which it surely shares a turn."""
    is_nameless = has_conversation(places) & (marks["conversation"] == 0)
    is_sure = has_conversation(held) & (has_time_of_day(marks) | has_trusted_id(marks)) & ~is_corrected
    witnesses = np.flatnonzero(is_nameless & is_sure)
    keys, firsts = np.unique(places["key"][witnesses], return_index=True)
    adopted = np.isin(places["key"], keys)
    sources = held[witnesses[firsts]][keys.searchsorted(places["key"][adopted])]
    places["key"][adopted], places["series"][adopted] = sources["key"], sources["series"]


def _renumber(staying: Places, ids: Ints, places: Places, targets: Ints, arrives: Mask) -> Mask:
    """Numbers the turns of each stored conversation that gains some. Gives the stored ones that changed."""
    numbers = conversations(places)
    growing = np.intersect1d(numbers[arrives], conversations(staying))
    uploaded = np.flatnonzero(np.isin(numbers, growing) & (arrives | np.isin(targets, ids)))
    both = np.append(staying, places[uploaded])
    # Each uploaded turn as an index into `both`: that of its stored row, or else its own.
    indexes = np.where(arrives[uploaded], len(ids) + np.arange(len(uploaded)), ids.searchsorted(targets[uploaded]))
    own = by_conversation(staying)
    for conversation, turns in by_conversation(places[uploaded]).items():
        merged = _merged(own[conversation], indexes[turns].tolist(), both["is_agent"])
        both["turn"][merged] = np.arange(len(merged))
    changed: Mask = both["turn"][: len(ids)] != staying["turn"]
    staying["turn"], places["turn"][uploaded] = both["turn"][: len(ids)], both["turn"][len(ids) :]
    return changed


def _merged(old: list[int], new: list[int], is_agent: Mask) -> list[int]:
    """One order that keeps both. The turns that they share say where the others go; with none, at the end."""
    spoken = [turn for turn in old if not is_agent[turn]] or old
    position = {turn: number for number, turn in enumerate(old)}
    shared = [position[turn] for turn in new if turn in position]
    # Exports overlap at an end. A match in the middle alone is a "yes" that was said again.
    if spoken[0] not in new and spoken[-1] not in new:
        return old + [turn for turn in new if turn not in position]
    ahead = [len(old), *reversed(shared)]
    merged, done = old[: ahead[-1]], ahead[-1]
    for turn in new:
        if turn in position:
            reached = max(done, ahead.pop() + 1)
            merged += old[done:reached]
        else:  # A reply comes straight after what it answers, and a customer's turn after any replies.
            reached = done if is_agent[turn] else max(done, ahead[-1])
            merged += [*old[done:reached], turn]
        done = reached
    return merged + old[done:]
