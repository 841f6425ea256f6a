"""A model as one HTML page for people who will never open the console. It has no script, and loads nothing."""

from functools import cache

import jinja2
from pydantic import Field

from app.curation.filtering import FilterQuery
from app.report import phrasing
from app.report.findings import MAX_FIELDS, gather
from app.store import Store
from app.store.tables import Model

POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


class ReportQuery(FilterQuery):
    by: list[str] = Field([], max_length=MAX_FIELDS)
    """The metadata fields to show. By default, those with numbers and those with fewest values."""


def report(store: Store, model: Model, query: ReportQuery) -> str:
    return _page().render(vars(gather(store, model, query, query.by)), query=query, policy=POLICY)


@cache
def _page() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(phrasing.FILTERS)
    return environment.get_template("page.html")
