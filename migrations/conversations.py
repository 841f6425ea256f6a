"""Gives the rows of schema 0001 their conversations, import after import, as uploading them today would."""

from collections.abc import Iterator
from datetime import UTC
from typing import Any

import numpy as np
import sqlalchemy as sa

from app.formats.ids import count_from_one, counter_in, plain_id
from app.formats.records import Utterance
from app.store import series
from app.store.database import CHUNK, chunks
from app.store.marks import MARK, marks_of

TURN = np.dtype([("id", "i8"), ("series", "i8"), ("marks", MARK)])


def convert(connection: sa.Connection) -> None:
    schema = sa.MetaData()
    schema.reflect(connection)
    corpora, rows = schema.tables["corpora"], schema.tables["utterances"]
    place = rows.update().where(rows.c.id == sa.bindparam("row"))
    for corpus_id in connection.scalars(sa.select(corpora.c.id)).all():
        turns = _turns(connection, schema, corpus_id)
        keys = turns["marks"]["conversation"]
        for chunk in chunks(zip(map(int, turns["id"]), map(int, keys), map(int, turns["series"]), strict=True)):
            connection.execute(place, [{"row": row, "conversation_key": key, "series": n} for row, key, n in chunk])
        n_conversations = len(np.unique(keys + turns["series"]))
        connection.execute(corpora.update().filter_by(id=corpus_id).values(n_conversations=n_conversations))


def _turns(connection: sa.Connection, schema: sa.MetaData, corpus_id: str) -> Any:
    imports, turns = schema.tables["imports"], np.empty(0, TURN)
    published = imports.select().filter_by(corpus_id=corpus_id, state="published").order_by(imports.c.revision)
    for each in connection.execute(published).all():
        pieces, counters = [turns[:0]], set[int | None]()
        for rows in _rows(connection, schema, each.id):
            pieces.append(piece := np.zeros(len(rows), TURN))
            piece["id"], piece["marks"] = [row.id for row in rows], marks_of(corpus_id, list(map(_record, rows)))
            counters.update(counter_in(row.conversation_id) for row in rows)
        new = np.concatenate(pieces)
        marks = new["marks"]
        old = turns[np.isin(turns["marks"]["conversation"], marks["conversation"])]
        is_counted = each.source == "file" and count_from_one(counters)
        new["series"] = series.choose(old["marks"], old["series"], marks, marks, counts_from_one=is_counted)
        turns = np.append(turns, new[~np.isin(new["id"], old["id"])])
    return turns


def _rows(connection: sa.Connection, schema: sa.MetaData, import_id: str) -> Iterator[list[sa.Row[Any]]]:
    """Those of the import that name a conversation, a chunk at a time."""
    rows, deliveries = schema.tables["utterances"], schema.tables["deliveries"]
    query = sa.select(rows.c.id, rows.c.text, rows.c.conversation_id, rows.c.timestamp)
    query = query.join_from(deliveries, rows, rows.c.id == deliveries.c.utterance_id)
    query = query.where(deliveries.c.import_id == import_id, rows.c.conversation_id.is_not(None))
    query, last = query.order_by(deliveries.c.utterance_id).limit(CHUNK), 0
    while chunk := connection.execute(query.where(deliveries.c.utterance_id > last)).all():
        last = chunk[-1].id
        yield [row for row in chunk if plain_id(row.conversation_id)]


def _record(row: sa.Row[Any]) -> Utterance:
    time = row.timestamp and row.timestamp.replace(tzinfo=UTC)
    return Utterance(row.text, conversation_id=row.conversation_id, timestamp=time)
