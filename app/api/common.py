"""The types and dependencies that the routers share."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Header, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetCoreSchemaHandler, StringConstraints
from pydantic_core import CoreSchema

from app.formats.text import check_text
from app.service import Service
from app.store import Store, models, tables
from app.store.paging import Paging

T = TypeVar("T")
MAX_PAGE, MAX_BATCH = 10_000, 10_000
DESCRIPTION_LENGTH = 1000

Text = Annotated[str, AfterValidator(check_text)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(check_text)
]
Description = Annotated[
    Annotated[str, StringConstraints(max_length=DESCRIPTION_LENGTH), AfterValidator(check_text)] | None,
    AfterValidator(lambda text: " ".join((text or "").split()) or None),
]
Id = Annotated[str, StringConstraints(min_length=1, max_length=255), AfterValidator(check_text)]
UtteranceId = Annotated[int, Field(ge=1, lt=2**63)]
Cursor = Annotated[str | None, Query(max_length=500, description="The last page's `next_cursor`.")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        pattern=r"^[ -~]{1,255}$", description="Makes a retry safe: the same key and content give the first answer."
    ),
]


def _fail_fast(schema: Any) -> None:
    """Stop every list at its first bad item. A report on each of 100,000 would take seconds and gigabytes."""
    if isinstance(schema, dict):
        if schema.get("type") == "list":
            schema["fail_fast"] = True
        for part in schema.values():
            _fail_fast(part)


class Body(BaseModel):
    """A request's body. A misspelt field is an error, not something to ignore."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _fail_fast(handler.resolve_ref_schema(schema))
        return schema


class Read(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Listing(Read, Generic[T]):
    items: Sequence[T]
    next_cursor: str | None = None
    """Pass it as `cursor` for the next page; null on the last."""


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]


async def _store(service: ServiceDep) -> Store:
    return service.store


StoreDep = Annotated[Store, Depends(_store)]
ModelRef = Annotated[str, Path(description="A model's id, or an alias.")]


def _model(store: StoreDep, model_id: ModelRef) -> tables.Model:
    return models.get(store, model_id)


async def _paging(limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100, cursor: Cursor = None) -> Paging:
    return Paging(limit, cursor or None)


ModelDep = Annotated[tables.Model, Depends(_model)]
PagingDep = Annotated[Paging, Depends(_paging)]
