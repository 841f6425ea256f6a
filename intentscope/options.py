"""The options that pass through to the service. docs/formats.md and docs/api.md say what each does."""

from collections.abc import Iterable, Mapping
from datetime import date
from difflib import get_close_matches
from typing import Any, Literal, TypedDict

from intentscope.errors import InvalidError
from intentscope.sources import plain


class ReaderOptions(TypedDict, total=False):
    format: str | None
    text_column: str | int | None
    label_column: str | int | None
    speaker_column: str | int | None
    conversation_column: str | int | None
    time_column: str | int | None
    id_column: str | int | None
    metadata_columns: str | list[str] | None
    customer: str | list[str] | None
    agent: str | list[str] | None
    turns: Literal["all", "first"]
    encoding: str | None
    delimiter: str | None
    header: bool | None
    sheet: str | None
    day_first: bool | None


class JobOptions(TypedDict, total=False):
    method: str | None
    encoder: str | None
    n_intents: int | None
    granularity: Literal["coarser", "normal", "finer"]
    unit: Literal["auto", "conversation", "utterance"]
    seed: int
    base_model_id: str | None
    params: Mapping[str, Any]


class Options(ReaderOptions, JobOptions, total=False):
    pass


class Filter(TypedDict, total=False):
    where: Mapping[str, Any] | str | list[str]
    """As `{"channel": ["web", "app"]}`, or as `"csat<=2"`."""
    since: date | str | None
    until: date | str | None
    conversation_id: str | int | None


class ExportOptions(Filter, total=False):
    min_confidence: float
    max_per_intent: int
    include_labeled: bool
    language: str


def check(given: Iterable[str], kind: type) -> None:
    """Refuse a misspelt option before a large file is sent in vain."""
    known = list(kind.__annotations__)
    for name in given:
        if name not in known:
            guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, known, n=1))
            raise InvalidError(f"There is no option {name!r}.{guess} The options are {', '.join(known)}.")


def select(given: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in kind.__annotations__}


def as_query(given: Mapping[str, Any], kind: type = Filter) -> dict[str, Any]:
    """A filter, with any other options of that kind, as query parameters."""
    check(given, kind)
    if not isinstance(where := given.get("where"), Mapping):
        return dict(given)
    choices = {field: plain(list(values) if _is_several(values) else [values]) for field, values in where.items()}
    if empty := [field for field, values in choices.items() if not values]:
        raise InvalidError(f"`where` has no value for {empty[0]!r}. None stands for the rows that lack the field.")
    return {**given, "where": [f"{field}={_spelled(value)}" for field, values in choices.items() for value in values]}


def _is_several(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str)


def _spelled(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_form(given: Mapping[str, Any]) -> dict[str, str]:
    """Reader options as the fields of a form. A column that is None is not read, as `none` says over HTTP."""
    form = {}
    for name, value in given.items():
        if name == "metadata_columns" and not value:
            form[name] = "none"
        elif isinstance(value, list | tuple):
            form[name] = ",".join(map(str, value))
        elif value is not None:
            form[name] = str(value)
        elif name.endswith("_column") and name != "text_column":
            form[name] = "none"
    return form
