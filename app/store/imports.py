"""Adds rows to a corpus, all or nothing: staged in short transactions, then published by one."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import ConflictError, InvalidError, NotFoundError, UnavailableError
from app.formats import records
from app.formats.report import Report
from app.store import Store, corpora, lookup, purging, reconciling, traffic
from app.store.database import CHUNK
from app.store.paging import Page, Paging, page
from app.store.snapshot import revising
from app.store.tables import Corpus, Import, State, Utterance, now

COLUMNS = ("corpus_id", "import_id", "text", "label", "external_id", "conversation_id", "timestamp", "identity")
BATCH_ROWS, BATCH_CHARACTERS = 30_000, 2**24
Source = Literal["file", "api", "traffic"]


class ImportReport(Report):
    n_duplicates: int = Field(0, description="Rows that the corpus already had. They count once.")
    duplicate_of: str | None = Field(None, description="The earlier import of this same file, if nothing was added.")


@dataclass(frozen=True)
class Upload:
    source: Source
    utterances: Iterable[records.Utterance]
    report: ImportReport = field(default_factory=ImportReport)
    """Complete once `utterances` is used up."""
    filename: str | None = None
    idempotency_key: str | None = None


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    import_id: str | None
    report: ImportReport


def create_corpus(store: Store, name: str, upload: Upload) -> Imported:
    with store.database.writing() as session:
        session.add(corpus := Corpus(name=name, state=State.STAGED))
    try:
        return _add(store, corpus.id, upload, creates=True)
    finally:
        with suppress(UnavailableError):  # The sweep will see to it.
            purging.discard_staged_corpus(store, corpus.id)


def append(store: Store, corpus_id: str, upload: Upload, *, replacing: str | None = None) -> Imported:
    imported = _add(store, corpus_id, upload, replacing=replacing)
    if replacing:
        purging.purge_import(store, replacing)
    return imported


def remove(store: Store, corpus_id: str, import_id: str) -> None:
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        with revising(session, corpus, *_rows_and_copies(import_id)):
            _withdraw(store, session, corpus_id, import_id)
    purging.purge_import(store, import_id)


def oldest_first(store: Store, corpus_id: str, paging: Paging) -> Page[Import]:
    with store.database.reading() as session:
        query = select(Import).where(_published_in(lookup.corpus(session, corpus_id).id))
        return page(session, query, [Import.created_at, Import.id], paging)


def latest(store: Store, corpus_id: str) -> Imported:
    with store.database.reading() as session:
        corpus = lookup.corpus(session, corpus_id)
        uploads = select(Import).where(_published_in(corpus_id), Import.source != traffic.SOURCE)
        last = session.scalar(uploads.order_by(Import.revision.desc()).limit(1))
    return Imported(corpus, last.id if last else None, ImportReport(**last.report if last else {}))


def _add(
    store: Store, corpus_id: str, upload: Upload, *, creates: bool = False, replacing: str | None = None
) -> Imported:
    with store.database.writing() as session:
        lookup.corpus(session, corpus_id, lock=True, state=State.STAGED if creates else State.PUBLISHED)
        session.add(staged := Import(corpus_id=corpus_id, source=upload.source, filename=upload.filename))
    try:
        digest = _stage(store, staged, upload.utterances)
        if upload.report.n_utterances >= CHUNK:
            store.database.analyze(Utterance)
        try:
            return _publish(store, staged, upload, digest, creates, replacing)
        except IntegrityError:  # A retry with the same idempotency key published meanwhile.
            return _publish(store, staged, upload, digest, creates, replacing)
    finally:
        with suppress(UnavailableError):  # The sweep will see to it.
            purging.discard_staged_import(store, staged.id)


def _stage(store: Store, staged: Import, utterances: Iterable[records.Utterance]) -> str:
    """Store the rows unpublished. Their digest is the same however the file that held them was saved."""
    digest = hashlib.sha256()
    for chunk in _batches(utterances):
        values = [(each.text, each.label, each.external_id, each.conversation_id, each.timestamp) for each in chunk]
        digest.update(repr(values).encode())
        rows = [
            (staged.corpus_id, staged.id, *value, _identity(staged.corpus_id, each))
            for each, value in zip(chunk, values, strict=True)
        ]
        with store.database.writing() as session:
            _still_staged(session, staged.id).updated_at = now()
            store.database.insert_many(session, Utterance, COLUMNS, rows)
    return digest.hexdigest()


def _batches(utterances: Iterable[records.Utterance]) -> Iterator[list[records.Utterance]]:
    """Large, since each commit rewrites much of the index of identities, yet bounded in memory."""
    batch, characters = [], 0
    for utterance in utterances:
        batch.append(utterance)
        characters += len(utterance.text)
        if len(batch) == BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _identity(corpus_id: str, utterance: records.Utterance) -> int | None:
    time = utterance.timestamp and utterance.timestamp.timestamp()
    if utterance.external_id and utterance.id_is_unique:
        parts: tuple[object, ...] = (utterance.external_id,)
    elif utterance.external_id:
        parts = (utterance.external_id, utterance.conversation_id, utterance.text)
    elif time or utterance.conversation_id:
        parts = (utterance.conversation_id, time, utterance.text)
    else:
        return None
    return int.from_bytes(hashlib.blake2b(repr((corpus_id, *parts)).encode(), digest_size=8).digest(), signed=True)


def _publish(
    store: Store, staged: Import, upload: Upload, digest: str, creates: bool, replacing: str | None
) -> Imported:
    report = upload.report
    with store.database.writing() as session:
        corpus = lookup.corpus(session, staged.corpus_id, lock=True, state=State.STAGED if creates else State.PUBLISHED)
        if retried := _retried(session, upload.idempotency_key, digest, None if creates else corpus.id, replacing):
            return retried
        same_file = select(Import.id).where(_published_in(corpus.id), Import.source == "file", Import.digest == digest)
        if upload.source == "file" and (earlier := session.scalar(same_file)) and replacing in (None, earlier):
            report.n_duplicates, report.duplicate_of = report.n_utterances, earlier
            return Imported(corpus, earlier, report)

        if replacing:
            with revising(session, corpus, *_rows_and_copies(replacing)):
                _withdraw(store, session, corpus.id, replacing)
        row, before, had_labels = _still_staged(session, staged.id), corpus.n_utterances, corpus.n_labeled
        reconciling.respell_labels(session, corpus, row.id, report)
        own, copies = _rows_and_copies(row.id)
        with revising(session, corpus, *([own, copies] if before else [own])):
            corpus.state, row.state, row.revision = State.PUBLISHED, State.PUBLISHED, corpus.revision
            reconciling.keep_corrections(session, corpus, row.id, replacing)
        if upload.source == "file" and 0 < had_labels < corpus.n_labeled:
            reconciling.report_conflicts(session, corpus, report)
        row.n_added = max(corpus.n_utterances - before, 0)
        report.n_duplicates = report.n_utterances - row.n_added
        row.digest, row.idempotency_key, row.report = digest, upload.idempotency_key, report.model_dump(mode="json")
        return Imported(corpus, row.id, report)


def _retried(
    session: Session, key: str | None, digest: str, corpus_id: str | None, replacing: str | None
) -> Imported | None:
    first = session.scalar(select(Import).where(Import.idempotency_key == key)) if key else None
    if not first:
        return None
    unreplaced = replacing and session.scalar(select(Import.id).filter_by(id=replacing, state=State.PUBLISHED))
    if first.digest != digest or corpus_id not in (None, first.corpus_id) or unreplaced:
        raise InvalidError("This Idempotency-Key was used for another upload. Give each upload a key of its own.")
    return Imported(lookup.corpus(session, first.corpus_id), first.id, ImportReport(**first.report))


def _withdraw(store: Store, session: Session, corpus_id: str, import_id: str) -> None:
    row = session.scalar(select(Import).where(Import.id == import_id, _published_in(corpus_id)))
    if not row:
        raise NotFoundError(f"The corpus has no import {import_id!r}. GET /v1/corpora/{corpus_id}/imports lists them.")
    corpora.check_idle(session, corpus_id)
    purging.forget_derived(store, session, corpus_id)
    row.state, row.idempotency_key = State.DELETED, None


def _still_staged(session: Session, import_id: str) -> Import:
    row = session.get(Import, import_id, with_for_update=True)
    if not row or row.state != State.STAGED:
        raise ConflictError("The upload was abandoned: its corpus was deleted, or it stalled. Nothing was added.")
    return row


def _rows_and_copies(import_id: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    own = Utterance.import_id == import_id
    identities = select(Utterance.identity).where(own, Utterance.identity.is_not(None)).correlate(None)
    return own, Utterance.identity.in_(identities) & Utterance.identity.is_not(None) & ~own


def _published_in(corpus_id: str) -> ColumnElement[bool]:
    return (Import.corpus_id == corpus_id) & (Import.state == State.PUBLISHED)
