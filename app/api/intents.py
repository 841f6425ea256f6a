from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import MAX_PAGE, Listing, ModelDep, Read, StoreDep, UtteranceId
from app.api.corpora import UtteranceRead
from app.api.queries import ListQuery, SearchQuery
from app.curation.examples import examples_of
from app.curation.filtering import FilterQuery
from app.store import Store, members, models, tables
from app.store.filters import EVERYTHING
from app.store.paging import Page, page_of_list

router = APIRouter(prefix="/models/{model_id}", tags=["intents"])


class IntentsQuery(ListQuery):
    limit: int = Field(1000, ge=1, le=MAX_PAGE)
    dismissed: bool = False
    """List the dismissed intents instead."""


class RepeatedQuery(ListQuery):
    limit: int = Field(20, ge=1, le=1000)


class UtterancesQuery(SearchQuery):
    conversation_of: UtteranceId | None = None
    """Only this row's conversation."""


Search = Annotated[SearchQuery, Query()]
Repeated = Annotated[RepeatedQuery, Query()]


class Neighbor(Read):
    id: str
    name: str
    similarity: float


class IntentRead(Read):
    id: str = Field(examples=["int_5f2a9c41d7e0"])
    name: str = Field(examples=["battery_not_charging"])
    description: str = Field(examples=["Says “My battery won't charge”"])
    group: str | None = Field(examples=["Battery & motor"])
    """Made where the model has over 20 intents."""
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


def _repeated(store: Store, model: tables.Model, query: RepeatedQuery, *, aside: bool) -> Listing[RepeatedText]:
    only = query.only(store, model.corpus_id)
    repeated = members.commonest_without_intent(store, model, only, query.limit, aside=aside)
    return Listing(items=[RepeatedText(**dict(MemberRead.model_validate(row)), count=count) for row, count in repeated])


def _read(
    store: Store, model: tables.Model, chosen: Sequence[tables.Intent], every: Sequence[tables.Intent]
) -> list[IntentRead]:
    names = {intent.id: intent.name for intent in every}
    examples = examples_of(store, model, chosen, EVERYTHING)
    return [
        IntentRead(
            **{name: getattr(intent, name) for name in IntentRead.model_fields.keys() - {"examples", "nearest"}},
            examples=examples[intent.id],
            nearest=[
                Neighbor(id=id_, name=names[id_], similarity=value)
                for id_, value in intent.nearest.items()
                if id_ in names
            ],
        )
        for intent in chosen
    ]


@router.get("/intents", response_model=Listing[IntentRead])
def list_intents(model: ModelDep, store: StoreDep, query: Annotated[IntentsQuery, Query()]) -> Any:
    """Largest first. A filter changes the sizes, and nothing else."""
    every = models.intents(store, model, query.only(store, model.corpus_id))
    page = page_of_list([intent for intent in every if intent.dismissed == query.dismissed], query.paging)
    return Page(_read(store, model, page.items, every), page.next_cursor)


@router.get("/intents/{intent_id}")
def get_intent(intent_id: str, model: ModelDep, store: StoreDep, query: Annotated[FilterQuery, Query()]) -> IntentRead:
    wanted, every = (
        models.intent(store, model, intent_id),
        models.intents(store, model, query.only(store, model.corpus_id)),
    )
    return _read(store, model, [next((each for each in every if each.id == wanted.id), wanted)], every)[0]


@router.get("/intents/{intent_id}/utterances", response_model=Listing[MemberRead])
def list_members(intent_id: str, model: ModelDep, store: StoreDep, query: Search) -> Any:
    """Most typical first."""
    intent = models.intent(store, model, intent_id)
    return members.most_typical_first(store, model, intent.id, query.only(store, model.corpus_id), query.paging)


@router.get("/unassigned", response_model=Listing[MemberRead])
def list_unassigned(model: ModelDep, store: StoreDep, query: Search) -> Any:
    """The requests that are "none of these", nearest to an intent first."""
    return members.most_typical_first(store, model, None, query.only(store, model.corpus_id), query.paging)


@router.get("/unassigned/repeated")
def list_repeated_unassigned(model: ModelDep, store: StoreDep, query: Repeated) -> Listing[RepeatedText]:
    """The commonest requests that are "none of these"."""
    return _repeated(store, model, query, aside=False)


@router.get("/set-aside", response_model=Listing[MemberRead])
def list_set_aside(model: ModelDep, store: StoreDep, query: Search) -> Any:
    """The turns that state no request, such as greetings, answers and thanks, in upload order."""
    return members.set_aside(store, model, query.only(store, model.corpus_id), query.paging)


@router.get("/set-aside/repeated")
def list_repeated_set_aside(model: ModelDep, store: StoreDep, query: Repeated) -> Listing[RepeatedText]:
    """The commonest of those."""
    return _repeated(store, model, query, aside=True)


@router.get("/utterances", response_model=Listing[MemberRead])
def list_model_utterances(model: ModelDep, store: StoreDep, query: Annotated[UtterancesQuery, Query()]) -> Any:
    """Every row of the model, in upload order."""
    only = query.only(store, model.corpus_id)
    return members.in_upload_order(store, model, only, query.paging, beside=query.conversation_of)
