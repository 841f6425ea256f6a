"""Erases rows for good: from the corpus, from its models, and from the imports still to come."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import InvalidError
from app.formats.ids import plain_id
from app.formats.text import listed
from app.store import Store, conversations, corpora, forgetting, holdings, lookup, places, purging
from app.store.database import chunks
from app.store.marks import MARK, as_agents, hashes, marks_of
from app.store.tables import Tombstone, Utterance
from models.arrays import Ints

TOMBSTONE_COLUMNS = ("utterance_id", "corpus_id", "with_conversation", *(MARK.names or ()))


def erase(
    store: Store, corpus_id: str, ids: Collection[int], external_ids: Collection[str], conversation_ids: Collection[str]
) -> tuple[int, int]:
    """Gives the numbers of utterances and of agents' turns removed."""
    if placeholders := [each for each in (*external_ids, *conversation_ids) if not plain_id(each)]:
        raise InvalidError(
            f"Unrelated rows can share an id such as {listed(placeholders, 3)}. Erase those by their `utterance_ids`."
        )
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        corpora.check_idle(session, corpus_id)
        holdings.check_rows(store, session, corpus_id, ids, agents_too=True)
        whole, _ = conversations.with_keys(store, session, corpus_id, _keys(corpus_id, conversation_ids))
        named = np.array(sorted({*ids, *whole, *_with_ids(store, session, corpus_id, external_ids)}), dtype=np.int64)
        erased = np.union1d(named, _left_alone(store, session, corpus_id, named))
        utterances = holdings.without_agents(store, session, erased)
        if len(erased):
            corpus.revision += 1
            corpus.rows_revision = corpus.revision
            _bury(store, session, corpus_id, erased, set(whole.tolist()))
            conversations.count_out(store, session, corpus, erased)
            with (
                forgetting.forgetting(store, session, corpus, erased),
                holdings.recounting(store, session, corpus, utterances),
            ):
                for chunk in chunks(erased.tolist()):
                    purging.delete_rows(store, session, corpus_id, chunk)
            purging.recount_models(session, corpus_id)
    store.database.scrub()  # Even if nothing matched: this may be the retry of an erasure that was cut short.
    return len(utterances), len(erased) - len(utterances)


def _keys(corpus_id: str, written: Collection[str]) -> Ints:
    return hashes(corpus_id, list(map(plain_id, written)))


def _with_ids(store: Store, session: Session, corpus_id: str, external_ids: Collection[str]) -> set[int]:
    keys = _keys(corpus_id, external_ids)
    has_id = store.database.among(Utterance.id_key, np.append(keys, as_agents(keys)).tolist())
    return set(session.scalars(select(Utterance.id).where(has_id, holdings.is_held(corpus_id))))


def _left_alone(store: Store, session: Session, corpus_id: str, erased: Ints) -> Ints:
    """The turns of the conversations in which no utterance would remain. An agent's may repeat what was said."""
    ids, turns = conversations.with_their_conversations(store, session, corpus_id, erased)
    return ids[~np.isin(places.conversations(turns), places.spoken_in(turns[~np.isin(ids, erased)]))]


def _bury(store: Store, session: Session, corpus_id: str, ids: Ints, turns: Collection[int]) -> None:
    for rows in holdings.rows(store, session, ids):
        marks = marks_of(corpus_id, rows).tolist()
        tombstones = [(row.id, corpus_id, row.id in turns, *mark) for row, mark in zip(rows, marks, strict=True)]
        store.database.insert_many(session, Tombstone, TOMBSTONE_COLUMNS, tombstones)
