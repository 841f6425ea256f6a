"""Brings stored rows up to date with a later export of them."""

import numpy as np
from sqlalchemy import bindparam, update
from sqlalchemy.orm import Session

from app.formats import records
from app.store import Store, forgetting, holdings
from app.store.marks import lookup_keys, marks_of
from app.store.overlaps import Overlap, takes_id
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
