"""Saves a job's result. The model appears in one transaction, after its files and rows are whole."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.store import jobs
from app.store.counting import recount
from app.store.database import CHUNK, chunks
from app.store.leases import Lease
from app.store.tables import Intent, Member, Model, State, Status
from models.arrays import Ints
from models.describing.summaries import Profile
from models.taxonomy.routing import Decisions, Taxonomy

COLUMNS = ("model_id", "utterance_id", "entry", "label", "intent_id", "nearest_intent_id", "confidence")


def stage_model(lease: Lease) -> Model:
    with lease.writing() as (session, job):
        model = Model(corpus_id=job.corpus_id, corpus_revision=job.corpus_revision, job_id=job.id, attempt=job.attempt)
        session.add(model)
    return model


def stage_members(lease: Lease, model: Model, rows: Iterable[tuple[Any, ...]]) -> None:
    """Each row is an utterance's id, entry and label, then its `verdicts`."""
    database = lease.store.database
    for chunk in chunks(rows):
        with lease.writing() as (session, _):
            database.insert_many(session, Member, COLUMNS, [(model.id, *row) for row in chunk])
    if model.summary["n_texts"] >= CHUNK:
        database.analyze(Member)


def publish(
    lease: Lease, model: Model, taxonomy: Taxonomy, profiles: Mapping[str, Profile], ids: Mapping[int, int]
) -> None:
    with lease.writing() as (session, job):
        model = session.merge(model)
        model.state = State.PUBLISHED
        write_intents(session, model, taxonomy, profiles, ids)
        jobs.end(job, Status.SUCCEEDED)
        job.model_id, job.progress, job.eta_seconds = model.id, 1, 0


def verdicts(taxonomy: Taxonomy, decisions: Decisions, entries: Ints) -> Iterable[tuple[str | None, str, float]]:
    """The intent id, nearest intent id and confidence of each entry."""
    ids = np.array([*(intent.id for intent in taxonomy.intents), None], dtype=object)  # NO_INTENT is the last.
    confidences = decisions.confidences[entries].astype(float).round(6).tolist()
    return zip(ids[decisions.intents[entries]], ids[decisions.nearest[entries]], confidences, strict=True)


def write_intents(
    session: Session, model: Model, taxonomy: Taxonomy, profiles: Mapping[str, Profile], ids: Mapping[int, int]
) -> None:
    """`ids` gives an utterance for each entry that is an example."""
    session.execute(delete(Intent).where(Intent.model_id == model.id, Intent.id.not_in(taxonomy.index)))
    rows = {row.id: row for row in session.scalars(select(Intent).where(Intent.model_id == model.id))}
    for intent in taxonomy.intents:
        row = rows.get(intent.id) or Intent(model_id=model.id, id=intent.id)
        row.name, row.known, row.dismissed = intent.name, intent.known, intent.dismissed
        if profile := profiles.get(intent.id):
            row.cohesion, row.nearest = round(profile.cohesion, 3), profile.nearest
        if profile and profile.description:
            row.keywords = profile.description.keywords
            row.example_ids = [ids[entry] for entry in profile.description.examples]
        session.add(row)
    recount(session, model)
