"""Saves a job's result. The model appears in one transaction, after its files and rows are whole."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from app.store import decisions, jobs, lookup
from app.store.counting import recount
from app.store.database import CHUNK, chunks
from app.store.forgetting import Learned
from app.store.leases import Lease
from app.store.tables import Intent, Member, Model, State, Status
from models.arrays import Ints
from models.describing.samples import Profile
from models.describing.summaries import Summary
from models.taxonomy.routing import Taxonomy, Verdicts
from models.text.cleaning import CLEANING_VERSION

Verdict = tuple[str | None, str, float]
VERDICT_COLUMNS = ("intent_id", "nearest_intent_id", "confidence")
COLUMNS = ("model_id", "utterance_id", "entry", "label", "set_aside", "conversation", "rank", *VERDICT_COLUMNS)


def stage_model(lease: Lease) -> Model:
    with lease.writing() as (session, job):
        model = Model(corpus_id=job.corpus_id, corpus_revision=job.corpus_revision, job_id=job.id, attempt=job.attempt)
        model.afresh_at, model.cleaning_version = job.afresh_at, CLEANING_VERSION
        session.add(model)
    return model


def stage_members(lease: Lease, model: Model, rows: Iterable[tuple[Any, ...]]) -> None:
    """Each row has the values of COLUMNS, after the model's id."""
    database = lease.store.database
    for chunk in chunks(rows):
        with lease.writing() as (session, _):
            database.insert_many(session, Member, COLUMNS, [(model.id, *row) for row in chunk])
    if model.summary["n_texts"] >= CHUNK:
        database.analyze(Member)


def restage_members(lease: Lease, model: Model, changed: Iterable[tuple[int, Verdict]]) -> None:
    for chunk in chunks(changed):
        with lease.writing() as (session, _):
            rewrite_members(session, model, chunk)


def publish(
    lease: Lease,
    model: Model,
    taxonomy: Taxonomy,
    summaries: Mapping[str, Summary],
    example_ids: Mapping[int, int],
    unless_edited_after: int | None,
) -> bool:
    """Gives False, and publishes nothing, if the history has an edit after that revision."""
    with lease.store.database.writing() as session:
        corpus = lookup.corpus(session, model.corpus_id, lock=True)
        job = lease.lock(session)
        if unless_edited_after and decisions.has_edits_after(session, corpus.id, unless_edited_after):
            return False
        model = session.merge(model)
        model.state, model.taxonomy = State.PUBLISHED, taxonomy.to_json()
        write_intents(session, model, taxonomy, summaries, example_ids)
        if corpus.forgotten_at > model.corpus_revision:  # An export has redacted texts that the job had read.
            learned = Learned(session, corpus)
            learned.forget(learned.words())
        jobs.end(job, Status.SUCCEEDED)
        job.model_id, job.progress, job.eta_seconds = model.id, 1, 0
    return True


def verdicts_of(taxonomy: Taxonomy, verdicts: Verdicts, entries: Ints) -> Iterable[Verdict]:
    ids = np.array([*(intent.id for intent in taxonomy.intents), None], dtype=object)  # NO_INTENT is the last.
    confidences = verdicts.confidences[entries].astype(float).round(6).tolist()
    return zip(ids[verdicts.intents[entries]], ids[verdicts.nearest[entries]], confidences, strict=True)


def rewrite_members(session: Session, model: Model, changed: Iterable[tuple[int, Verdict]]) -> None:
    """`changed` holds entries with their new verdicts."""
    rewrite = update(Member).where(Member.model_id == model.id, Member.entry == bindparam("changed"))
    for chunk in chunks(changed):
        values = [dict(zip(VERDICT_COLUMNS, verdict, strict=True), changed=entry) for entry, verdict in chunk]
        session.connection().execute(rewrite, values)


def write_intents(
    session: Session, model: Model, taxonomy: Taxonomy, summaries: Mapping[str, Summary], ids: Mapping[int, int]
) -> None:
    """`ids` gives an utterance for each entry that is an example or a description's source."""
    session.execute(delete(Intent).where(Intent.model_id == model.id, Intent.id.not_in(taxonomy.index)))
    rows = {row.id: row for row in session.scalars(select(Intent).where(Intent.model_id == model.id))}
    groups = {row.id: row.group for row in rows.values()}
    for intent in taxonomy.intents:
        row, summary = rows.get(intent.id) or Intent(model_id=model.id, id=intent.id), summaries.get(intent.id)
        row.name, row.known, row.dismissed = intent.name, intent.known, intent.dismissed
        row.given_description, row.given_group = intent.description, intent.group
        if summary:
            row.cohesion, row.nearest = round(summary.cohesion, 3), summary.nearest
        if summary and intent.id not in rows:  # One that an edit makes joins the group of its nearest.
            row.made_group = summary.group or groups.get(next(iter(summary.nearest), ""))
        if summary and summary.profile:
            _write_profile(row, summary.profile, ids)
        session.add(row)
    recount(session, model)


def _write_profile(row: Intent, profile: Profile, ids: Mapping[int, int]) -> None:
    """A description stays through edits, since a language model may have written it, and only a job asks one."""
    row.keywords, row.example_ids = profile.keywords, [ids[entry] for entry in profile.examples]
    if not row.made_description:
        row.made_description, row.source_ids = profile.description, [ids[entry] for entry in profile.sources]
