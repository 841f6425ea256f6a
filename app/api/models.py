from datetime import datetime
from typing import Any, Self

from fastapi import APIRouter, Response
from pydantic import Field

from app.api.common import Listing, ModelDep, ModelRef, PagingDep, Read, ServiceDep, StoreDep
from app.store import Store, models, tables
from models.inference.reasons import Unit

router = APIRouter(prefix="/models", tags=["models"])


class NamedIntent(Read):
    id: str
    name: str


class Changes(Read):
    new: list[NamedIntent]
    gone: list[NamedIntent]


class LanguageModelUse(Read):
    model: str
    n_answered: int
    n_cached: int
    n_failed: int
    """Prompts that got no answer. An answer that is of no use is not counted here."""


class ModelRead(Read):
    id: str = Field(examples=["mod_71c8e5a3f940"])
    corpus_id: str
    job_id: str
    created_at: datetime
    revision: int
    """Rises with each edit. Edits send it back as If-Match."""
    n_edits: int
    """Edits in force, inherited ones included."""
    decisions: list[int]
    """Their numbers in the corpus's history."""
    method: str = Field(examples=["neighbors"])
    encoder: str = Field(examples=["accurate"])
    unit: Unit = "utterance"
    encoder_revision: str
    precision: str = Field(examples=["int8"])
    """In which the job ran the encoder."""
    parameters: dict[str, Any]
    seed: int
    device: str
    seconds: float
    threshold: float
    """Under this confidence, a text has no intent."""
    n_intents: int
    n_known: int
    n_new: int
    n_utterances: int
    n_unassigned: int
    """Requests that fit no intent."""
    n_set_aside: int = 0
    """Turns that state no request."""
    n_conversations: int = 0
    n_texts: int
    """Distinct cleaned texts."""
    n_encoded: int
    """Texts that were not in the embedding cache."""
    n_truncated: int
    """Texts that were longer than the encoder reads."""
    n_utterances_since: int
    """Rows that have reached the corpus since the job was submitted."""
    base_model_id: str | None
    changes: Changes | None
    """Against the base model."""
    language_model: LanguageModelUse | None = None
    """Where the job had one to word names and descriptions."""
    curves: dict[str, list[float]]

    @classmethod
    def of(cls, store: Store, row: tables.Model) -> Self:
        columns = {name: getattr(row, name) for name in ("id", "corpus_id", "job_id", "created_at", "revision")}
        held = row.decisions if row.taxonomy else []  # A model that could not be upgraded has no numbers yet.
        since = models.count_rows_since(store, row)
        return cls(
            **columns, **row.summary, **row.counts, n_edits=len(row.decisions), decisions=held, n_utterances_since=since
        )


def etag(model_id: str, revision: int) -> str:
    """With the id, since an alias may have switched to another model at the same revision."""
    return f'"{revision}@{model_id}"'


@router.get("", response_model=Listing[ModelRead])
def list_models(store: StoreDep, paging: PagingDep, corpus_id: str | None = None) -> Any:
    """Newest first."""
    return models.newest_first(store, corpus_id, paging).map(lambda row: ModelRead.of(store, row))


@router.get("/{model_id}")
def get_model(model: ModelDep, store: StoreDep, response: Response) -> ModelRead:
    response.headers.update({"ETag": etag(model.id, model.revision), "Cache-Control": "no-store"})
    return ModelRead.of(store, model)


@router.delete("/{model_id}", status_code=204)
def delete_model(model_id: ModelRef, service: ServiceDep) -> None:
    models.remove(service.store, model_id)
    service.catalog.refresh()
