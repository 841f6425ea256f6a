"""A corpus's conversations, with both sides' turns."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sqlalchemy import Row, func, select
from sqlalchemy.orm import Session

from app.errors import NotFoundError
from app.formats.ids import plain_id
from app.formats.text import quoted
from app.store import Store, holdings, lookup
from app.store.database import chunks
from app.store.marks import hashes, is_agents, microseconds
from app.store.paging import Page, Paging, page_of_list, scan
from app.store.places import PLACE, Places, conversations, count_conversations, in_order
from app.store.tables import Corpus, Utterance
from models.arrays import Ints

_PLACES = select(
    Utterance.id,
    func.coalesce(Utterance.conversation_key, 0),
    Utterance.series,
    func.coalesce(Utterance.turn, Utterance.id),  # The first schema kept no places, and its rows stand as uploaded.
    Utterance.timestamp,
    Utterance.role,
)


def around(store: Store, corpus_id: str, row_id: int, paging: Paging) -> Page[Row[Any]]:
    """The turns of this row's conversation, in order. A row that has none stands alone."""
    with store.database.reading() as session:
        holdings.check_rows(store, session, lookup.corpus(session, corpus_id).id, [row_id], agents_too=True)
        ids, places = with_their_conversations(store, session, corpus_id, np.array([row_id]))
        return _page(store, session, ids[in_order(places)] if len(ids) else np.array([row_id]), paging)


def named(store: Store, corpus_id: str, conversation_id: str, paging: Paging) -> Page[Row[Any]]:
    """The turns of the latest conversation with this id, in order."""
    with store.database.reading() as session:
        keys = hashes(lookup.corpus(session, corpus_id).id, [plain_id(conversation_id)])
        ids, places = with_keys(store, session, corpus_id, keys)
        if not len(ids):
            raise NotFoundError(f"The corpus has no conversation {quoted(conversation_id)}.")
        latest = places["series"] == places["series"].max()
        return _page(store, session, ids[latest][in_order(places[latest])], paging)


def turns_at(store: Store, corpus_id: str, revision: int) -> Iterator[tuple[int, int, str | None]]:
    """Each turn's conversation, its id, and its text if it is an agent's, in order, as they were at `revision`."""
    with store.database.reading() as session:
        if not lookup.corpus(session, corpus_id).n_conversations:
            return
    query = _PLACES.where(Utterance.corpus_id == corpus_id, Utterance.conversation_key.is_not(None))
    ids, places = _arrays(scan(store.database, query.where(holdings.is_held(corpus_id, revision)), Utterance.id))
    for order in chunks(in_order(places).tolist()):
        agents = store.database.among(Utterance.id, ids[order][places["is_agent"][order]].tolist())
        with store.database.reading() as session:
            replies = dict(session.execute(select(Utterance.id, Utterance.text).where(agents)).all())
        for conversation, turn_id in zip(conversations(places[order]).tolist(), ids[order].tolist(), strict=True):
            yield conversation, turn_id, replies.get(turn_id)


def with_keys(store: Store, session: Session, corpus_id: str, keys: Ints) -> tuple[Ints, Places]:
    """The corpus's turns under these conversation keys, of every series, by ascending id."""
    query, among = _PLACES.where(holdings.is_held(corpus_id)), store.database.among
    wanted = chunks(np.unique(keys[keys != 0]).tolist())
    queries = (query.where(among(Utterance.conversation_key, chunk)) for chunk in wanted)
    return _arrays(row for each in queries for row in session.connection().execute(each).all())


def with_ids(store: Store, session: Session, ids: Ints) -> tuple[Ints, Places]:
    """Those of the rows that are in a conversation, by ascending id."""
    query = _PLACES.where(Utterance.conversation_key.is_not(None))
    queries = (query.where(store.database.among(Utterance.id, chunk)) for chunk in chunks(ids.tolist()))
    return _arrays(row for each in queries for row in session.connection().execute(each).all())


def with_their_conversations(store: Store, session: Session, corpus_id: str, ids: Ints) -> tuple[Ints, Places]:
    """Every turn of these rows' conversations."""
    _, own = with_ids(store, session, ids)
    found, places = with_keys(store, session, corpus_id, own["key"])
    is_theirs = np.isin(conversations(places), conversations(own))
    return found[is_theirs], places[is_theirs]


def count_out(store: Store, session: Session, corpus: Corpus, ids: Ints) -> None:
    """Call before these rows leave a locked corpus. A conversation goes with its last utterance."""
    if corpus.n_conversations:
        turns, places = with_their_conversations(store, session, corpus.id, ids)
        corpus.n_conversations -= count_conversations(places) - count_conversations(places[~np.isin(turns, ids)])


def _page(store: Store, session: Session, ordered: Ints, paging: Paging) -> Page[Row[Any]]:
    page = page_of_list(ordered.tolist(), paging)
    rows = {row.id: row for chunk in holdings.rows(store, session, np.sort(page.items)) for row in chunk}
    return page.map(rows.__getitem__)


def _arrays(rows: Iterable[Row[*tuple[Any, ...]]]) -> tuple[Ints, Places]:
    ids, places = [np.empty(0, np.int64)], [np.empty(0, PLACE)]
    for chunk in chunks(rows):
        own = np.empty(len(chunk), PLACE)
        own_ids, own["key"], own["series"], own["turn"], times, _ = zip(*chunk, strict=True)
        own["time"], own["is_agent"] = microseconds(times), is_agents(chunk)
        ids.append(np.array(own_ids))
        places.append(own)
    order = np.argsort(np.concatenate(ids))
    return np.concatenate(ids)[order], np.concatenate(places)[order]
