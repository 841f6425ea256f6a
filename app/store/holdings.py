"""Which rows a corpus holds, through which imports and under which labels, and the counts of all that."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Row, ScalarSelect, case, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from app.errors import InvalidError, NotFoundError
from app.formats.limits import Limits
from app.formats.records import AGENT, CUSTOMER, FIELDS, METADATA_FIELDS
from app.formats.text import listed
from app.store import Store
from app.store.database import chunks
from app.store.tables import Corpus, Delivery, Import, Labeling, State, Utterance
from models.arrays import Ints

# SQLAlchemy keeps the name `metadata` for itself.
FIELD_COLUMNS = tuple(
    Utterance.other_columns.label(name) if name == "metadata" else getattr(Utterance, name) for name in FIELDS
)
Tally = Counter[tuple[str, Any]]
"""Rows by ("label", the label), or by (a count of `Import`, that import's revision)."""


def published_in(corpus_id: str, revision: int | None = None) -> ColumnElement[bool]:
    """A condition on `Import`."""
    published = (Import.corpus_id == corpus_id) & (Import.state == State.PUBLISHED)
    return published if revision is None else published & (Import.revision <= revision)


def in_corpus(corpus_id: str, revision: int | None = None) -> ColumnElement[bool]:
    """A condition on `Utterance`: it is one of the corpus's utterances, now or at a revision."""
    return (Utterance.role == CUSTOMER) & is_held(corpus_id, revision)


def is_held(corpus_id: str, revision: int | None = None) -> ColumnElement[bool]:
    """As `in_corpus`, but true of agents' turns too."""
    # Not EXISTS, which planners would turn into a join that starts from the imports and reads all their rows.
    first = select(func.min(_published_at(corpus_id, revision))).where(Delivery.utterance_id == Utterance.id)
    return first.select_from(Delivery).scalar_subquery().is_not(None)


def imported_label(corpus_id: str, revision: int | None = None) -> ScalarSelect[Any]:
    """The label that the last import to give an `Utterance` one gave it."""
    published_at = _published_at(corpus_id, revision)
    labeled = select(Delivery.label).where(Delivery.utterance_id == Utterance.id, Delivery.label.is_not(None))
    return labeled.where(published_at.is_not(None)).order_by(published_at.desc()).limit(1).scalar_subquery()


def _published_at(corpus_id: str, revision: int | None = None) -> ScalarSelect[Any]:
    """The revision of a `Delivery`, or null while it does not count."""
    its_import = select(Import.revision).where(Import.id == Delivery.import_id, published_in(corpus_id, revision))
    return its_import.correlate(Delivery).scalar_subquery()


def check_rows(store: Store, session: Session, corpus_id: str, ids: Iterable[int], *, agents_too: bool = False) -> None:
    wanted, allowed = sorted(set(ids)), is_held if agents_too else in_corpus
    query = select(Utterance.id).where(store.database.among(Utterance.id, wanted), allowed(corpus_id))
    if missing := sorted(set(wanted) - set(session.scalars(query))):
        raise NotFoundError(f"The corpus has no utterances with the ids {listed(missing)}. Nothing was changed.")


def rows(store: Store, session: Session, ids: Ints) -> Iterator[Sequence[Row[Any]]]:
    """The id and the fields of each, a chunk at a time. `ids` are in ascending order."""
    query = select(Utterance.id, *FIELD_COLUMNS).order_by(Utterance.id)
    for chunk in chunks(map(int, ids)):
        yield session.connection().execute(query.where(store.database.among(Utterance.id, chunk))).all()


def without_agents(store: Store, session: Session, ids: Ints) -> Ints:
    query = select(Utterance.id).where(Utterance.role == AGENT)
    queries = (query.where(store.database.among(Utterance.id, chunk)) for chunk in chunks(ids.tolist()))
    return ids[~np.isin(ids, [row_id for each in queries for row_id in session.scalars(each)])]


def rows_of_import(session: Session, import_id: str, *conditions: ColumnElement[bool]) -> Ints:
    query = select(Delivery.utterance_id).where(Delivery.import_id == import_id, *conditions)
    found = session.connection().execute(query.order_by(Delivery.utterance_id).execution_options(yield_per=10_000))
    return np.fromiter(found.scalars(), np.int64)


def exclusive_rows(session: Session, import_id: str) -> Ints:
    """Those that no other published import has."""
    other = aliased(Delivery)
    is_published = select(Import.state == State.PUBLISHED).where(Import.id == other.import_id).scalar_subquery()
    shared = exists().where(other.utterance_id == Delivery.utterance_id, other.import_id != import_id, is_published)
    return rows_of_import(session, import_id, ~shared)


@contextmanager
def recounting(store: Store, session: Session, corpus: Corpus, ids: Ints) -> Iterator[None]:
    """Keeps labels and counts right through a change to these utterances' deliveries or labelings. Lock the corpus."""
    change: Tally = Counter()
    for chunk in chunks(map(int, ids)):
        change.subtract(_tally(store, session, corpus.id, chunk))
    yield
    session.flush()
    for chunk in chunks(map(int, ids)):
        _relabel(store, session, corpus.id, chunk)
        change.update(_tally(store, session, corpus.id, chunk))
    add_up(session, corpus, change)


def tally_of_new_rows(revision: int | None, labels: Counter[str | None]) -> Tally:
    """For rows that only the import of this revision has."""
    counts = {(count, revision): labels.total() for count in ("n_utterances", "n_added", "n_exclusive")}
    return Counter(counts | {("label", label): n_rows for label, n_rows in labels.items()})


def add_up(session: Session, corpus: Corpus, change: Tally) -> None:
    labels = Counter(corpus.labels)
    for (count, key), n_rows in change.items():
        if count == "label":
            corpus.n_utterances += n_rows
            labels[key] += n_rows
        elif n_rows:
            counted = update(Import).where(Import.corpus_id == corpus.id, Import.revision == key)
            session.execute(counted.values({count: getattr(Import, count) + n_rows}))
    corpus.labels = dict(sorted((label, n_rows) for label, n_rows in labels.items() if label and n_rows))


def metadata_fields(session: Session, corpus_id: str, besides: str | None = None) -> list[str]:
    """Those that the corpus's imports have kept, in alphabetical order."""
    kept = select(Import.report["metadata_columns"].as_string()).where(published_in(corpus_id), Import.id != besides)
    return sorted({name for names in session.scalars(kept.distinct()) for name in json.loads(names or "[]")})


def check_metadata(session: Session, corpus_id: str) -> None:
    if len(fields := metadata_fields(session, corpus_id)) > METADATA_FIELDS:
        raise InvalidError(
            f"The corpus would have over {METADATA_FIELDS} fields of metadata: {listed(fields)}. "
            "Send fewer, or name those to keep in `metadata_columns`."
        )


def check_labels(corpus: Corpus) -> None:
    if corpus.n_labels > (most := Limits().labels):
        raise InvalidError(f"The corpus would have over {most:,} labels. Check that they are intents, and not ids.")


def _relabel(store: Store, session: Session, corpus_id: str, ids: list[int]) -> None:
    in_force = (Labeling.utterance_id == Utterance.id) & Labeling.undone_at.is_(None)
    last = select(Labeling.label).where(in_force).order_by(Labeling.number.desc()).limit(1).scalar_subquery()
    label = case((exists().where(in_force), last), else_=imported_label(corpus_id))
    outdated = update(Utterance).where(store.database.among(Utterance.id, ids), Utterance.label.is_distinct_from(label))
    session.connection().execute(outdated.values(label=label))


def _tally(store: Store, session: Session, corpus_id: str, ids: list[int]) -> Tally:
    deliveries = select(Delivery.utterance_id, _published_at(corpus_id).label("revision"))
    held = deliveries.where(store.database.among(Delivery.utterance_id, ids)).subquery()
    by_import = select(held.c.revision, func.count()).where(held.c.revision.is_not(None)).group_by(held.c.revision)
    tally: Tally = Counter({("n_utterances", number): n_rows for number, n_rows in session.execute(by_import)})

    label = select(Utterance.label).where(Utterance.id == held.c.utterance_id).scalar_subquery()
    by_row = select(
        label.label("label"), func.min(held.c.revision).label("first"), func.count(held.c.revision).label("n")
    )
    kinds = by_row.group_by(held.c.utterance_id).subquery()
    counted = select(kinds.c.label, kinds.c.first, kinds.c.n, func.count()).group_by(*kinds.c)
    for name, first, n_imports, n_rows in session.execute(counted):
        if n_imports:
            tally["label", name] += n_rows
            tally["n_added", first] += n_rows
            tally["n_exclusive", first] += n_rows * (n_imports == 1)
    return tally
