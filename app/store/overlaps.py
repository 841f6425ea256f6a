"""What an upload has in common with a corpus's rows, the erased ones included."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from app.store import Store, conversations, holdings, series
from app.store.database import chunks
from app.store.marks import (
    MARK,
    Marks,
    content_keys,
    has_context,
    has_id,
    has_time_of_day,
    has_trusted_id,
    marks_of,
    minutes,
)
from app.store.matching import UNMATCHED, Matching
from app.store.places import Places, has_conversation
from app.store.tables import Tombstone, Utterance
from models.arrays import Ints, Mask

NEW, ERASED = 0, -1


@dataclass(frozen=True)
class Uploaded:
    """An upload's rows, as numbers."""

    marks: Marks
    places: Places
    counts_from_one: bool
    """Its conversations' ids may mean nothing outside its file."""


@dataclass(frozen=True)
class Overlap:
    targets: Ints
    """For each uploaded row, the id of the stored row that it is, or NEW, or ERASED,"""
    places: Places
    """its place, with the series of its conversation,"""
    is_corrected: Mask
    """and whether its stored row takes all its fields."""
    revised: Ints
    """The uploaded rows that change their stored row, in order,"""
    stored_marks: Marks
    """those stored rows as they are,"""
    is_rewritten: Mask
    """and whether their text changes."""
    n_bare: int
    """New rows that have nothing to be matched by."""
    n_in_doubt: int
    """New rows that have the id of another row."""
    n_simultaneous: int
    """New rows that were said in the same second of a conversation as a row with another text."""
    n_by_date: int
    """Matched rows that have nothing but their text and a date."""
    n_namesakes: int
    """Conversations that have the id of another."""

    @property
    def repeated(self) -> Ints:
        """The stored utterances that the upload has too."""
        is_utterance: Mask = ~self.places["is_agent"]
        return self.targets[(self.targets > NEW) & is_utterance]


def find(store: Store, session: Session, corpus_id: str, uploaded: Uploaded, replaced: Ints) -> Overlap:
    """The upload is a correction of the `replaced` rows, so it has them where only the text agrees."""
    new, places = uploaded.marks, uploaded.places.copy()
    turns = conversations.with_keys(store, session, corpus_id, new["conversation"])
    places["series"], strangers, n_namesakes = _series(store, session, corpus_id, uploaded, replaced, *turns)
    by_id = _having(store, session, corpus_id, Utterance.id_key, new["id"])
    by_content = _having(store, session, corpus_id, Utterance.content_key, content_keys(new))
    ids = np.union1d(np.setdiff1d(np.concatenate([by_id, by_content, turns[0]]), strangers), replaced)
    stored = [marks_of(corpus_id, rows) for rows in holdings.rows(store, session, ids)]
    tombstones, with_conversation = _tombstones(session, corpus_id)
    old = np.concatenate([tombstones, *stored])
    ids = np.concatenate([np.full(len(tombstones), ERASED), ids])

    matching = Matching(old, new)
    matching.match_texts(np.isin(ids, replaced), np.ones(len(new), dtype=bool))
    # Where it cannot be told whether a text is the erased one, it stays out.
    matching.match_texts((ids == ERASED) & _is_vague(old), np.ones(len(new), dtype=bool))
    matching.match_texts(ids == ERASED, _is_vague(new))
    targets = np.append(ids, NEW)[matching.partners]
    targets[_goes_with_erased(uploaded, targets, tombstones[with_conversation])] = ERASED

    repeats = np.flatnonzero(targets > NEW)
    partners = old[matching.partners[repeats]]
    is_corrected = np.isin(targets, replaced)
    is_revised = _says_more(new[repeats], partners) | (is_corrected[repeats] & (new[repeats] != partners))
    is_new = (targets == NEW) & ~places["is_agent"]
    only_dated = (new["time"] != 0) & ~has_time_of_day(new) & (new["conversation"] == 0)
    return Overlap(
        targets,
        places,
        is_corrected,
        revised=repeats[is_revised],
        stored_marks=partners[is_revised],
        is_rewritten=(new["text"][repeats] != partners["text"])[is_revised],
        n_bare=int((is_new & ~has_id(new) & ~has_context(new)).sum()),
        n_in_doubt=int((is_new & matching.in_doubt).sum()),
        n_simultaneous=int((is_new & matching.simultaneous & ~has_id(new)).sum()),
        n_by_date=int((only_dated & ~has_id(new) & (matching.partners != UNMATCHED) & ~places["is_agent"]).sum()),
        n_namesakes=n_namesakes,
    )


def takes_id(new: Marks, stored: Marks) -> Mask:
    """A row keeps its id against one that may only number a file's rows."""
    return has_trusted_id(new) | (has_id(new) & ~has_id(stored))


def _series(
    store: Store, session: Session, corpus_id: str, uploaded: Uploaded, replaced: Ints, ids: Ints, stored: Places
) -> tuple[Ints, Ints, int]:
    """Each row's series, the rows of other series that would match by chance, and how many ids get a new one."""
    new, is_spoken = uploaded.marks, ~uploaded.places["is_agent"]
    if not (uploaded.counts_from_one or stored["series"].any()):
        return np.zeros(len(new), dtype=np.int64), ids[:0], 0
    old = np.concatenate([new[:0], *(marks_of(corpus_id, rows) for rows in holdings.rows(store, session, ids))])
    spoken = ~stored["is_agent"]
    chosen = series.choose(
        old[spoken], stored["series"][spoken], new, new[is_spoken], counts_from_one=uploaded.counts_from_one
    )
    chosen *= new["conversation"] != 0

    is_theirs = np.isin(stored["key"] + stored["series"], new["conversation"] + chosen)
    is_stranger = ~is_theirs & ~has_time_of_day(old) & ~has_trusted_id(old)
    namesakes = np.setdiff1d(stored["key"][~np.isin(ids, replaced)], stored["key"][is_theirs])
    return chosen, ids[is_stranger], len(namesakes)


def _goes_with_erased(uploaded: Uploaded, targets: Ints, erased: Marks) -> Mask:
    """The new turns of conversations that were `erased` whole, and agents' turns that would be all that is left."""
    keys, is_agent = uploaded.places["key"], uploaded.places["is_agent"]
    returned = np.intersect1d(keys[targets == ERASED], erased["conversation"])
    if uploaded.counts_from_one:  # Then a shared "hello" does not make it the same conversation.
        agreed = [series.agreeing(erased, marks) for marks in (uploaded.marks, uploaded.marks[~is_agent])]
        returned = np.intersect1d(returned, np.concatenate(agreed))
    bereft = np.setdiff1d(
        np.append(keys[(targets == ERASED) & ~is_agent], erased["conversation"]), keys[(targets != ERASED) & ~is_agent]
    )
    goes: Mask = np.isin(keys, returned) | (is_agent & np.isin(keys, bereft))
    goes &= (targets == NEW) & has_conversation(uploaded.places)
    return goes


def _says_more(new: Marks, stored: Marks) -> Mask:
    differs: Mask = takes_id(new, stored) & (new["id"] != stored["id"])
    for field in ("text", "conversation"):
        differs |= (new[field] != 0) & (new[field] != stored[field])
    differs |= (new["time"] != 0) & (new["time"] != stored["time"]) & (new["time"] != minutes(stored))
    return differs


def _is_vague(marks: Marks) -> Mask:
    return ~has_context(marks) & ~has_trusted_id(marks)


def _having(
    store: Store, session: Session, corpus_id: str, column: InstrumentedAttribute[int | None], keys: Ints
) -> Ints:
    query = select(Utterance.id).where(holdings.is_held(corpus_id))
    found = [
        np.array(session.scalars(query.where(store.database.among(column, chunk))).all(), dtype=np.int64)
        for chunk in chunks(map(int, np.unique(keys[keys != 0])))
    ]
    return np.concatenate([np.empty(0, np.int64), *found])


def _tombstones(session: Session, corpus_id: str) -> tuple[Marks, Mask]:
    query = select(*(getattr(Tombstone, name) for name in MARK.names or ()), Tombstone.with_conversation)
    rows = session.execute(query.where(Tombstone.corpus_id == corpus_id)).all()
    return np.array([tuple(row[:-1]) for row in rows], MARK), np.array([row[-1] for row in rows], dtype=bool)
