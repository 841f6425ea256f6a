"""A model's append-only log of edits. Each is also a decision in its corpus's history."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import StaleError
from app.store import Store, decisions, lookup, results, tables
from app.store.paging import Page, Paging, page
from models.describing.summaries import Summary
from models.taxonomy.decisions import Evidence
from models.taxonomy.edits import Edit
from models.taxonomy.routing import Taxonomy

UNDO = "undo"


class OvertakenError(Exception):
    """The model or the history changed while an edit was being worked out."""


@dataclass(frozen=True)
class Outcome:
    """What an edit does to the stored members and intents."""

    taxonomy: Taxonomy
    summaries: Mapping[str, Summary] = field(default_factory=dict)
    example_ids: Mapping[int, int] = field(default_factory=dict)
    changed_entries: Iterable[tuple[int, results.Verdict]] = ()


def in_force(store: Store, model: tables.Model) -> dict[int, Edit]:
    """The edits up to the model's revision that have not been undone, by revision."""
    log = select(tables.Edit).where(tables.Edit.model_id == model.id, tables.Edit.revision <= model.revision)
    found: dict[int, Edit] = {}
    with store.database.reading() as session:
        for row in session.scalars(log.order_by(tables.Edit.revision)):
            if row.kind == UNDO:
                del found[row.change["revision"]]
            else:
                found[row.revision] = Edit.from_json({"kind": row.kind, **row.change})
    return found


def newest_first(store: Store, model: tables.Model, paging: Paging) -> Page[tables.Edit]:
    with store.database.reading() as session:
        query = select(tables.Edit).filter_by(model_id=model.id)
        return page(session, query, [tables.Edit.revision], paging, descending=True)


def check_revision(model: tables.Model, expected: int) -> None:
    if model.revision != expected:
        raise StaleError(
            f"The model is at revision {model.revision}, not {expected}: someone else has edited it. "
            f"See what changed at GET /v1/models/{model.id}/edits, then try again."
        )


def record(
    store: Store, seen: tables.Model, seen_at: int, step: tables.Edit, evidence: Evidence | None, outcome: Outcome
) -> tables.Model:
    """Log an edit or an undo, and store its outcome. It was worked out on `seen`, at that revision of the corpus."""
    with store.database.writing() as session:
        corpus = lookup.corpus(session, seen.corpus_id, lock=True)
        model = lookup.model(session, seen.id, lock=True)
        if model.version != seen.version or decisions.has_edits_after(session, corpus.id, seen_at):
            raise OvertakenError
        if corpus.forgotten_at > seen_at:  # New names may have come from the texts that are gone.
            raise OvertakenError
        model.revision, model.version = step.revision, model.version + 1
        results.rewrite_members(session, model, outcome.changed_entries)
        results.write_intents(session, model, outcome.taxonomy, outcome.summaries, outcome.example_ids)
        session.add(step)
        if step.kind == UNDO:
            of_edit = select(tables.Decision.number).filter_by(corpus_id=corpus.id, model_id=model.id)
            number = session.scalars(of_edit.filter_by(model_revision=step.change["revision"])).one()
            decisions.take_back(store, session, corpus, number)
        else:
            number = add_decision(session, corpus, step, evidence)
            decisions.follow_edits(store, session, corpus)
        model.decisions = sorted({*model.decisions} ^ {number})
    return model


def add_decision(session: Session, corpus: tables.Corpus, step: tables.Edit, evidence: Evidence | None) -> int:
    """A split's centroids and a move's keys mean nothing in another model, and stay behind."""
    portable: dict[str, object] = {
        name: [] if name in ("centroids", "keys") else value for name, value in step.change.items()
    }
    return decisions.add(
        session,
        corpus,
        [Edit.from_json({**portable, "kind": step.kind})],
        evidence,
        kind=step.kind,
        summary=step.summary,
        model_id=step.model_id,
        model_revision=step.revision,
        created_at=step.created_at,
    )
