"""Changes to single rows of a corpus: setting labels, and erasing."""

from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from app.errors import NotFoundError
from app.formats.text import label_key, listed
from app.store import Store, corpora, lookup, purging, reconciling
from app.store.database import chunks
from app.store.snapshot import is_copy, revising
from app.store.tables import Corpus, Import, State, Utterance


def set_labels(store: Store, corpus_id: str, labels: Mapping[int, str | None]) -> None:
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        spellings = {label_key(label): label for label in corpus.labels}
        rows = _with_copies(session, _with_ids(session, corpus, labels))
        with revising(session, corpus, *(Utterance.id.in_(row.id for row in chunk) for chunk in chunks(rows))):
            for row, named_id in rows.items():
                label = labels[named_id]
                reconciling.relabel(session, corpus, row, label and spellings.setdefault(label_key(label), label))


def erase(
    store: Store, corpus_id: str, ids: Collection[int], external_ids: Collection[str], conversation_ids: Collection[str]
) -> int:
    """Remove rows from the corpus, its reports, its models and its cache. Gives the number removed."""
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        corpora.check_idle(session, corpus_id)
        named, before = _with_ids(session, corpus, ids), corpus.n_utterances
        if external_ids or conversation_ids:
            matches = Utterance.external_id.in_(external_ids) | Utterance.conversation_id.in_(conversation_ids)
            named += session.scalars(select(Utterance).where(Utterance.corpus_id == corpus_id, matches))
        if erased := [row.id for row in _with_copies(session, named)]:
            with revising(session, corpus, *(Utterance.id.in_(chunk) for chunk in chunks(erased))):
                for chunk in chunks(erased):
                    purging.delete_rows(session, corpus_id, select(Utterance.id).where(Utterance.id.in_(chunk)))
            purging.recount_models(session, corpus_id)
            purging.forget_derived(store, session, corpus_id)
    store.database.scrub()  # Even if nothing matched: this may be the retry of an erasure that was cut short.
    return before - corpus.n_utterances


def _with_ids(session: Session, corpus: Corpus, ids: Collection[int]) -> list[Utterance]:
    query = select(Utterance).join(Import, Import.id == Utterance.import_id).where(Utterance.id.in_(list(ids)))
    rows = [row for row in session.scalars(query.where(Import.state == State.PUBLISHED)) if row.corpus_id == corpus.id]
    if missing := sorted(set(ids) - {row.id for row in rows}):
        raise NotFoundError(f"The corpus has no utterances with the ids {listed(missing)}. Nothing was changed.")
    return rows


def _with_copies(session: Session, rows: list[Utterance]) -> dict[Utterance, int]:
    """The rows and their copies, each with the id of the row that led to it."""
    other = aliased(Utterance)
    copies = select(other, Utterance.id).join_from(Utterance, other, is_copy(other))
    found: dict[Utterance, int] = {}
    for chunk in chunks(row.id for row in rows):
        found |= dict(session.execute(copies.where(Utterance.id.in_(chunk))).all())
    return found | {row: row.id for row in rows}
