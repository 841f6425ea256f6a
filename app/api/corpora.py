from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query
from pydantic import Field, model_validator

from app.api.common import MAX_BATCH, Body, Id, Listing, Name, PagingDep, Read, ServiceDep, StoreDep, UtteranceId
from app.store import corpora, imports, rows
from app.store.imports import Imported, ImportReport, Source

router = APIRouter(prefix="/corpora", tags=["corpora"])


class CorpusSummary(Read):
    id: str = Field(examples=["cor_3b1f0a7c92de"])
    name: str = Field(examples=["support_log.csv"])
    n_utterances: int = Field(examples=[520])
    n_labeled: int = Field(examples=[92])
    n_labels: int = Field(examples=[11])
    created_at: datetime


class CorpusRead(CorpusSummary):
    labels: dict[str, int]
    """The number of rows under each label."""
    import_id: str | None
    report: ImportReport
    """Of this import, or of the latest."""

    @classmethod
    def of(cls, imported: Imported) -> Self:
        summary = dict(CorpusSummary.model_validate(imported.corpus))
        return cls(**summary, labels=imported.corpus.labels, import_id=imported.import_id, report=imported.report)


class ImportRead(Read):
    id: str
    source: Source
    filename: str | None
    n_added: int
    report: ImportReport
    created_at: datetime


class UtteranceRead(Read):
    id: int
    text: str
    label: str | None
    external_id: str | None
    conversation_id: str | None
    timestamp: datetime | None


class Labeling(Body):
    utterance_id: UtteranceId
    label: Name | None = Field(examples=["track_order"])
    """Null takes the label away."""


class Labelings(Body):
    labels: list[Labeling] = Field(min_length=1, max_length=MAX_BATCH)


class Erasure(Body):
    utterance_ids: list[UtteranceId] = Field([], max_length=MAX_BATCH)
    external_ids: list[Id] = Field([], max_length=MAX_BATCH)
    conversation_ids: list[Id] = Field([], max_length=MAX_BATCH, examples=[["chat-1042"]])

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.utterance_ids or self.external_ids or self.conversation_ids):
            raise ValueError("Give utterance_ids, external_ids or conversation_ids")
        return self


class Erased(Read):
    n_erased: int


@router.get("", response_model=Listing[CorpusSummary])
def list_corpora(store: StoreDep, paging: PagingDep) -> Any:
    """Newest first."""
    return corpora.newest_first(store, paging)


@router.get("/{corpus_id}")
def get_corpus(corpus_id: str, store: StoreDep) -> CorpusRead:
    return CorpusRead.of(imports.latest(store, corpus_id))


@router.delete("/{corpus_id}", status_code=204)
def delete_corpus(
    corpus_id: str,
    service: ServiceDep,
    cascade: Annotated[bool, Query(description="Delete its jobs and models too.")] = False,
) -> None:
    """Remove the corpus's text from every table, artifact and cache."""
    corpora.remove(service.store, corpus_id, cascade=cascade)
    service.catalog.refresh()


@router.get("/{corpus_id}/utterances", response_model=Listing[UtteranceRead])
def list_corpus_utterances(corpus_id: str, store: StoreDep, paging: PagingDep) -> Any:
    """In upload order."""
    return corpora.utterances(store, corpus_id, paging)


@router.put("/{corpus_id}/labels")
def set_labels(corpus_id: str, body: Labelings, store: StoreDep) -> CorpusRead:
    """Set or remove labels, for the next job. Existing models stay as they are."""
    rows.set_labels(store, corpus_id, {each.utterance_id: each.label for each in body.labels})
    return get_corpus(corpus_id, store)


@router.post("/{corpus_id}/erase")
def erase_utterances(corpus_id: str, body: Erasure, store: StoreDep) -> Erased:
    """Remove rows or whole conversations from the corpus and from its models."""
    return Erased(n_erased=rows.erase(store, corpus_id, body.utterance_ids, body.external_ids, body.conversation_ids))


@router.get("/{corpus_id}/imports", response_model=Listing[ImportRead])
def list_imports(corpus_id: str, store: StoreDep, paging: PagingDep) -> Any:
    """Oldest first."""
    return imports.oldest_first(store, corpus_id, paging)


@router.delete("/{corpus_id}/imports/{import_id}", status_code=204)
def delete_import(corpus_id: str, import_id: str, store: StoreDep) -> None:
    """Remove an import's rows from the corpus and from its models."""
    imports.remove(store, corpus_id, import_id)
