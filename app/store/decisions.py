"""A corpus's one history of decisions: edits to any of its models, and labels set through the API."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from app.errors import ConflictError, NotFoundError
from app.store import Store, holdings, lookup, tables
from app.store.paging import Page, Paging, page
from app.store.tables import Corpus, Import
from models.taxonomy.decisions import Decision, Evidence, Labeling
from models.taxonomy.edits import Edit
from models.taxonomy.history import History

EVIDENCE = TypeAdapter(Evidence)


def history(store: Store, corpus_id: str, afresh_at: int, revision: int | None = None) -> History:
    """As it is, or as it was at a revision. Edits up to `afresh_at` are left out, and earlier labels are mere names."""
    with store.database.reading() as session:
        revision = revision or lookup.corpus(session, corpus_id).revision
        row = tables.Labeling
        query = select(row.utterance_id, row.number, row.label, row.intent_id, row.none_of_these)
        in_force = (row.number <= revision) & (row.undone_at.is_(None) | (row.undone_at > revision))
        found = session.execute(query.where(row.corpus_id == corpus_id, in_force).order_by(row.number))
        labelings = {
            row_id: Labeling(number, label, intent_id if number > afresh_at else None, none_of_these)
            for row_id, number, label, intent_id, none_of_these in found
        }
        return History(edits_between(session, corpus_id, afresh_at, revision), labelings)


def edits_between(session: Session, corpus_id: str, after: int, up_to: int) -> list[Decision]:
    query = select(tables.Decision).filter_by(corpus_id=corpus_id).options(undefer("*"))
    query = query.where(tables.Decision.number.between(after + 1, up_to), tables.Decision.edits.is_not(None))
    return [
        Decision(
            row.number,
            [Edit.from_json(edit) for edit in row.edits or ()],
            EVIDENCE.validate_python(row.evidence or {}),
            row.undone_at if row.undone_at and row.undone_at <= up_to else None,
        )
        for row in session.scalars(query.order_by(tables.Decision.number))
    ]


def has_edits_after(session: Session, corpus_id: str, revision: int) -> bool:
    """Whether one has been made or undone since."""
    row = tables.Decision
    later = select(row.number).where(row.corpus_id == corpus_id, (row.number > revision) | (row.undone_at > revision))
    return session.scalar(later.where(row.edits.is_not(None)).limit(1)) is not None


def newest_first(store: Store, corpus_id: str, paging: Paging) -> Page[tables.Decision]:
    with store.database.reading() as session:
        query = select(tables.Decision).filter_by(corpus_id=lookup.corpus(session, corpus_id).id)
        return page(session, query, [tables.Decision.number], paging, descending=True)


def get(store: Store, corpus_id: str, number: int) -> tables.Decision:
    with store.database.reading() as session:
        return _existing(session, lookup.corpus(session, corpus_id), number)


def undo(store: Store, corpus_id: str, number: int) -> None:
    """For labels, and for an edit whose model is gone."""
    with store.database.writing() as session:
        take_back(store, session, lookup.corpus(session, corpus_id, lock=True), number)


def add(session: Session, corpus: Corpus, edits: Sequence[Edit], evidence: Evidence | None, **columns: Any) -> int:
    """Append to the history of a locked corpus, and give the decision's number."""
    corpus.revision += 1
    row = tables.Decision(corpus_id=corpus.id, number=corpus.revision, **columns)
    row.edits = [edit.to_json() for edit in edits] or None
    row.evidence = EVIDENCE.dump_python(evidence) if evidence else None
    session.add(row)
    return row.number


def take_back(store: Store, session: Session, corpus: Corpus, number: int) -> None:
    """Its rows get the labels that they had before it, or keep those that they were given later."""
    decision = _existing(session, corpus, number)
    if decision.undone_at:
        raise ConflictError(f"Decision {number} has been undone already.")
    corpus.revision += 1
    decision.undone_at = corpus.revision
    _update_labelings(store, session, corpus, {"number": number}, undone_at=corpus.revision)
    holdings.check_labels(corpus)
    if decision.edits:
        follow_edits(store, session, corpus)


def follow_edits(store: Store, session: Session, corpus: Corpus) -> None:
    """Give the labels that were set in an intent's name the name that it has now. A file's label stays as it is."""
    row = tables.Labeling
    labels = select(row.label, row.intent_id).where(row.corpus_id == corpus.id, row.label.is_not(None)).distinct()
    if not (pairs := session.execute(labels).all()):
        return
    edited = History(edits_between(session, corpus.id, 0, corpus.revision))
    imported = {
        label for each in session.scalars(select(Import.labels).filter_by(corpus_id=corpus.id)) for label in each
    }
    for label, intent_id in pairs:
        part = edited.own_id(intent_id) if intent_id else edited.part_of_label(label or "")
        if not part or part not in edited.parts or label in imported:
            continue
        if (name := edited.parts.owner(part).name) != label:
            which = {"label": label, "intent_id": intent_id}
            _update_labelings(store, session, corpus, which, label=name, intent_id=intent_id or part)


def _update_labelings(store: Store, session: Session, corpus: Corpus, which: dict[str, Any], **values: Any) -> None:
    rows = session.scalars(select(tables.Labeling.utterance_id).filter_by(corpus_id=corpus.id, **which)).all()
    with holdings.recounting(store, session, corpus, np.unique(np.array(rows, dtype=np.int64))):
        session.execute(update(tables.Labeling).filter_by(corpus_id=corpus.id, **which).values(values))


def _existing(session: Session, corpus: Corpus, number: int) -> tables.Decision:
    if decision := session.get(tables.Decision, (corpus.id, number)):
        return decision
    raise NotFoundError(f"The corpus has no decision {number}. GET /v1/corpora/{corpus.id}/decisions lists them.")
