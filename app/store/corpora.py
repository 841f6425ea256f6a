"""Corpora and their rows."""

from collections.abc import Iterator

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.errors import ConflictError
from app.formats.text import listed
from app.store import Store, lookup, purging
from app.store.paging import Page, Paging, page, scan
from app.store.snapshot import in_snapshot
from app.store.tables import ACTIVE, Alias, Corpus, Job, Model, Relabeling, State, Utterance


def get(store: Store, corpus_id: str) -> Corpus:
    with store.database.reading() as session:
        return lookup.corpus(session, corpus_id)


def newest_first(store: Store, paging: Paging) -> Page[Corpus]:
    with store.database.reading() as session:
        query = select(Corpus).where(Corpus.state == State.PUBLISHED)
        return page(session, query, [Corpus.created_at, Corpus.id], paging, descending=True)


def utterances(store: Store, corpus_id: str, paging: Paging) -> Page[Utterance]:
    with store.database.reading() as session:
        corpus = lookup.corpus(session, corpus_id)
        query = select(Utterance).where(Utterance.corpus_id == corpus_id, in_snapshot(corpus_id, corpus.revision))
        return page(session, query, [Utterance.id], paging)


def rows_at(store: Store, corpus_id: str, revision: int) -> Iterator[tuple[int, str, str | None]]:
    """The id, text and label of each row as the corpus was at `revision`, in upload order."""
    later = select(Relabeling).where(Relabeling.utterance_id == Utterance.id, Relabeling.revision > revision)
    # The empty string stands for "had no label", as against "was not relabeled".
    previous = later.with_only_columns(func.coalesce(Relabeling.previous_label, "")).order_by(Relabeling.revision)
    label = func.nullif(func.coalesce(previous.limit(1).scalar_subquery(), Utterance.label), "")
    query = select(Utterance.id, Utterance.text, label)
    return scan(
        store.database, query.where(Utterance.corpus_id == corpus_id, in_snapshot(corpus_id, revision)), Utterance.id
    )


def relabeled_between(store: Store, corpus_id: str, after: int, up_to: int) -> dict[int, int]:
    """The id of each row whose label was set between two revisions, with the last revision that did so."""
    query = select(Relabeling.utterance_id, func.max(Relabeling.revision)).filter_by(corpus_id=corpus_id)
    query = query.where(Relabeling.revision.between(after + 1, up_to)).group_by(Relabeling.utterance_id)
    with store.database.reading() as session:
        return dict(session.execute(query).all())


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
    purging.purge_corpus(store, corpus_id)


def check_idle(session: Session, corpus_id: str) -> None:
    """Rows cannot be taken away from under a job that has pinned them."""
    if jobs := session.scalars(select(Job.id).where(Job.corpus_id == corpus_id, Job.status.in_(ACTIVE))).all():
        raise ConflictError(f"The corpus is in use by the jobs {listed(jobs)}. Wait for them, or cancel them.")
