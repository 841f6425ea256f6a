"""A corpus's history: labels, and the list of everything that people have decided."""

import re
from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Header, Path
from pydantic import Field, model_validator

from app.api.common import MAX_BATCH, Body, Id, Listing, Name, PagingDep, Read, ServiceDep, StoreDep, UtteranceId
from app.api.corpora import CorpusRead
from app.curation import editing
from app.store import decisions, imports, labels

router = APIRouter(prefix="/corpora/{corpus_id}", tags=["decisions"])
SEEN = r'^(?:\*|(?:W/)?"?([0-9]{1,9})"?)$'
IfMatch = Annotated[
    str, Header(pattern=SEEN, description="The corpus's `revision` as you last saw it. Rows labeled since get a 412.")
]


class Labeling(Body):
    utterance_id: UtteranceId
    label: Name | None = Field(None, examples=["track_order"])
    """Null takes the label away."""
    none_of_these: bool = False
    """In place of a label: the text belongs to no intent."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.label if self.none_of_these else "label" not in self.model_fields_set:
            raise ValueError("Give either a label, which may be null, or none_of_these")
        return self


class Labelings(Body):
    labels: list[Labeling] = Field(min_length=1, max_length=MAX_BATCH)
    model_id: Id | None = None
    """The model whose intents' names the labels use. By default, a name means the intent that has it now."""


class DecisionRead(Read):
    number: int
    """The corpus's revision that it made."""
    kind: str = Field(examples=["label"])
    summary: str = Field(examples=["Labeled row 17 as track_order"])
    model_id: str | None
    """The model that was edited; null for labels."""
    model_revision: int | None
    undone_at: int | None
    """The corpus's revision that undid it; null while it is in force."""
    created_at: datetime


@router.put("/labels")
def set_labels(corpus_id: str, body: Labelings, store: StoreDep, if_match: IfMatch = "*") -> CorpusRead:
    """Set or remove labels, for the next job and for training exports. The answer's `revision` numbers the decision."""
    [seen] = re.findall(SEEN, if_match)
    answers = {each.utterance_id: labels.Answer(each.label, each.none_of_these) for each in body.labels}
    corpus = labels.set_labels(store, corpus_id, answers, body.model_id, int(seen) if seen else None)
    return CorpusRead.of(imports.with_latest_report(store, corpus))


@router.get("/decisions", response_model=Listing[DecisionRead])
def list_decisions(corpus_id: str, store: StoreDep, paging: PagingDep) -> Any:
    """Labels, and edits to any of the corpus's models, newest first."""
    return decisions.newest_first(store, corpus_id, paging)


@router.post("/decisions/{number}/undo", response_model=DecisionRead)
def undo_decision(corpus_id: str, number: Annotated[int, Path(ge=1, lt=2**31)], service: ServiceDep) -> Any:
    """Take back this decision alone. Models that have inherited it keep it; later jobs do not."""
    editing.undo_decision(service.store, service.catalog, corpus_id, number)
    return decisions.get(service.store, corpus_id, number)
