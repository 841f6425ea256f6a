"""What a team asks of a model: for whom, how much the bot covers, and a page to send round."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import Field

from app.api.common import MAX_PAGE, Listing, ModelDep, StoreDep
from app.api.queries import ListQuery
from app.curation import breakdowns
from app.curation.breakdowns import Cell, Means, MetadataField
from app.curation.coverage import Coverage, coverage
from app.curation.filtering import FilterQuery
from app.report import POLICY, ReportQuery, report
from app.store.paging import page_of_list

router = APIRouter(prefix="/models/{model_id}", tags=["insights"])


class BreakdownQuery(ListQuery):
    by: str = Field(examples=["channel"])
    """A metadata field."""
    limit: int = Field(MAX_PAGE, ge=1, le=MAX_PAGE)


class MeansQuery(FilterQuery):
    of: str = Field(examples=["csat"])
    """A metadata field that holds numbers."""


@router.get("/fields")
def list_fields(model: ModelDep, store: StoreDep) -> Listing[MetadataField]:
    """The metadata to filter and break down by."""
    return Listing(items=breakdowns.fields(store, model))


@router.get("/breakdown", response_model=Listing[Cell])
def get_breakdown(model: ModelDep, store: StoreDep, query: Annotated[BreakdownQuery, Query()]) -> Any:
    """Each intent's rows by the values of a field, with the values that are unusually common in it."""
    return page_of_list(breakdowns.breakdown(store, model, query.by, query.only(store, model.corpus_id)), query.paging)


@router.get("/means")
def get_means(model: ModelDep, store: StoreDep, query: Annotated[MeansQuery, Query()]) -> Means:
    """A number's mean in each intent, such as the satisfaction with each reason for contact."""
    return breakdowns.means(store, model, query.of, query.only(store, model.corpus_id))


@router.get("/coverage")
def get_coverage(model: ModelDep, store: StoreDep, query: Annotated[FilterQuery, Query()]) -> Coverage:
    """The share of the traffic that known intents cover, the gaps, the unused intents and the confused pairs."""
    return coverage(store, model, query.only(store, model.corpus_id))


@router.get("/report", response_class=HTMLResponse)
def get_report(model: ModelDep, store: StoreDep, query: Annotated[ReportQuery, Query()]) -> HTMLResponse:
    """One page that needs nothing else, to mail or print."""
    headers = {"Content-Security-Policy": POLICY, "Content-Disposition": f'inline; filename="{model.id}-report.html"'}
    return HTMLResponse(report(store, model, query), headers=headers)
