"""Squares a new import's labels with those that the corpus already has."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from app.formats.report import MAX_LISTED, Conflict, Report
from app.formats.text import label_key
from app.store.database import chunks
from app.store.snapshot import in_snapshot
from app.store.tables import Corpus, Import, Relabeling, Utterance


def keep_corrections(session: Session, corpus: Corpus, import_id: str, replacing: str | None) -> None:
    """A label that was set through the API outranks the one in a later export of its row."""
    corrected = select(Utterance).join(Relabeling, Relabeling.utterance_id == Utterance.id)
    rows = session.scalars(corrected.where(Relabeling.corpus_id == corpus.id).order_by(Relabeling.revision)).all()
    by_identity = {row.identity: row.label for row in rows if row.identity is not None}
    by_text = {row.text: row.label for row in rows if row.import_id == replacing}
    labels = {}
    for column, corrections in ((Utterance.text, by_text), (Utterance.identity, by_identity)):
        for chunk in chunks(corrections):
            for row in session.scalars(select(Utterance).where(Utterance.import_id == import_id, column.in_(chunk))):
                labels[row] = corrections[getattr(row, column.key)]
    for row, label in labels.items():
        relabel(session, corpus, row, label)


def relabel(session: Session, corpus: Corpus, row: Utterance, label: str | None) -> None:
    session.add(
        Relabeling(utterance_id=row.id, revision=corpus.revision, corpus_id=corpus.id, previous_label=row.label)
    )
    row.label = label


def respell_labels(session: Session, corpus: Corpus, import_id: str, report: Report) -> None:
    """Where the corpus has a label in another letter case or spacing, its spelling wins."""
    if not (spellings := {label_key(label): label for label in corpus.labels}):
        return
    for label in session.scalars(select(Utterance.label).where(Utterance.import_id == import_id).distinct()).all():
        if label and (kept := spellings.get(label_key(label), label)) != label:
            rows = update(Utterance).where(Utterance.import_id == import_id, Utterance.label == label)
            session.execute(rows.values(label=kept))
            merged = {other: kept if to == label else to for other, to in report.merged_labels.items() if other != kept}
            report.merged_labels = merged | {label: kept}


def report_conflicts(session: Session, corpus: Corpus, report: Report) -> None:
    """The reader saw one file; a text can also stand under two labels across imports."""
    lowest, highest = func.min(Utterance.label), func.max(Utterance.label)
    labeled = (Utterance.corpus_id == corpus.id, Utterance.label.is_not(None), in_snapshot(corpus.id, corpus.revision))
    query = select(func.substr(Utterance.text, 1, 200), lowest, highest).where(*labeled).group_by(Utterance.text)
    found = session.execute(query.having(lowest != highest)).all()
    report.n_conflicts = len(found)
    report.conflicts = [Conflict(text=text, labels=labels) for text, *labels in found[:MAX_LISTED]]


def forget_conflicts(session: Session, corpus_id: str) -> None:
    """Reports quote texts, from other imports too, which must go when rows do."""
    for row in session.scalars(select(Import).where(Import.corpus_id == corpus_id)):
        if row.report.get("conflicts"):
            row.report = row.report | {"conflicts": []}
