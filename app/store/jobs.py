"""Jobs, as clients see them."""

import hashlib
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import ConflictError, InvalidError
from app.store import Store, lookup, purging
from app.store.paging import Page, Paging, page
from app.store.tables import ACTIVE, Alias, Corpus, Intent, Job, Labeling, Model, State, Status, Worker, now
from models.taxonomy.intents import room_for_new
from models.text.names import label_key


def submit(store: Store, request: Mapping[str, Any], idempotency_key: str | None) -> Job:
    """`request` holds the job's columns. Without `base_model_id`, the base is the model that holds users' work."""
    job = Job(**request, idempotency_key=idempotency_key, digest=hashlib.sha256(repr(request).encode()).hexdigest())
    try:
        with store.database.writing() as session:
            corpus = lookup.corpus(session, job.corpus_id, lock=True)
            if first := _retried(session, job):
                return first
            if not corpus.n_utterances:
                raise InvalidError("The corpus has no utterances. Add some before starting a job.")
            job.intents = corpus.intents
            known = {label_key(name) for name in (*corpus.labels, *(each["name"] for each in corpus.intents))}
            room_for_new(job.n_intents, len(known))  # Refused at once; the job counts the edits too.
            if "base_model_id" not in request:
                job.base_model_id = _default_base(session, corpus.id)
            elif job.base_model_id is not None:
                base = lookup.model(session, job.base_model_id, lock=True)
                if base.corpus_id != corpus.id:
                    raise InvalidError(
                        f"The base model belongs to the corpus {base.corpus_id}. Use one of this corpus."
                    )
                job.base_model_id = base.id
            job.corpus_revision, job.afresh_at = corpus.revision, _afresh_at(session, corpus, job, request)
            session.add(job)
    except IntegrityError:  # The same key, for another corpus, at the same moment.
        with store.database.reading() as session:
            _retried(session, job)
        raise
    return job


def get(store: Store, job_id: str) -> Job:
    with store.database.reading() as session:
        return lookup.job(session, job_id)


def newest_first(store: Store, corpus_id: str | None, paging: Paging) -> Page[Job]:
    with store.database.reading() as session:
        query = (
            select(Job) if corpus_id is None else select(Job).filter_by(corpus_id=lookup.corpus(session, corpus_id).id)
        )
        return page(session, query, [Job.created_at, Job.id], paging, descending=True)


def cancel(store: Store, job_id: str) -> Job:
    """The new status fences out the job's process at once; its worker then stops it. An ended job stays as it is."""
    with store.database.writing() as session:
        job = lookup.job(session, job_id, lock=True)
        if job.status in ACTIVE:
            end(job, Status.CANCELLED)
    purging.remove_orphan_files(store, job.corpus_id)
    return job


def remove(store: Store, job_id: str) -> None:
    with store.database.writing() as session:
        job = lookup.job(session, job_id, lock=True)
        if job.status in ACTIVE:
            raise ConflictError(f"The job is {job.status}. Cancel it first: POST /v1/jobs/{job_id}/cancel.")
        session.delete(job)


def end(job: Job, status: Status, error: str | None = None) -> None:
    job.status, job.stage, job.error, job.finished_at = status, status, error, now()
    job.eta_seconds, job.lease_expires_at, job.checkpoints = None, None, []


def served_queues(store: Store) -> set[str]:
    with store.database.reading() as session:
        return set(session.scalars(select(Worker.queue).where(Worker.present_until > now())))


def census(store: Store) -> tuple[dict[str, int], float]:
    """The number of jobs in each status, and how many seconds the oldest queued one has waited."""
    with store.database.reading() as session:
        counts = dict(session.execute(select(Job.status, func.count()).group_by(Job.status)).all())
        oldest = session.scalar(select(func.min(Job.created_at)).where(Job.status == Status.QUEUED))
    return counts, (now() - oldest).total_seconds() if oldest else 0


def _retried(session: Session, job: Job) -> Job | None:
    first = session.scalar(select(Job).filter_by(idempotency_key=job.idempotency_key)) if job.idempotency_key else None
    if first and first.digest != job.digest:
        raise InvalidError("This Idempotency-Key was used for another job. Give each job a key of its own.")
    return first


def _default_base(session: Session, corpus_id: str) -> str | None:
    """The newest model that holds edits, is in use under an alias, or has an intent that a label refers to."""
    referred_to = select(Labeling.intent_id).filter_by(corpus_id=corpus_id, undone_at=None)
    labeled_with = select(Intent.model_id).where(Intent.id.in_(referred_to))
    in_use = set(session.scalars(select(Alias.model_id).union(labeled_with)))
    models = session.execute(_newest_models(corpus_id).with_only_columns(Model.id, Model.decisions))
    return next((model.id for model in models if model.decisions or model.id in in_use), None)


def _afresh_at(session: Session, corpus: Corpus, job: Job, request: Mapping[str, Any]) -> int:
    """A job that is told to have no base leaves the edits so far behind, and so do the jobs that build on it."""
    if job.base_model_id:
        return session.get_one(Model, job.base_model_id).afresh_at
    if "base_model_id" in request:
        return corpus.revision
    return session.scalar(_newest_models(corpus.id).with_only_columns(Model.afresh_at).limit(1)) or 0


def _newest_models(corpus_id: str) -> Select[Model]:
    return select(Model).filter_by(corpus_id=corpus_id, state=State.PUBLISHED).order_by(Model.created_at.desc())
