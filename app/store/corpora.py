"""Corpora and their rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, select, update
from sqlalchemy.orm import Session

from app.errors import ConflictError, InvalidError
from app.formats.text import listed, quoted
from app.store import Store, lookup, purging
from app.store.holdings import FIELD_COLUMNS, imported_label, in_corpus
from app.store.paging import Page, Paging, page, scan
from app.store.tables import ACTIVE, Alias, Corpus, Job, Model, State, Utterance
from models.taxonomy.decisions import Labelings
from models.taxonomy.declared import Declared
from models.text.names import label_key


def get(store: Store, corpus_id: str) -> Corpus:
    with store.database.reading() as session:
        return lookup.corpus(session, corpus_id)


def newest_first(store: Store, paging: Paging) -> Page[Corpus]:
    with store.database.reading() as session:
        query = select(Corpus).where(Corpus.state == State.PUBLISHED)
        return page(session, query, [Corpus.created_at, Corpus.id], paging, descending=True)


def utterances(
    store: Store, corpus_id: str, conditions: Sequence[ColumnElement[bool]], paging: Paging
) -> Page[Row[Any]]:
    with store.database.reading() as session:
        own = (Utterance.corpus_id == lookup.corpus(session, corpus_id).id) & in_corpus(corpus_id)
        return page(session, select(Utterance.id, *FIELD_COLUMNS).where(own, *conditions), [Utterance.id], paging)


def rows_at(store: Store, corpus_id: str, revision: int, labelings: Labelings) -> Iterator[tuple[int, str, str | None]]:
    """The id, text and label of each utterance that the corpus had at `revision`, in upload order."""
    query = select(Utterance.id, Utterance.text, imported_label(corpus_id, revision))
    query = query.where(Utterance.corpus_id == corpus_id, in_corpus(corpus_id, revision))
    for row_id, text, label in scan(store.database, query, Utterance.id):
        yield row_id, text, labelings[row_id].label if row_id in labelings else label


def texts_of(
    store: Store, corpus_id: str, ids: Collection[int], conditions: Sequence[ColumnElement[bool]] = ()
) -> dict[int, str]:
    with store.database.reading() as session:
        query = select(Utterance.id, Utterance.text).where(store.database.among(Utterance.id, list(ids)))
        return dict(session.execute(query.where(in_corpus(corpus_id), *conditions)).all())


def declare(store: Store, corpus_id: str, intents: Sequence[Declared]) -> Corpus:
    """These take the place of all that were declared before."""
    spellings: dict[str, str] = {}
    for intent in intents:
        if not (key := label_key(intent.name)):
            raise InvalidError(f"The name {quoted(intent.name)} has nothing but underscores. Give it a word.")
        if key in spellings:
            raise InvalidError(f"{listed([spellings[key], intent.name])} are one name. Give each intent once.")
        spellings[key] = intent.name
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        corpus.intents, corpus.revision = list(map(asdict, intents)), corpus.revision + 1
    return corpus


def remove(store: Store, corpus_id: str, *, cascade: bool) -> None:
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        jobs = session.scalars(select(Job.id).where(Job.corpus_id == corpus_id).with_for_update()).all()
        published = select(Model.id).where(Model.corpus_id == corpus_id, Model.state == State.PUBLISHED)
        models = session.scalars(published.with_for_update()).all()
        using = select(Alias.name).where(Alias.model_id.in_(published) | (Alias.save_unmatched_to == corpus_id))
        if aliases := session.scalars(using).all():
            raise ConflictError(f"The corpus is used by the aliases {listed(aliases)}. Change or delete them first.")
        if (jobs or models) and not cascade:
            raise ConflictError(
                f"The corpus has the jobs and models {listed([*jobs, *models])}. "
                "Delete them first, or pass cascade=true to delete them with it."
            )
        corpus.state = State.DELETED
        session.execute(delete(Job).where(Job.corpus_id == corpus_id))
        session.execute(update(Model).where(Model.corpus_id == corpus_id).values(state=State.DELETED))
    store.database.drop_backups()
    purging.purge_corpus(store, corpus_id)


def check_idle(session: Session, corpus_id: str) -> None:
    """Rows cannot be taken away from under a job that has pinned them."""
    if jobs := session.scalars(select(Job.id).where(Job.corpus_id == corpus_id, Job.status.in_(ACTIVE))).all():
        raise ConflictError(f"The corpus is in use by the jobs {listed(jobs)}. Wait for them, or cancel them.")
