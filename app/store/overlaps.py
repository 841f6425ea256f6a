"""What an upload has in common with a corpus's rows, the erased ones included."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from app.store import Store, holdings
from app.store.database import chunks
from app.store.marks import MARK, Marks, content_keys, has_context, has_id, has_time_of_day, has_trusted_id, marks_of
from app.store.matching import UNMATCHED, Matching
from app.store.tables import Tombstone, Utterance
from models.arrays import Ints, Mask

NEW, ERASED = 0, -1


@dataclass(frozen=True)
class Overlap:
    targets: Ints
    """For each uploaded row, the id of the stored row that it is, or NEW, or ERASED."""
    revised: Ints
    """The uploaded rows that change their stored row, in order,"""
    stored_marks: Marks
    """and those stored rows as they are."""
    n_bare: int
    """New rows that have nothing to be matched by."""
    n_in_doubt: int
    """New rows that have the id of another row."""
    n_by_date: int
    """Matched rows that have nothing but their text and a date."""

    @property
    def repeated(self) -> Ints:
        return self.targets[self.targets > NEW]


def find(store: Store, session: Session, corpus_id: str, new: Marks, replacing: str | None) -> Overlap:
    """A file that replaces an import is a correction of it, so their rows are one where only the text agrees."""
    replaced = holdings.exclusive_rows(session, replacing) if replacing else np.empty(0, np.int64)
    by_id = _having(store, session, corpus_id, Utterance.id_key, new["id"])
    by_content = _having(store, session, corpus_id, Utterance.content_key, content_keys(new))
    ids = np.unique(np.concatenate([by_id, by_content, replaced]))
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
    # Turns of an erased conversation that the corpus never had go with those that it had.
    returned = np.intersect1d(new["conversation"][targets == ERASED], tombstones["conversation"][with_conversation])
    targets[np.isin(new["conversation"], returned) & (targets == NEW)] = ERASED

    repeats = np.flatnonzero(targets > NEW)
    partners = old[matching.partners[repeats]]
    is_revised = _says_more(new[repeats], partners) | (np.isin(targets[repeats], replaced) & (new[repeats] != partners))
    is_new = targets == NEW
    only_dated = (new["time"] != 0) & ~has_time_of_day(new) & (new["conversation"] == 0)
    return Overlap(
        targets,
        revised=repeats[is_revised],
        stored_marks=partners[is_revised],
        n_bare=int((is_new & ~has_id(new) & ~has_context(new)).sum()),
        n_in_doubt=int((is_new & matching.in_doubt).sum()),
        n_by_date=int((only_dated & ~has_id(new) & (matching.partners != UNMATCHED)).sum()),
    )


def takes_id(new: Marks, stored: Marks) -> Mask:
    """A row keeps its id against one that may only number a file's rows."""
    return has_trusted_id(new) | (has_id(new) & ~has_id(stored))


def _says_more(new: Marks, stored: Marks) -> Mask:
    differs: Mask = takes_id(new, stored) & (new["id"] != stored["id"])
    for field in ("text", "conversation", "time"):
        differs |= (new[field] != 0) & (new[field] != stored[field])
    return differs


def _is_vague(marks: Marks) -> Mask:
    return ~has_context(marks) & ~has_trusted_id(marks)


def _having(
    store: Store, session: Session, corpus_id: str, column: InstrumentedAttribute[int | None], keys: Ints
) -> Ints:
    query = select(Utterance.id).where(holdings.in_corpus(corpus_id))
    found = [
        np.array(session.scalars(query.where(store.database.among(column, chunk))).all(), dtype=np.int64)
        for chunk in chunks(map(int, np.unique(keys[keys != 0])))
    ]
    return np.concatenate([np.empty(0, np.int64), *found])


def _tombstones(session: Session, corpus_id: str) -> tuple[Marks, Mask]:
    query = select(*(getattr(Tombstone, name) for name in MARK.names or ()), Tombstone.with_conversation)
    rows = session.execute(query.where(Tombstone.corpus_id == corpus_id)).all()
    return np.array([tuple(row[:-1]) for row in rows], MARK), np.array([row[-1] for row in rows], dtype=bool)
