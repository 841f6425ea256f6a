from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from app.api.common import ModelDep, StoreDep
from app.curation.filtering import FilterQuery
from app.curation.opened import OpenModel
from app.curation.training_data import training_data
from app.formats import writing
from app.store import Store, edits, imports, members, models, tables
from app.store.database import chunks
from app.store.filters import Filter

router = APIRouter(prefix="/models/{model_id}", tags=["exports"])
FILES = {
    "jsonl": ("assignments.jsonl", "application/x-ndjson"),
    "csv": ("assignments.csv", "text/csv"),
    "rasa": ("nlu.yml", "application/yaml"),
    "dialogflow": ("intents.csv", "text/csv"),
}
PIECES_PER_WRITE = 1000


class ExportQuery(FilterQuery):
    format: Literal["jsonl", "csv", "rasa", "dialogflow"] = Field(
        "jsonl", description="`jsonl` and `csv` give every row; `rasa` and `dialogflow` give training data."
    )
    min_confidence: float = Field(0.8, ge=0, le=1, description="Training data leaves out less certain members.")
    max_per_intent: int = Field(
        100, ge=1, le=1000, description="Training data takes this many varied examples at most."
    )
    include_labeled: bool = Field(False, description="By default, training data holds only what your own files lack.")
    language: str = Field("en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$", description="For Dialogflow.")


@router.get(
    "/export", response_class=StreamingResponse, responses={200: {"content": {kind: {} for _, kind in FILES.values()}}}
)
def export_model(model: ModelDep, store: StoreDep, query: Annotated[ExportQuery, Query()]) -> StreamingResponse:
    """Stream each row's assignment in upload order, or training data for a bot."""
    only = query.only(store, model.corpus_id)
    if query.format == "jsonl":
        pieces = writing.assignments_jsonl(_assignments(store, model, only))
    elif query.format == "csv":
        pieces = writing.assignments_csv(
            _assignments(store, model, only), imports.metadata_fields(store, model.corpus_id)
        )
    else:
        intents = training_data(
            OpenModel(store, model, only=only),
            query.min_confidence,
            query.max_per_intent,
            with_labeled=query.include_labeled,
        )
        pieces = (
            writing.rasa_yaml(intents) if query.format == "rasa" else writing.dialogflow_csv(intents, query.language)
        )
    filename, media_type = FILES[query.format]
    headers = {"Content-Disposition": f'attachment; filename="{model.id}-{filename}"'}
    return StreamingResponse(map("".join, chunks(pieces, PIECES_PER_WRITE)), headers=headers, media_type=media_type)


def _assignments(store: Store, model: tables.Model, only: Filter) -> Iterator[writing.Assignment]:
    names = {intent.id: intent.name for intent in models.intents(store, model)}
    for row in members.every(store, model, only):
        yield dict(zip(row._fields, row, strict=True), intent_name=names.get(row.intent_id))
    # Pages are read one by one, so an edit or a deletion meanwhile must break the download, not pass unseen.
    edits.check_revision(models.get(store, model.id), model.revision)
