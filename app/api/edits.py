import re
from datetime import datetime
from operator import methodcaller
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Header, HTTPException, Response
from pydantic import Field, model_validator

from app.api.common import (
    MAX_BATCH,
    Body,
    Description,
    Id,
    Listing,
    ModelDep,
    ModelRef,
    Name,
    PagingDep,
    Read,
    ServiceDep,
    StoreDep,
    Text,
    UtteranceId,
)
from app.api.models import etag
from app.curation import editing
from app.store import edits, models, tables

router = APIRouter(prefix="/models/{model_id}/edits", tags=["edits"])
MAX_INTENTS = 1000
SEEN = r'^(?:\*|(?:W/)?"?([0-9]{1,9})(?:@(\w+))?"?)$'
IfMatch = Annotated[
    str | None, Header(pattern=SEEN, description="The model's ETag or revision as you last saw it, or `*` for any.")
]


class Rename(Body):
    kind: Literal["rename"]
    intent_id: Id
    name: Name = Field(examples=["battery_fault"])


class Merge(Body):
    kind: Literal["merge"]
    intent_ids: list[Id] = Field(min_length=1, max_length=MAX_INTENTS)
    into: Id
    """The intent that keeps its id and name."""


class Split(Body):
    kind: Literal["split"]
    intent_id: Id
    parts: int = Field(2, ge=2, le=20)


class Move(Body):
    """Moves every row with the same text, and makes `classify` answer alike for that text."""

    kind: Literal["move"]
    utterance_ids: list[UtteranceId] = Field(min_length=1, max_length=MAX_BATCH)
    intent_id: Id | None
    """Null for "none of these"."""


class Create(Body):
    """Makes a known intent, and moves some rows to it. It takes in similar texts from the next job on."""

    kind: Literal["create"]
    name: Name = Field(examples=["gift_card"])
    utterance_ids: list[UtteranceId] | None = Field(None, min_length=1, max_length=MAX_BATCH)
    q: Annotated[Text, Field(min_length=1, max_length=200)] | None = None
    """In place of the ids: every row that contains this, in any letter case."""

    @model_validator(mode="after")
    def _chooses_rows(self) -> Self:
        if (self.utterance_ids is None) == (self.q is None):
            raise ValueError("Give either utterance_ids or q")
        return self


class Describe(Body):
    kind: Literal["describe"]
    intent_id: Id
    description: Description
    """Null brings back the made one."""


class OfSeveral(Body):
    """One edit, and so one undo, however many intents it names."""

    intent_id: Id | None = Field(None, exclude=True)
    intent_ids: list[Id] = Field([], max_length=MAX_INTENTS)
    """In place of `intent_id`."""

    @model_validator(mode="after")
    def _names_intents(self) -> Self:
        if bool(self.intent_id) == bool(self.intent_ids):
            raise ValueError("Give either intent_id or intent_ids")
        self.intent_ids = [self.intent_id] if self.intent_id else list(dict.fromkeys(self.intent_ids))
        return self


class Dismiss(OfSeveral):
    """Makes intents' texts "none of these"."""

    kind: Literal["dismiss"]


class Accept(OfSeveral):
    """Makes intents known, and restores those that were dismissed."""

    kind: Literal["accept"]


class Group(OfSeveral):
    """Puts intents in a group, which need not exist yet. To rename a group, name all of its intents."""

    kind: Literal["group"]
    group: Name | None = Field(examples=["Delivery"])
    """Null brings back the made one."""


class Undo(Body):
    kind: Literal["undo"]
    revision: int


AnyEdit = Rename | Merge | Split | Move | Create | Describe | Group | Dismiss | Accept | Undo


class EditRead(Read):
    revision: int
    kind: str
    summary: str = Field(examples=["Renamed battery_charge to battery_fault"])
    in_force: bool
    """False for an undo, and for an edit that was undone."""
    new_intent_ids: list[str]
    """The parts of a split, or the intent that was created."""
    created_at: datetime
    warning: str | None = None
    """Set where the corpus has a newer model, which the edit does not change."""

    @classmethod
    def of(cls, edit: tables.Edit, *, in_force: bool) -> "EditRead":
        columns = {name: getattr(edit, name) for name in ("revision", "kind", "summary", "created_at")}
        new_ids = [edit.change["intent_id"]] if edit.kind == "create" else list(edit.change.get("parts", ()))
        return cls(**columns, in_force=in_force, new_intent_ids=new_ids)


@router.post("", status_code=201)
def edit_model(
    model_id: ModelRef,
    body: Annotated[AnyEdit, Field(discriminator="kind")],
    service: ServiceDep,
    response: Response,
    if_match: IfMatch = None,
) -> EditRead:
    """Make or undo an edit. It takes effect in `classify` at once here, and within seconds in other API processes."""
    if if_match is None:
        raise HTTPException(
            428, "Send the model's `revision` as If-Match, so that you cannot overwrite an edit unseen."
        )
    [(revision, seen_id)] = re.findall(SEEN, if_match)
    action = methodcaller(body.kind, **body.model_dump(exclude={"kind"}))
    store = service.store
    edit = editing.edit(store, service.catalog, model_id, action, int(revision) if revision else None, seen_id or None)
    response.headers["ETag"] = etag(edit.model_id, edit.revision)
    read = EditRead.of(edit, in_force=body.kind != edits.UNDO)
    if newer := models.successor(store, edit.model_id):
        read.warning = f"The newer model {newer} stays as it is. The next job brings the edits of both together."
    return read


@router.get("", response_model=Listing[EditRead])
def list_edits(model: ModelDep, store: StoreDep, paging: PagingDep) -> Any:
    """Those made on this model, newest first."""
    in_force = edits.in_force(store, model)
    return edits.newest_first(store, model, paging).map(
        lambda edit: EditRead.of(edit, in_force=edit.revision in in_force)
    )
