"""The rows of schema 0001, where each import had copies of its own, as the rows and deliveries of schema 0002.

That schema showed one row of all that shared an `identity`. Those that today's matching takes for one row become one,
under the id that was shown. The others come back.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC
from hashlib import blake2b
from itertools import groupby
from typing import Any

import numpy as np
import sqlalchemy as sa

from app.formats.records import Utterance
from app.store.database import CHUNK, chunks
from app.store.marks import MARK, content_keys, lookup_keys, marks_of
from app.store.matching import UNMATCHED, Matching

COPY = np.dtype([("id", "i8"), ("identity", "i8"), ("is_labeled", "?"), ("import", "i4"), ("marks", MARK)])

DELIVER = """
INSERT INTO deliveries (utterance_id, import_id, label)
SELECT id, import_id, CASE
    WHEN id IN (SELECT utterance_id FROM relabelings)
    THEN (SELECT previous_label FROM relabelings WHERE utterance_id = utterances.id ORDER BY revision LIMIT 1)
    ELSE label END
FROM utterances
"""
JOIN_COPIES = [
    """UPDATE utterances SET (text, external_id, id_is_trusted, conversation_id, timestamp, id_key, content_key) = (
        SELECT text, external_id, id_is_trusted, conversation_id, timestamp, id_key, content_key
        FROM utterances AS latest WHERE latest.id = (SELECT max(id) FROM copies WHERE kept = utterances.id)
    ) WHERE id IN (SELECT kept FROM copies WHERE id > kept)""",
    "UPDATE deliveries SET utterance_id = copies.kept FROM copies WHERE copies.id = utterance_id",
    "UPDATE members SET utterance_id = copies.kept FROM copies WHERE copies.id = utterance_id",
    "DELETE FROM utterances WHERE id IN (SELECT id FROM copies)",
]
RELABEL = """
UPDATE utterances SET label = CASE
    WHEN id IN (SELECT utterance_id FROM labelings)
    THEN (SELECT label FROM labelings WHERE utterance_id = utterances.id ORDER BY number DESC LIMIT 1)
    ELSE (
        SELECT label FROM deliveries JOIN imports ON imports.id = import_id
        WHERE utterance_id = utterances.id AND label IS NOT NULL ORDER BY revision DESC LIMIT 1
    ) END
WHERE id IN (SELECT utterance_id FROM relabelings UNION SELECT kept FROM copies)
"""
HOLDINGS = """
SELECT corpus_id, label, first, n_imports, count(*) FROM utterances JOIN (
    SELECT utterance_id, min(revision) AS first, count(*) AS n_imports
    FROM deliveries JOIN imports ON imports.id = import_id WHERE state = 'published' GROUP BY utterance_id
) AS held ON utterance_id = id GROUP BY corpus_id, label, first, n_imports
"""


def convert(connection: sa.Connection) -> None:
    connection.exec_driver_sql("CREATE TABLE copies (id BIGINT PRIMARY KEY, kept BIGINT NOT NULL)")
    connection.exec_driver_sql("CREATE INDEX ix_copies_kept ON copies (kept)")
    connection.exec_driver_sql(DELIVER)
    schema = sa.MetaData()
    schema.reflect(connection)
    for corpus in connection.execute(schema.tables["corpora"].select()).all():
        kept = _kept_copies(np.concatenate([np.empty(0, COPY), *_keyed_rows(connection, schema, corpus.id)]))
        for chunk in chunks(kept.items()):
            connection.execute(schema.tables["copies"].insert(), [{"id": copy, "kept": row} for copy, row in chunk])
        _record_labels(connection, schema, corpus, kept)
        _follow_examples(connection, schema, corpus.id, kept)
    connection.exec_driver_sql("ANALYZE copies")
    for statement in (*JOIN_COPIES, RELABEL, "DROP TABLE copies"):
        connection.exec_driver_sql(statement)
    _count(connection)


def _keyed_rows(connection: sa.Connection, schema: sa.MetaData, corpus_id: str) -> Iterator[Any]:
    """Give the rows their keys, and yield them as copies, import after import."""
    rows, imports = schema.tables["utterances"], schema.tables["imports"]
    published = sa.select(imports.c.id).filter_by(corpus_id=corpus_id, state="published").order_by(imports.c.revision)
    for number, import_id in enumerate(connection.scalars(published.where(imports.c.source != "traffic")).all()):
        query, last = rows.select().filter_by(import_id=import_id).order_by(rows.c.id).limit(CHUNK), 0
        while chunk := connection.execute(query.where(rows.c.id > last)).all():
            last, records = chunk[-1].id, [_record(row) for row in chunk]
            marks = marks_of(corpus_id, records)
            values = [
                {"row": row.id, "id_is_trusted": record.id_is_trusted, "id_key": id_key, "content_key": content_key}
                for row, record, (id_key, content_key) in zip(chunk, records, lookup_keys(marks), strict=True)
                if id_key or content_key
            ]
            if values:
                connection.execute(rows.update().where(rows.c.id == sa.bindparam("row")), values)
            copies = np.array([(row.id, row.identity or 0, bool(row.label), number, 0) for row in chunk], COPY)
            copies["marks"] = marks
            yield copies


def _record(row: sa.Row[Any]) -> Utterance:
    """An id was trusted if it alone made the row's identity."""
    of_id = blake2b(repr((row.corpus_id, row.external_id)).encode(), digest_size=8).digest()
    is_trusted = not row.external_id or row.identity == int.from_bytes(of_id, signed=True)
    time = row.timestamp and row.timestamp.replace(tzinfo=UTC)
    return Utterance(row.text, None, row.external_id, row.conversation_id, time, is_trusted)


def _kept_copies(copies: Any) -> dict[int, int]:
    """For each copy that goes, the id of the one that stays: the latest with a label, or else the latest."""
    marks, identities = copies["marks"], copies["identity"]
    ids, contents = marks["id"], content_keys(marks)
    firsts = np.arange(len(copies))
    is_repeated = _is_repeated(identities)
    comparable = np.flatnonzero(_is_repeated(ids) | _is_repeated(contents))
    for number in np.unique(copies["import"][is_repeated]):
        new = np.arange(*np.searchsorted(copies["import"], [number, number + 1]))
        old = comparable[(comparable < new[0]) & (firsts[comparable] == comparable)]
        old = old[_is_among(ids[old], ids[new]) | _is_among(contents[old], contents[new])]
        partners = Matching(marks[old], marks[new]).partners
        new, old = new[partners != UNMATCHED], old[partners[partners != UNMATCHED]]
        was_hidden = is_repeated[new] & (identities[new] == identities[old])
        firsts[new[was_hidden]] = old[was_hidden]
        marks[old[was_hidden]] = marks[new[was_hidden]]

    best = np.empty(len(copies), dtype=np.int64)
    worst_first = np.lexsort((copies["id"], copies["is_labeled"]))
    best[firsts[worst_first]] = copies["id"][worst_first]
    goes = best[firsts] != copies["id"]
    return dict(zip(copies["id"][goes].tolist(), best[firsts][goes].tolist(), strict=True))


def _is_repeated(keys: Any) -> Any:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return (counts[inverse] > 1) & (keys != 0)


def _is_among(keys: Any, others: Any) -> Any:
    return np.isin(keys, others) & (keys != 0)


def _record_labels(connection: sa.Connection, schema: sa.MetaData, corpus: sa.Row[Any], kept: dict[int, int]) -> None:
    """Schema 0001 kept the label that a row had before each change, and changed the rows that it hid as well."""
    rows, relabelings = schema.tables["utterances"], schema.tables["relabelings"]
    query = sa.select(relabelings, rows.c.label, rows.c.identity, rows.c.import_id)
    query = query.where(relabelings.c.corpus_id == corpus.id)
    query = query.join(rows, rows.c.id == relabelings.c.utterance_id).order_by(relabelings.c.revision.desc())
    later: dict[int, str | None] = {}
    labels: defaultdict[int, dict[int, str | None]] = defaultdict(dict)
    for number, group in groupby(connection.execute(query).all(), key=lambda change: change.revision):
        changes = sorted(group, key=lambda change: (change.previous_label is not None, change.utterance_id))
        shown_from = {change.identity: change.import_id for change in changes}
        for change in changes:
            if change.identity is None or change.import_id == shown_from[change.identity]:
                row = kept.get(change.utterance_id, change.utterance_id)
                labels[number][row] = later.get(change.utterance_id, change.label)
            later[change.utterance_id] = change.previous_label

    for number, of_rows in labels.items():
        summary = f"Labeled {len(of_rows):,} row{'s' * (len(of_rows) > 1)}"
        decision = {"corpus_id": corpus.id, "number": number}
        made = {"kind": "label", "summary": summary, "created_at": corpus.updated_at}
        connection.execute(schema.tables["decisions"].insert(), decision | made)
        values = [
            decision | {"utterance_id": row, "label": label, "none_of_these": False} for row, label in of_rows.items()
        ]
        connection.execute(schema.tables["labelings"].insert(), values)


def _follow_examples(connection: sa.Connection, schema: sa.MetaData, corpus_id: str, kept: dict[int, int]) -> None:
    intents, models = schema.tables["intents"], schema.tables["models"]
    own = intents.c.model_id.in_(sa.select(models.c.id).filter_by(corpus_id=corpus_id))
    for intent in connection.execute(intents.select().where(own)).all() if kept else ():
        examples = [kept.get(row, row) for row in intent.example_ids]
        connection.execute(
            intents.update().filter_by(model_id=intent.model_id, id=intent.id).values(example_ids=examples)
        )


def _count(connection: sa.Connection) -> None:
    def update(table: str, row_id: str, **values: Any) -> None:
        settings = ", ".join(f"{name} = :{name}" for name in values)
        connection.execute(sa.text(f"UPDATE {table} SET {settings} WHERE id = :id"), values | {"id": row_id})

    labels: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    added, exclusive = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for corpus_id, label, first, n_imports, n_rows in connection.exec_driver_sql(HOLDINGS).all():
        labels[corpus_id][label] += n_rows
        added[corpus_id, first] += n_rows
        exclusive[corpus_id, first] += n_rows * (n_imports == 1)
    for corpus_id, counts in labels.items():
        named = dict(sorted((label, n_rows) for label, n_rows in counts.items() if label))
        update("corpora", corpus_id, n_utterances=counts.total(), labels=json.dumps(named))

    delivered: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    by_label = "SELECT import_id, label, count(*) FROM deliveries GROUP BY import_id, label"
    for import_id, label, n_rows in connection.exec_driver_sql(by_label).all():
        delivered[import_id][label] = n_rows
    for import_id, corpus_id, revision in connection.exec_driver_sql(
        "SELECT id, corpus_id, revision FROM imports"
    ).all():
        update(
            "imports",
            import_id,
            n_utterances=delivered[import_id].total(),
            n_added=added[corpus_id, revision],
            n_exclusive=exclusive[corpus_id, revision],
            labels=json.dumps(sorted(filter(None, delivered[import_id]))),
        )
