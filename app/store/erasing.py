"""Erases rows for good: from the corpus, from its models, and from the imports still to come."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import InvalidError
from app.formats.text import listed
from app.store import Store, corpora, forgetting, holdings, lookup, purging
from app.store.database import chunks
from app.store.marks import MARK, hashes, marks_of, plain_id
from app.store.tables import Tombstone, Utterance
from models.arrays import Ints

TOMBSTONE_COLUMNS = ("utterance_id", "corpus_id", "with_conversation", *(MARK.names or ()))


def erase(
    store: Store, corpus_id: str, ids: Collection[int], external_ids: Collection[str], conversation_ids: Collection[str]
) -> int:
    """Gives the number of rows removed."""
    if placeholders := [each for each in (*external_ids, *conversation_ids) if not plain_id(each)]:
        raise InvalidError(
            f"Unrelated rows can share an id such as {listed(placeholders, 3)}. Erase those by their `utterance_ids`."
        )
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        corpora.check_idle(session, corpus_id)
        holdings.check_rows(store, session, corpus_id, ids)
        turns = _in_conversations(session, corpus_id, conversation_ids)
        erased = np.array(sorted({*ids, *turns, *_with_ids(store, session, corpus_id, external_ids)}), dtype=np.int64)
        if len(erased):
            corpus.revision += 1
            corpus.rows_revision = corpus.revision
            _bury(store, session, corpus_id, erased, turns)
            with (
                forgetting.forgetting(store, session, corpus, erased),
                holdings.recounting(store, session, corpus, erased),
            ):
                for chunk in chunks(erased.tolist()):
                    purging.delete_rows(store, session, corpus_id, chunk)
            purging.recount_models(session, corpus_id)
    store.database.scrub()  # Even if nothing matched: this may be the retry of an erasure that was cut short.
    return len(erased)


def _with_ids(store: Store, session: Session, corpus_id: str, external_ids: Collection[str]) -> set[int]:
    keys = hashes(corpus_id, list(map(plain_id, external_ids))).tolist()
    query = select(Utterance.id).where(store.database.among(Utterance.id_key, keys), holdings.in_corpus(corpus_id))
    return set(session.scalars(query))


def _in_conversations(session: Session, corpus_id: str, conversation_ids: Collection[str]) -> set[int]:
    spellings = {each for given in conversation_ids for each in (given, plain_id(given), f"{plain_id(given)}.0")}
    query = select(Utterance.id).where(Utterance.corpus_id == corpus_id, Utterance.conversation_id.in_(spellings))
    return set(session.scalars(query.where(holdings.in_corpus(corpus_id)))) if spellings else set()


def _bury(store: Store, session: Session, corpus_id: str, ids: Ints, turns: Collection[int]) -> None:
    for rows in holdings.rows(store, session, ids):
        marks = marks_of(corpus_id, rows).tolist()
        tombstones = [(row.id, corpus_id, row.id in turns, *mark) for row, mark in zip(rows, marks, strict=True)]
        store.database.insert_many(session, Tombstone, TOMBSTONE_COLUMNS, tombstones)
