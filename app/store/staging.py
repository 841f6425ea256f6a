"""Writes an import's rows in short transactions. Nobody sees them until the import is published."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy.orm import Session

from app.errors import ConflictError, UnavailableError
from app.formats import records
from app.store import Store, lookup, places, purging
from app.store.database import CHUNK
from app.store.marks import lookup_keys
from app.store.overlaps import NEW
from app.store.tables import Corpus, Delivery, Import, State, Utterance, now
from app.store.uploads import Batch, Upload
from models.arrays import Ints

COLUMNS = ("id", "corpus_id", "id_key", "content_key", *records.FIELDS)
DELIVERY_COLUMNS = ("utterance_id", "import_id", "label")


@dataclass
class Staged:
    import_id: str
    new_rows: Counter[str | None] = field(default_factory=Counter)
    """The utterances, by label."""
    conversations: set[int] = field(default_factory=set)
    """Those of the new utterances."""
    labels: set[str | None] = field(default_factory=set)
    """Those of the repeated rows too."""


@contextmanager
def staged(
    store: Store, corpus: Corpus, upload: Upload, batches: Iterable[Batch], targets: Ints | None = None
) -> Iterator[Staged]:
    """What is still unpublished on the way out is removed. Without an overlap's `targets`, every row is new."""
    with store.database.writing() as session:
        lookup.corpus(session, corpus.id, lock=True, state=State(corpus.state))
        session.add(row := Import(corpus_id=corpus.id, source=upload.source, filename=upload.filename))
    try:
        result, start = Staged(row.id), 0
        for rows, marks, own_places in batches:
            own = np.full(len(rows), NEW) if targets is None else targets[start : start + len(rows)]
            start += len(rows)
            new = [each for each, target in zip(rows, own.tolist(), strict=True) if target == NEW]
            repeated = [(id_, row.id, each.label) for each, id_ in zip(rows, own.tolist(), strict=True) if id_ > NEW]
            result.new_rows.update(each.label for each in new if each.role == records.CUSTOMER)
            result.labels.update(result.new_rows, (label for *_, label in repeated))
            keys, placed = lookup_keys(marks[own == NEW]), own_places[own == NEW]
            result.conversations.update(places.spoken_in(placed).tolist())
            with store.database.writing() as session:
                still_staged(session, row.id).updated_at = now()
                insert(store, session, row, new, keys, placed if places.has_conversation(placed).any() else None)
                store.database.insert_many(session, Delivery, DELIVERY_COLUMNS, repeated)
        if start >= CHUNK:
            store.database.analyze(Utterance)
            store.database.analyze(Delivery)
        yield result
    finally:
        with suppress(UnavailableError):  # The sweep will see to it.
            purging.discard_staged_import(store, row.id)


def insert(
    store: Store,
    session: Session,
    bringing: Import,
    rows: Sequence[records.Utterance],
    keys: Sequence[tuple[int | None, int | None]],
    placed: places.Places | None = None,
) -> None:
    """Add new rows, each with its lookup keys, its delivery and any place in a conversation."""
    ids, corpus_id, import_id = (
        store.database.reserve_ids(session, Utterance, len(rows)),
        bringing.corpus_id,
        bringing.id,
    )
    values = [(id_, corpus_id, *key, *records.values_of(row)) for id_, key, row in zip(ids, keys, rows, strict=True)]
    if placed is not None:
        values = [own + place for own, place in zip(values, places.as_columns(placed), strict=True)]
    store.database.insert_many(session, Utterance, COLUMNS if placed is None else COLUMNS + places.COLUMNS, values)
    deliveries = [(id_, import_id, row.label) for id_, row in zip(ids, rows, strict=True)]
    store.database.insert_many(session, Delivery, DELIVERY_COLUMNS, deliveries)


def still_staged(session: Session, import_id: str) -> Import:
    row = session.get(Import, import_id, with_for_update=True)
    if not row or row.state != State.STAGED:
        raise ConflictError("The upload was abandoned: its corpus was deleted, or it stalled. Nothing was added.")
    return row
