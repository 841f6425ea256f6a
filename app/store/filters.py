"""Narrows a corpus's rows by metadata, time, conversation and text."""

import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, literal, or_

from app.errors import InvalidError
from app.formats.ids import plain_id
from app.formats.text import listed, quoted
from app.store import Store, imports
from app.store.marks import hashes
from app.store.tables import Utterance

ORDERINGS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_TEST = re.compile(r" *(!=|<=|>=|=|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,15})(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Filter:
    """Conditions on `Utterance`. It is false if it has none."""

    conditions: tuple[ColumnElement[bool], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def containing(self, text: str | None) -> "Filter":
        return Filter((*self.conditions, Utterance.text.icontains(text, autoescape=True))) if text else self


EVERYTHING = Filter()


def of(
    store: Store,
    corpus_id: str,
    where: Sequence[str],
    since: datetime | None,
    until: datetime | None,
    conversation_id: str | None,
) -> Filter:
    conditions = _on_metadata(store, imports.metadata_fields(store, corpus_id), where) if where else []
    if since:
        conditions.append(Utterance.timestamp >= since)
    if until:
        conditions.append(Utterance.timestamp <= until)
    if conversation_id:
        conditions.append(Utterance.conversation_key == int(hashes(corpus_id, [plain_id(conversation_id)])[0]))
    return Filter(tuple(conditions))


def check_field(store: Store, corpus_id: str, field: str) -> None:
    if field not in (fields := imports.metadata_fields(store, corpus_id)):
        raise InvalidError(f"The corpus has no metadata field {quoted(field)}. {_its_fields(fields)}")


def _its_fields(fields: Sequence[str]) -> str:
    return f"Its fields are {listed(fields)}." if fields else "It has none; `metadata_columns` keeps a file's."


def _on_metadata(store: Store, fields: Sequence[str], where: Sequence[str]) -> list[ColumnElement[bool]]:
    """Several `=` on one field are alternatives. All else must hold together."""
    conditions = []
    alternatives: defaultdict[str, list[ColumnElement[bool]]] = defaultdict(list)
    for field, sign, value in (_parsed(test, fields) for test in where):
        if sign == "=":
            alternatives[field].append(_equals(store, field, value))
        elif sign == "!=":
            conditions.append(_equals(store, field, value).is_not(True))
        elif _NUMBER.fullmatch(value):
            number = store.database.as_number(store.database.json_value(Utterance.other_columns, field))
            conditions.append(ORDERINGS[sign](number, float(value)))
        else:
            raise InvalidError(f"where: {sign} takes a number, such as 2 or 4.5, and not {quoted(value)}.")
    return [*conditions, *(or_(*each) for each in alternatives.values())]


def _parsed(test: str, fields: Sequence[str]) -> tuple[str, str, str]:
    """By the fields that there are, since a field's name may itself hold a sign."""
    for field in sorted(fields, key=len, reverse=True):
        if test.startswith(field) and (rest := _TEST.fullmatch(test, len(field))):
            return field, rest[1], rest[2].strip()
    raise InvalidError(
        f"where: {quoted(test)} is not a field of the corpus, a sign and a value, as in channel=web or csat<=2. "
        + _its_fields(fields)
    )


def _equals(store: Store, field: str, value: str) -> ColumnElement[bool]:
    stored = store.database.json_value(Utterance.other_columns, field)
    if not value:
        return stored.is_(None)
    readings = [value, float(value)] if _NUMBER.fullmatch(value) else [value]
    return or_(*(stored == literal(reading, stored.type) for reading in readings))
