"""The filter that every list, trend, export and report takes."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from app.store import Store, filters
from app.store.filters import Filter

MAX_TESTS = 50
YEARS = range(1900, 2201)


def _in_utc(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"must be in the years {YEARS[0]} to {YEARS[-1]}")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _end_of_day(given: Any) -> Any:
    return f"{given}T23:59:59.999999" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(given)) else given


Moment = Annotated[datetime, AfterValidator(_in_utc)]


class FilterQuery(BaseModel):
    """A parameter that a route does not know is an error, or a misspelt filter would pass for one that took effect."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    where: list[str] = Field([], max_length=MAX_TESTS, examples=[["channel=web", "csat<=2"]])
    """A metadata field, one of = != < <= > >=, and a value. Several `=` on one field are alternatives."""
    since: Moment | None = None
    """A day or a time, in UTC unless it has a zone."""
    until: Annotated[Moment, BeforeValidator(_end_of_day)] | None = None
    """A day, which is included, or a time."""
    conversation_id: str | None = Field(None, max_length=255)

    def only(self, store: Store, corpus_id: str) -> Filter:
        return filters.of(store, corpus_id, self.where, self.since, self.until, self.conversation_id)
