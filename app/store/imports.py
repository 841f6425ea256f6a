"""Adds rows to a corpus, all or nothing: matched with those that it has, staged, then published by one transaction."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import InvalidError, NotFoundError, UnavailableError
from app.store import (
    Store,
    conversations,
    corpora,
    digests,
    forgetting,
    holdings,
    lookup,
    overlaps,
    purging,
    revising,
    staging,
    traffic,
    uploads,
    weaving,
)
from app.store.holdings import published_in
from app.store.paging import Page, Paging, page
from app.store.tables import Corpus, Import, State, UploadKey
from app.store.uploads import ImportReport, Spool, Upload

NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    import_id: str | None
    report: ImportReport
    has_rewritten: bool = False
    """It changed a stored text, an agent's included."""


def create_corpus(store: Store, name: str, upload: Upload) -> Imported:
    with store.database.writing() as session:
        session.add(corpus := Corpus(name=name, state=State.STAGED))
    try:
        with staging.staged(store, corpus, upload, upload.batches(corpus)) as staged:
            with suppress(IntegrityError):  # A retry with the same idempotency key published meanwhile.
                return _publish_corpus(store, corpus.id, upload, staged)
            return _publish_corpus(store, corpus.id, upload, staged)
    finally:
        with suppress(UnavailableError):  # The sweep will see to it.
            purging.discard_staged_corpus(store, corpus.id)


def append(store: Store, corpus_id: str, upload: Upload, *, replacing: str | None = None) -> Imported:
    imported = None
    with uploads.spooled(upload, corpora.get(store, corpus_id)) as spool:
        while not imported:
            with suppress(IntegrityError):  # The idempotency key was taken meanwhile, which the next round finds.
                imported = _try_to_append(store, corpus_id, upload, spool, replacing)
    if replacing:
        purging.purge_import(store, replacing)
    if imported.has_rewritten or imported.report.n_rewritten:  # A retry has only the report.
        store.database.scrub()
    return imported


def rehearse(store: Store, corpus_id: str, upload: Upload, *, replacing: str | None = None) -> None:
    """Fill in the report that appending would give."""
    with uploads.spooled(upload, corpora.get(store, corpus_id)) as spool, store.database.reading() as session:
        corpus = lookup.corpus(session, corpus_id)
        if not _same_file(session, corpus, upload, replacing):
            overlap = _overlap(store, session, corpus, upload, spool, replacing)
            uploads.report_overlap(session, corpus, upload, overlap, replacing)


def remove(store: Store, corpus_id: str, import_id: str) -> None:
    with store.database.writing() as session:
        _withdraw(store, session, lookup.corpus(session, corpus_id, lock=True), import_id)
    purging.purge_import(store, import_id)


def oldest_first(store: Store, corpus_id: str, paging: Paging) -> Page[Import]:
    with store.database.reading() as session:
        query = select(Import).where(published_in(lookup.corpus(session, corpus_id).id))
        return page(session, query, [Import.created_at, Import.id], paging)


def metadata_fields(store: Store, corpus_id: str, *, replacing: str | None = None) -> list[str]:
    with store.database.reading() as session:
        return holdings.metadata_fields(session, corpus_id, besides=replacing)


def with_latest_report(store: Store, corpus: Corpus) -> Imported:
    with store.database.reading() as session:
        uploaded = select(Import).where(published_in(corpus.id), Import.source != traffic.SOURCE)
        last = session.scalar(uploaded.order_by(Import.revision.desc()).limit(1))
    return Imported(corpus, last.id if last else None, ImportReport(**last.report if last else {}))


def _publish_corpus(store: Store, corpus_id: str, upload: Upload, staged: staging.Staged) -> Imported:
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True, state=State.STAGED)
        if retried := _retried(session, upload, None, None):
            return retried
        corpus.state, corpus.n_conversations = State.PUBLISHED, len(staged.conversations)
        return _finish(session, corpus, upload, _publish(session, corpus, staged))


def _try_to_append(
    store: Store, corpus_id: str, upload: Upload, spool: Spool, replacing: str | None
) -> Imported | None:
    """None if the rows that the upload overlaps with changed while it was being staged."""
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        if answered := _answered(session, corpus, upload, replacing):
            return answered
    with store.database.reading() as session:
        overlap = _overlap(store, session, corpus, upload, spool, replacing)
        weave = weaving.plan(store, session, corpus, spool.marks, overlap)

    with ExitStack() as stack:
        staged = stack.enter_context(
            staging.staged(store, corpus, upload, spool.batches(weave.places), overlap.targets)
        )
        session = stack.enter_context(store.database.writing())
        matched_at, corpus = corpus.rows_revision, lookup.corpus(session, corpus_id, lock=True)
        if answered := _answered(session, corpus, upload, replacing):
            return answered
        if corpus.rows_revision != matched_at:
            targets, overlap = overlap.targets, _overlap(store, session, corpus, upload, spool, replacing)
            places, weave = weave.places, weaving.plan(store, session, corpus, spool.marks, overlap)
            if not (np.array_equal(targets, overlap.targets) and np.array_equal(places, weave.places)):
                return None
        uploads.report_overlap(session, corpus, upload, overlap, replacing)
        had_labels = corpus.n_labeled
        with holdings.recounting(store, session, corpus, np.sort(overlap.repeated)):
            row = _publish(session, corpus, staged)
        revising.revise(store, session, corpus, spool, overlap)
        if upload.report.metadata_columns or replacing:
            revising.revise_metadata(store, session, spool, overlap, is_replacing=bool(replacing))
        weaving.apply(session, corpus, weave)
        if replacing:
            _withdraw(store, session, corpus, replacing)
        if upload.source == "file" and 0 < had_labels < corpus.n_labeled:
            uploads.report_conflicts(session, corpus, upload.report)
        return replace(_finish(session, corpus, upload, row), has_rewritten=bool(overlap.is_rewritten.any()))


def _overlap(
    store: Store, session: Session, corpus: Corpus, upload: Upload, spool: Spool, replacing: str | None
) -> overlaps.Overlap:
    replaced = NO_ROWS
    if replacing:
        replaced = holdings.exclusive_rows(session, _published_import(session, corpus, replacing).id)
    elif earlier := _file_with(session, corpus, upload, _has_same_utterances(upload.digest)):
        replaced = holdings.rows_of_import(session, earlier)
    return overlaps.find(store, session, corpus.id, spool.uploaded, replaced)


def _has_same_utterances(digest: str) -> ColumnElement[bool]:
    """A condition on `Import`: it differs only by its metadata, or by lacking the agents' turns."""
    bare = {digests.without_metadata(digest), digests.without_context(digest)}
    return or_(Import.digest.in_(bare), *(Import.digest.startswith(f"{each}+") for each in bare))


def _publish(session: Session, corpus: Corpus, staged: staging.Staged) -> Import:
    row = staging.still_staged(session, staged.import_id)
    corpus.revision += 1
    row.state, row.revision, corpus.rows_revision = State.PUBLISHED, corpus.revision, corpus.revision
    row.labels = sorted(filter(None, staged.labels))
    holdings.add_up(session, corpus, holdings.tally_of_new_rows(corpus.revision, staged.new_rows))
    return row


def _finish(session: Session, corpus: Corpus, upload: Upload, row: Import) -> Imported:
    holdings.check_labels(corpus)
    row.digest, row.report = upload.digest, upload.report.model_dump(mode="json")
    if upload.report.metadata_columns:
        holdings.check_metadata(session, corpus.id)
    if upload.idempotency_key:
        session.add(UploadKey(key=upload.idempotency_key, import_id=row.id))
    return Imported(corpus, row.id, upload.report)


def _answered(session: Session, corpus: Corpus, upload: Upload, replacing: str | None) -> Imported | None:
    """The answer to a retry, or to a file that the corpus has already."""
    if retried := _retried(session, upload, corpus.id, replacing):
        return retried
    if not (earlier := _same_file(session, corpus, upload, replacing)):
        return None
    if upload.idempotency_key:
        report = upload.report.model_dump(mode="json", exclude={"conflicts"})
        session.add(UploadKey(key=upload.idempotency_key, import_id=earlier, duplicate_report=report))
    return Imported(corpus, earlier, upload.report)


def _same_file(session: Session, corpus: Corpus, upload: Upload, replacing: str | None) -> str | None:
    """The earlier import of the same rows, which the report then names."""
    if (earlier := _file_with(session, corpus, upload, Import.digest == upload.digest)) and replacing in (
        None,
        earlier,
    ):
        upload.report.n_duplicates, upload.report.duplicate_of = upload.report.n_utterances, earlier
        return earlier
    return None


def _file_with(session: Session, corpus: Corpus, upload: Upload, condition: ColumnElement[bool]) -> str | None:
    same = select(Import.id).where(published_in(corpus.id), Import.source == "file", condition)
    return session.scalar(same.order_by(Import.revision.desc()).limit(1)) if upload.source == "file" else None


def _retried(session: Session, upload: Upload, corpus_id: str | None, replacing: str | None) -> Imported | None:
    if not (key := upload.idempotency_key and session.get(UploadKey, upload.idempotency_key)):
        return None
    first = session.get_one(Import, key.import_id)
    still_there = select(Import.id).filter_by(id=replacing, state=State.PUBLISHED).where(Import.id != first.id)
    if first.digest != upload.digest or corpus_id not in (None, first.corpus_id) or session.scalar(still_there):
        raise InvalidError("This Idempotency-Key was used for another upload. Give each upload a key of its own.")
    report = ImportReport(**key.duplicate_report or first.report)
    return Imported(lookup.corpus(session, first.corpus_id), first.id, report)


def _withdraw(store: Store, session: Session, corpus: Corpus, import_id: str) -> None:
    row = _published_import(session, corpus, import_id)
    corpora.check_idle(session, corpus.id)
    corpus.revision += 1
    corpus.rows_revision = corpus.revision
    leaving = holdings.exclusive_rows(session, import_id)
    utterances = holdings.without_agents(store, session, holdings.rows_of_import(session, import_id))
    conversations.count_out(store, session, corpus, leaving)
    with (
        forgetting.forgetting(store, session, corpus, leaving),
        holdings.recounting(store, session, corpus, utterances),
    ):
        row.state = State.DELETED
    session.execute(delete(UploadKey).where(UploadKey.import_id == import_id))


def _published_import(session: Session, corpus: Corpus, import_id: str) -> Import:
    if row := session.scalar(select(Import).where(Import.id == import_id, published_in(corpus.id))):
        return row
    raise NotFoundError(f"The corpus has no import {import_id!r}. GET /v1/corpora/{corpus.id}/imports lists them.")
