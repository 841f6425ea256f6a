from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from app.api.common import MAX_BATCH, Body, Id, Listing, PagingDep, Read, ServiceDep, StoreDep, UtteranceId
from app.api.queries import SearchQuery
from app.errors import InvalidError
from app.formats.records import Metadata, PublicFields, Role
from app.store import conversations, corpora, erasing, imports
from app.store.imports import Imported
from app.store.uploads import ImportReport, Source

router = APIRouter(prefix="/corpora", tags=["corpora"])


class CorpusSummary(Read):
    id: str = Field(examples=["cor_3b1f0a7c92de"])
    name: str = Field(examples=["support_log.csv"])
    n_utterances: int = Field(examples=[520])
    n_conversations: int = Field(examples=[0])
    """Those that hold an utterance."""
    n_labeled: int = Field(examples=[92])
    n_labels: int = Field(examples=[11])
    revision: int
    """Rises with each change and decision. Labels can send it back as If-Match."""
    created_at: datetime


class DeclaredIntent(Read):
    name: str
    description: str | None


class CorpusRead(CorpusSummary):
    intents: list[DeclaredIntent]
    """Those that were declared by name."""
    labels: dict[str, int]
    """The number of rows under each label."""
    import_id: str | None
    report: ImportReport
    """Of this import, or of the latest."""

    @classmethod
    def of(cls, imported: Imported) -> Self:
        summary = dict(CorpusSummary.model_validate(imported.corpus))
        known = {"labels": imported.corpus.labels, "intents": imported.corpus.intents}
        return cls(**summary | known, import_id=imported.import_id, report=imported.report)


class ImportRead(Read):
    id: str
    source: Source
    filename: str | None
    n_utterances: int
    """The corpus's rows that it has."""
    n_added: int
    """Those of them that no earlier import has."""
    n_exclusive: int
    """Those that no other import has, which deleting it would remove."""
    report: ImportReport
    created_at: datetime


class UtteranceFields(Read, PublicFields):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    metadata: Annotated[Metadata, BeforeValidator(lambda stored: stored or {})] = Field(
        {}, examples=[{"channel": "web", "csat": 4}]
    )


class UtteranceRead(UtteranceFields):
    id: int


class TurnRead(UtteranceRead):
    role: Role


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
    """Utterances."""
    n_agent_turns: int


@router.get("", response_model=Listing[CorpusSummary])
def list_corpora(store: StoreDep, paging: PagingDep) -> Any:
    """Newest first."""
    return corpora.newest_first(store, paging)


@router.get("/{corpus_id}")
def get_corpus(corpus_id: str, store: StoreDep) -> CorpusRead:
    return CorpusRead.of(imports.with_latest_report(store, corpora.get(store, corpus_id)))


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
def list_corpus_utterances(corpus_id: str, store: StoreDep, query: Annotated[SearchQuery, Query()]) -> Any:
    """In upload order. Agents' turns are not among them."""
    return corpora.utterances(store, corpus_id, query.only(store, corpus_id).conditions, query.paging)


@router.get("/{corpus_id}/turns", response_model=Listing[TurnRead])
def list_turns(
    corpus_id: str,
    store: StoreDep,
    paging: PagingDep,
    utterance_id: Annotated[int | None, Query(ge=1, lt=2**63, description="Any turn of the conversation.")] = None,
    conversation_id: Annotated[Id | None, Query(description="Of several with this id, the latest.")] = None,
) -> Any:
    """One conversation, both sides, in order. A row that is in no conversation stands alone."""
    if utterance_id and not conversation_id:
        return conversations.around(store, corpus_id, utterance_id, paging)
    if conversation_id and not utterance_id:
        return conversations.named(store, corpus_id, conversation_id, paging)
    raise InvalidError("Give either utterance_id or conversation_id.")


@router.post("/{corpus_id}/erase")
def erase_utterances(corpus_id: str, body: Erasure, service: ServiceDep) -> Erased:
    """Remove rows or whole conversations from the corpus and from its models, and keep them out of later imports."""
    named = body.utterance_ids, body.external_ids, body.conversation_ids
    n_erased, n_agent_turns = erasing.erase(service.store, corpus_id, *named)
    service.catalog.refresh()
    return Erased(n_erased=n_erased, n_agent_turns=n_agent_turns)


@router.get("/{corpus_id}/imports", response_model=Listing[ImportRead])
def list_imports(corpus_id: str, store: StoreDep, paging: PagingDep) -> Any:
    """Oldest first."""
    return imports.oldest_first(store, corpus_id, paging)


@router.delete("/{corpus_id}/imports/{import_id}", status_code=204)
def delete_import(corpus_id: str, import_id: str, service: ServiceDep) -> None:
    """Remove the rows that no other import has, from the corpus and from its models."""
    imports.remove(service.store, corpus_id, import_id)
    service.catalog.refresh()
