"""Removes the rows and files of whatever is marked deleted or was left half written.

Every step can be repeated, so a purge that a crash cuts short is finished by the next sweep.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from app.store import Store, keys
from app.store.counting import recount
from app.store.database import CHUNK
from app.store.tables import (
    ACTIVE,
    Corpus,
    Decision,
    Delivery,
    Edit,
    Import,
    Intent,
    Job,
    Labeling,
    Member,
    Model,
    Reply,
    State,
    Status,
    Tombstone,
    UploadKey,
    Utterance,
    now,
)


def sweep(store: Store, grace_seconds: float) -> None:
    """Purge what has not been touched for `grace_seconds`: until then, its own process may be at it."""
    stale = now() - timedelta(seconds=grace_seconds)
    building = exists().where(Job.id == Model.job_id, Job.attempt == Model.attempt, Job.status == Status.RUNNING)
    importing = exists().where(Import.corpus_id == Corpus.id, Import.state == State.STAGED, Import.updated_at >= stale)
    for model_id in _abandon(store, Model, Model.updated_at < stale, ~building):
        purge_model(store, model_id)
    for import_id in _abandon(store, Import, Import.updated_at < stale):
        purge_import(store, import_id)
    for corpus_id in _abandon(store, Corpus, Corpus.updated_at < stale, ~importing):
        purge_corpus(store, corpus_id)


def sweep_files(store: Store, idle_seconds: float) -> None:
    """Look through the whole storage for what a killed process left behind."""
    store.database.scrub()
    store.artifacts.remove_unfinished(keys.ENCODERS, idle_seconds)
    for corpus_id in store.artifacts.children(keys.CORPORA):
        remove_orphan_files(store, corpus_id)
        store.artifacts.remove_unfinished(keys.embeddings(corpus_id), idle_seconds)


def remove_orphan_files(store: Store, corpus_id: str) -> None:
    """Remove what a job wrote for a corpus, job or model that is no longer there."""
    # Files are listed first: whatever is in the list had its row by then, unless that row is gone.
    models, jobs = (store.artifacts.children(key(corpus_id)) for key in (keys.models, keys.checkpoints))
    with store.database.reading() as session:
        corpus = session.get(Corpus, corpus_id)
        live_models = set(session.scalars(select(Model.id).where(Model.corpus_id == corpus_id)))
        live_jobs = set(session.scalars(select(Job.id).where(Job.corpus_id == corpus_id, Job.status.in_(ACTIVE))))
    if not corpus:
        store.artifacts.remove(keys.corpus(corpus_id))
    for model_id in set(models) - live_models:
        store.artifacts.remove(f"{keys.models(corpus_id)}/{model_id}")
    for job_id in set(jobs) - live_jobs:
        store.artifacts.remove(keys.checkpoints(corpus_id, job_id))


def discard_staged_import(store: Store, import_id: str) -> None:
    if _abandon(store, Import, Import.id == import_id):
        purge_import(store, import_id)


def discard_staged_corpus(store: Store, corpus_id: str) -> None:
    if _abandon(store, Corpus, Corpus.id == corpus_id):
        purge_corpus(store, corpus_id)


def discard_staged_models(store: Store, job_id: str, attempt: int) -> None:
    for model_id in _abandon(store, Model, Model.job_id == job_id, Model.attempt == attempt):
        purge_model(store, model_id)


def purge_corpus(store: Store, corpus_id: str) -> None:
    with store.database.writing() as session:
        session.execute(update(Import).where(Import.corpus_id == corpus_id).values(state=State.DELETED))
        session.execute(
            delete(UploadKey).where(UploadKey.import_id.in_(select(Import.id).filter_by(corpus_id=corpus_id)))
        )
        for table in (Decision, Tombstone, Reply):
            session.execute(delete(table).where(table.corpus_id == corpus_id))
        imports = session.scalars(select(Import.id).where(Import.corpus_id == corpus_id)).all()
        models = session.scalars(select(Model.id).where(Model.corpus_id == corpus_id)).all()
    for model_id in models:
        purge_model(store, model_id)
    for import_id in imports:
        purge_import(store, import_id)
    store.artifacts.remove(keys.corpus(corpus_id))
    with store.database.writing() as session:
        # An upload that has slipped in meanwhile will fail, and then a sweep comes back for the corpus.
        session.execute(delete(Corpus).where(Corpus.id == corpus_id, ~exists().where(Import.corpus_id == corpus_id)))
    store.database.scrub()


def purge_import(store: Store, import_id: str) -> None:
    """A row goes with the last of its deliveries."""
    other = aliased(Delivery)
    n_deliveries = select(func.count()).where(other.utterance_id == Delivery.utterance_id).scalar_subquery()
    left = select(Delivery.utterance_id, n_deliveries).filter_by(import_id=import_id).order_by(Delivery.utterance_id)
    with store.database.reading() as session:
        corpus_id = session.scalar(select(Import.corpus_id).filter_by(id=import_id, state=State.DELETED))
    done = 0  # PostgreSQL keeps deleted rows for a while, and would read past them all for each chunk.
    while corpus_id:
        with store.database.writing() as session:
            # With the corpus locked, two purges cannot each leave a shared row to the other.
            corpus = session.get(Corpus, corpus_id, with_for_update={"key_share": True})
            if not (corpus and (row := session.get(Import, import_id, with_for_update=True))):
                return None
            row.updated_at = now()
            if found := session.execute(left.where(Delivery.utterance_id > done).limit(CHUNK)).all():
                first, done = found[0][0], found[-1][0]
                own = delete(Delivery).where(
                    Delivery.import_id == import_id, Delivery.utterance_id.between(first, done)
                )
                session.connection().execute(own)
                delete_rows(store, session, corpus_id, [id_ for id_, n_imports in found if n_imports == 1])
                continue
            recount_models(session, corpus_id)
            session.delete(row)
        return store.database.scrub()
    return None


def purge_model(store: Store, model_id: str) -> None:
    start = 0
    while True:
        left = (Member.model_id == model_id) & (Member.utterance_id >= start)
        with store.database.writing() as session:
            if not (row := session.get(Model, model_id, with_for_update=True)):
                return
            row.updated_at = now()
            last = session.scalar(
                select(Member.utterance_id).where(left).order_by(Member.utterance_id).offset(CHUNK).limit(1)
            )
            session.execute(delete(Member).where(left, *([Member.utterance_id < last] if last else [])))
        if not last:
            break
        start = last
    store.artifacts.remove(keys.model(row))
    with store.database.writing() as session:
        for table in (Intent, Edit):
            session.execute(delete(table).where(table.model_id == model_id))
        session.execute(delete(Model).where(Model.id == model_id))


def delete_rows(store: Store, session: Session, corpus_id: str, ids: list[int]) -> None:
    """Locks each model before its members, as an edit does."""
    if not ids:
        return
    connection, among = session.connection(), store.database.among
    for model_id in session.scalars(select(Model.id).where(Model.corpus_id == corpus_id).with_for_update()).all():
        connection.execute(delete(Member).where(Member.model_id == model_id, among(Member.utterance_id, ids)))
    for table in (Labeling, Delivery):
        connection.execute(delete(table).where(among(table.utterance_id, ids)))
    connection.execute(delete(Utterance).where(among(Utterance.id, ids)))


def recount_models(session: Session, corpus_id: str) -> None:
    query = select(Model).where(Model.corpus_id == corpus_id, Model.state == State.PUBLISHED)
    for model in session.scalars(query.with_for_update()).all():
        recount(session, model)
        emptied = update(Intent).filter_by(model_id=model.id, size=0, dismissed=False)
        session.execute(emptied.values(keywords=[]))


def _abandon(store: Store, table: type[Corpus | Import | Model], *conditions: ColumnElement[bool]) -> Sequence[str]:
    """Mark the unpublished rows that match as deleted, after which nothing can publish them."""
    conditions = (table.state != State.PUBLISHED, *conditions)
    with store.database.reading() as session:
        if not session.scalar(select(table.id).where(*conditions).limit(1)):
            return []
    with store.database.writing() as session:
        return session.scalars(update(table).where(*conditions).values(state=State.DELETED).returning(table.id)).all()
