"""The review queue, the map and the trends."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import Listing, ModelDep, Read, StoreDep
from app.api.intents import MemberRead
from app.api.models import NamedIntent
from app.api.queries import ListQuery
from app.curation import reviewing
from app.curation.mapping import map_of
from app.curation.opened import OpenModel
from app.curation.trends import TrendQuery, Trends, trends

router = APIRouter(prefix="/models/{model_id}", tags=["insights"])
MAP_TEXT_LENGTH = 200


class ReviewQuery(ListQuery):
    kind: Literal["unlabeled", "mislabeled"] = "unlabeled"
    limit: int = Field(50, ge=1, le=1000)


class ReviewItem(MemberRead):
    suggestion: NamedIntent | None


class MapPoint(Read):
    id: int
    text: str
    """Cut short if it is long."""
    intent_id: str | None
    x: float
    y: float


@router.get("/review")
def review_queue(model: ModelDep, store: StoreDep, query: Annotated[ReviewQuery, Query()]) -> Listing[ReviewItem]:
    """The utterances whose label would help most, or labeled ones that look wrong. Setting a label takes one off."""
    queue = reviewing.to_label if query.kind == "unlabeled" else reviewing.to_check
    suggestions = queue(OpenModel(store, model, only=query.only(store, model.corpus_id)), query.limit)
    items = [dict(MemberRead.model_validate(each.row), suggestion=each.intent) for each in suggestions]
    return Listing(items=[ReviewItem.model_validate(item) for item in items])


@router.get("/map")
def get_map(model: ModelDep, store: StoreDep, query: Annotated[ListQuery, Query()]) -> Listing[MapPoint]:
    """Up to 5,000 distinct texts, laid out in the unit square."""
    points = map_of(OpenModel(store, model, only=query.only(store, model.corpus_id)))
    return Listing(
        items=[
            MapPoint(id=row.id, text=row.text[:MAP_TEXT_LENGTH], intent_id=row.intent_id, x=x, y=y)
            for row, (x, y) in points
        ]
    )


@router.get("/trends")
def get_trends(model: ModelDep, store: StoreDep, query: Annotated[TrendQuery, Query()]) -> Trends:
    """What is new this week: volume over time, and each intent's share against an earlier period."""
    return trends(store, model, query)
