"""Changes to single rows of a corpus: setting labels, and erasing."""

from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import NotFoundError
from app.formats.text import label_key
from app.store import Store, corpora, keys, lookup, purging
from app.store.database import chunks
from app.store.snapshot import revising
from app.store.tables import Corpus, Import, Relabeling, State, Utterance


def set_labels(store: Store, corpus_id: str, labels: Mapping[int, str | None]) -> None:
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        named = _with_ids(session, corpus, labels)
        of_identity = {row.identity: labels[row.id] for row in named}
        spellings = {label_key(label): label for label in corpus.labels}
        rows = _with_copies(session, named)
        with revising(session, corpus, *(Utterance.id.in_(row.id for row in chunk) for chunk in chunks(rows))):
            for row in rows:
                label = labels.get(row.id, of_identity[row.identity])
                before = Relabeling(utterance_id=row.id, corpus_id=corpus_id, previous_label=row.label)
                before.revision, row.label = corpus.revision, label and spellings.setdefault(label_key(label), label)
                session.add(before)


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
        if not (erased := [row.id for row in _with_copies(session, named)]):
            return 0
        with revising(session, corpus, *(Utterance.id.in_(chunk) for chunk in chunks(erased))):
            for chunk in chunks(erased):
                purging.delete_rows(session, corpus_id, chunk)
        purging.recount_models(session, corpus_id)
        for row in session.scalars(select(Import).where(Import.corpus_id == corpus_id)):
            if row.report.get("conflicts"):  # They quote texts.
                row.report = row.report | {"conflicts": []}
    store.artifacts.remove(keys.embeddings(corpus_id))
    store.database.scrub()
    return before - corpus.n_utterances


def _with_ids(session: Session, corpus: Corpus, ids: Collection[int]) -> list[Utterance]:
    query = select(Utterance).join(Import, Import.id == Utterance.import_id).where(Utterance.id.in_(list(ids)))
    rows = [row for row in session.scalars(query.where(Import.state == State.PUBLISHED)) if row.corpus_id == corpus.id]
    if missing := sorted(set(ids) - {row.id for row in rows}):
        raise NotFoundError(
            f"The corpus has no utterances with the ids {corpora.listed(missing)}. Nothing was changed."
        )
    return rows


def _with_copies(session: Session, rows: list[Utterance]) -> list[Utterance]:
    found = set(rows)
    for identities in chunks({row.identity for row in rows} - {None}):
        found.update(session.scalars(select(Utterance).where(Utterance.identity.in_(identities))))
    return list(found)
