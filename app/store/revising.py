"""Brings stored rows up to date with a later export of them."""

import numpy as np
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from app.formats import records
from app.store import Store, forgetting, holdings
from app.store.marks import lookup_keys, marks_of
from app.store.overlaps import NEW, Overlap, takes_id
from app.store.tables import Corpus, Utterance
from app.store.uploads import Spool


def revise(store: Store, session: Session, corpus: Corpus, spool: Spool, overlap: Overlap) -> None:
    """A row keeps what the later export lacks, unless that export is a correction of it."""
    if not len(overlap.revised):
        return
    ids, marks = overlap.targets[overlap.revised], spool.marks[overlap.revised]
    is_replaced = overlap.is_corrected[overlap.revised]
    takes = {
        "external_id": is_replaced | takes_id(marks, overlap.stored_marks),
        "conversation_id": is_replaced | (marks["conversation"] != 0),
        "timestamp": is_replaced | (marks["time"] != 0),
        "text": np.ones(len(ids), dtype=bool),
    }
    takes["id_is_trusted"], takes["role"] = takes["external_id"], takes["text"]
    rewrite = update(Utterance).where(Utterance.id == bindparam("row"))

    with forgetting.forgetting(store, session, corpus, np.sort(ids[overlap.is_rewritten])):
        start = 0
        for rows, *_ in spool.batches(overlap.places):
            own = np.arange(*np.searchsorted(overlap.revised, [start, start + len(rows)]))
            stored = {row.id: row for chunk in holdings.rows(store, session, np.sort(ids[own])) for row in chunk}
            merged = [
                {
                    name: getattr(rows[overlap.revised[i] - start] if mask[i] else stored[ids[i]], name)
                    for name, mask in takes.items()
                }
                for i in own
            ]
            keys = lookup_keys(marks_of(corpus.id, [records.Utterance(**values) for values in merged]))
            for values, row_id, (id_key, content_key) in zip(merged, ids[own].tolist(), keys, strict=True):
                values.update(row=row_id, id_key=id_key, content_key=content_key)
            if merged:
                session.connection().execute(rewrite, merged)
            start += len(rows)


def revise_metadata(store: Store, session: Session, spool: Spool, overlap: Overlap, *, is_replacing: bool) -> None:
    """A later export's values win, field by field. Only a file in an import's place also takes fields away."""
    if not len(overlap.repeated):
        return
    rewrite = update(Utterance).where(Utterance.id == bindparam("row"))
    targets = zip(overlap.targets.tolist(), overlap.is_corrected.tolist(), strict=True)
    for rows, *_ in spool.batches(overlap.places):
        repeats = {
            row_id: (row.metadata, is_replacing and is_corrected)
            for row, (row_id, is_corrected) in zip(rows, targets, strict=False)
            if row_id > NEW
        }
        query = select(Utterance.id, Utterance.other_columns).where(store.database.among(Utterance.id, list(repeats)))
        changes = []
        for row_id, stored in session.connection().execute(query).all():
            given, is_replaced = repeats[row_id]
            merged = given if is_replaced or not stored else stored | (given or {})
            if merged != stored:
                changes.append({"row": row_id, "metadata": merged})
        if changes:
            session.connection().execute(rewrite, changes)
