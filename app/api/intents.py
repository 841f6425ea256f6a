from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import MAX_PAGE, Cursor, Listing, ModelDep, PagingDep, Read, StoreDep
from app.api.corpora import UtteranceRead
from app.store import Store, members, models, tables
from app.store.paging import Page, Paging, page_of_list

router = APIRouter(prefix="/models/{model_id}", tags=["intents"])
Search = Annotated[str | None, Query(max_length=200, description="Only texts that contain this, in any letter case.")]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Neighbor(Read):
    id: str
    name: str
    similarity: float


class IntentRead(Read):
    id: str = Field(examples=["int_5f2a9c41d7e0"])
    name: str = Field(examples=["battery_not_charging"])
    known: bool
    """It comes from a label, or was accepted."""
    dismissed: bool
    size: int = Field(examples=[34])
    """Its utterances."""
    n_conversations: int = Field(examples=[31])
    """Those that have it among their reasons."""
    keywords: list[str] = Field(examples=[["battery", "charge", "range"]])
    examples: list[str] = Field(examples=[["The battery won't charge past half."]])
    cohesion: float
    """The members' mean cosine to their centre."""
    nearest: list[Neighbor]


class MemberRead(UtteranceRead):
    confidence: float
    intent_id: str | None
    nearest_intent_id: str
    is_request: bool
    """False for a turn that was set aside."""


class RepeatedText(MemberRead):
    count: int


def _repeated(store: Store, model: tables.Model, limit: int, *, aside: bool) -> Listing[RepeatedText]:
    repeated = members.commonest_without_intent(store, model, limit, aside=aside)
    return Listing(items=[RepeatedText(**dict(MemberRead.model_validate(row)), count=count) for row, count in repeated])


def _read(
    store: Store, model: tables.Model, chosen: Sequence[tables.Intent], every: Sequence[tables.Intent]
) -> list[IntentRead]:
    names = {intent.id: intent.name for intent in every}
    rows = members.with_ids(store, model, [id_ for intent in chosen for id_ in intent.example_ids])
    return [
        IntentRead(
            **{name: getattr(intent, name) for name in IntentRead.model_fields.keys() - {"examples", "nearest"}},
            examples=[rows[id_].text for id_ in intent.example_ids if id_ in rows],
            nearest=[
                Neighbor(id=id_, name=names[id_], similarity=value)
                for id_, value in intent.nearest.items()
                if id_ in names
            ],
        )
        for intent in chosen
    ]


@router.get("/intents", response_model=Listing[IntentRead])
def list_intents(
    model: ModelDep,
    store: StoreDep,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1000,
    cursor: Cursor = None,
    dismissed: Annotated[bool, Query(description="List the dismissed intents instead.")] = False,
) -> Any:
    """Largest first."""
    every = models.intents(store, model)
    page = page_of_list([intent for intent in every if intent.dismissed == dismissed], Paging(limit, cursor or None))
    return Page(_read(store, model, page.items, every), page.next_cursor)


@router.get("/intents/{intent_id}")
def get_intent(intent_id: str, model: ModelDep, store: StoreDep) -> IntentRead:
    return _read(store, model, [models.intent(store, model, intent_id)], models.intents(store, model))[0]


@router.get("/intents/{intent_id}/utterances", response_model=Listing[MemberRead])
def list_members(intent_id: str, model: ModelDep, store: StoreDep, paging: PagingDep, q: Search = None) -> Any:
    """Most typical first."""
    return members.most_typical_first(store, model, models.intent(store, model, intent_id).id, q, paging)


@router.get("/unassigned", response_model=Listing[MemberRead])
def list_unassigned(model: ModelDep, store: StoreDep, paging: PagingDep, q: Search = None) -> Any:
    """The requests that are "none of these", nearest to an intent first."""
    return members.most_typical_first(store, model, None, q, paging)


@router.get("/unassigned/repeated")
def list_repeated_unassigned(model: ModelDep, store: StoreDep, limit: Limit = 20) -> Listing[RepeatedText]:
    """The commonest requests that are "none of these"."""
    return _repeated(store, model, limit, aside=False)


@router.get("/set-aside", response_model=Listing[MemberRead])
def list_set_aside(model: ModelDep, store: StoreDep, paging: PagingDep, q: Search = None) -> Any:
    """The turns that state no request, such as greetings, answers and thanks, in upload order."""
    return members.set_aside(store, model, q, paging)


@router.get("/set-aside/repeated")
def list_repeated_set_aside(model: ModelDep, store: StoreDep, limit: Limit = 20) -> Listing[RepeatedText]:
    """The commonest of those."""
    return _repeated(store, model, limit, aside=True)


@router.get("/utterances", response_model=Listing[MemberRead])
def list_model_utterances(
    model: ModelDep,
    store: StoreDep,
    paging: PagingDep,
    q: Search = None,
    conversation_of: Annotated[int | None, Query(ge=1, lt=2**63, description="Only this row's conversation.")] = None,
) -> Any:
    """Every row of the model, in upload order."""
    return members.in_upload_order(store, model, q, paging, beside=conversation_of)
