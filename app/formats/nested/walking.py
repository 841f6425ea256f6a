"""Finds the utterances in a nested record: by its vendor's layout, or else by the names and values of its fields."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from app.formats import names
from app.formats.columns import named_columns
from app.formats.errors import FormatError
from app.formats.fields import INHERITED_FIELDS, Dialogue, Fields, Flat
from app.formats.finding import column_position
from app.formats.nested import vendors
from app.formats.nested.values import (
    Record,
    are_pieces,
    as_list,
    decoded,
    field_at,
    flatten,
    has_role,
    has_speaker,
    lists_in,
    objects,
)
from app.formats.source import Source
from app.formats.text import listed

Lists = dict[str, list[Any]]

_TURN_LISTS = ("messages", "conversations", "conversation", "turns", "dialog", "dialogue", "contents")
_WRAPPERS = ("examples", "data", "items", "records", "results", "rows", "intents")
_USUAL_LISTS = (*_TURN_LISTS, "utterances", *_WRAPPERS)
_SEARCHED_ITEMS = 50
_SEARCHED_DEPTH = 3


class Walker:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._named = named_columns(source.options)
        self._wanted = source.options.text_column
        # Whoever names one of the file's own fields wants the file read by those.
        self._knows_vendors = vendors.FIELDS.issuperset(self._named)

    def flats(self, value: Any, path: str = "") -> Iterator[Flat]:
        """`path` leads to `value` from the top of its record, and ends with a dot."""
        if isinstance(value, str):
            yield Fields(text=value)
        elif (items := as_list(value)) is not None and len(objects(items)) == len(items):
            yield from self._nested({}, items, path, "")
        elif not isinstance(value, dict):
            yield "not a record"
        elif vendor := self._vendor(value):
            yield from vendor.flats(value, self._source)
        else:
            yield from self._record(self._unpacked(value), path)

    def _record(self, record: Record, path: str) -> Iterator[Flat]:
        fields = Fields(flatten(record))
        lists = {} if _is_flat(record) else self._inner_lists(record, fields, path)
        if lists:
            scalars = flatten({key: value for key, value in record.items() if not isinstance(value, list)})
            parent = dict(islice(scalars.items(), INHERITED_FIELDS))
            for name, items in lists.items():
                yield from self._nested(parent, items, path, name)
            return
        if self._wanted and (text := field_at(record, self._wanted.removeprefix(path))) is not None:
            fields.pop(self._wanted.removeprefix(path), None)
            fields[self._wanted] = text
        yield fields

    def _vendor(self, record: Record) -> vendors.Vendor | None:
        return vendors.find(record) if self._knows_vendors else None

    def _unpacked(self, record: Record) -> Record:
        """Logs hold a vendor's record in a field, and that or a list of turns as a string of JSON."""
        for key, value in record.items():
            if isinstance(value, dict) and self._vendor(value):
                return record | {key: [value]}
            if isinstance(value, str) and value.startswith(("{", "[")) and is_holder(key):
                inner = decoded(value, self._source.limits.nesting // 2)
                items = [inner] if isinstance(inner, dict) else objects(inner)
                if any(self._vendor(item) or has_role(item) or _dialogues(dict(lists_in(item))) for item in items):
                    return record if has_speaker(record) else record | {key: items}
        return record

    def _inner_lists(self, record: Record, fields: Fields, path: str) -> Lists:
        """The lists to read in the record's place: its turns, its examples, or the records that it only wraps."""
        lists = dict(lists_in(record))
        if record.get("messages", True) is None:
            lists["messages"] = []
        if not lists:
            return {}
        own = [name for name in fields if name not in lists]
        if self._wanted:
            wanted = self._wanted.removeprefix(path)
            if field_at(record, wanted) is not None or _has_field(own, wanted):
                return {}
            if leading := self._leading_to(wanted, lists):
                return leading

        holding = {name: items for name, items in lists.items() if self._holds_utterances(name, items)}
        if usual := next((name for name in _USUAL_LISTS if name in holding), None):
            return {usual: holding[usual]}
        if any(map(names.is_message, own)):
            return {}
        if empty := next((name for name in _TURN_LISTS if lists.get(name) == []), None):
            return {empty: []}  # A conversation with no turns, whose title is not an utterance.
        if dialogues := _dialogues(holding):
            return _usual(dialogues) or dialogues
        if has_speaker(record):
            return {}
        has_text = any(map(names.is_text, own))
        for name, items in lists.items():
            if (names.is_message if has_text else names.is_text)(name) and items and not objects(items):
                rows = _as_rows(name, lists)
                return {name: rows if len(rows[0]) > 1 else items}
        if has_text:
            return {}
        # Failing that, any records: the refusal then names their fields.
        others = {name: items for name, items in lists.items() if objects(items) and not names.is_beside(name)}
        return _usual(holding) or holding or _usual(lists) or others

    def _leading_to(self, wanted: str, lists: Lists) -> Lists:
        """The lists that `text_column` names or passes through."""
        for name, items in lists.items():
            if _has_field([name], wanted) and items and not objects(items):
                return {name: [row | {str(self._wanted): row[name]} for row in _as_rows(name, lists)]}
        named = {name: items for name, items in lists.items() if f"{wanted}.".startswith(f"{name}.")}
        having = {name: items for name, items in lists.items() if any(wanted in item for item in objects(items))}
        return named or _usual(having) or having

    def _holds_utterances(self, name: str, items: list[Any], depth: int = _SEARCHED_DEPTH) -> bool:
        if not depth or names.is_beside(name):
            return False
        for item in islice(objects(items), _SEARCHED_ITEMS):
            fields = flatten(item)
            is_turn = has_speaker(item) and (name in _USUAL_LISTS or any(map(names.is_text, fields)))
            if is_turn or any(map(names.is_message, fields)) or self._vendor(item):
                return True
            if any(self._holds_utterances(*inner, depth - 1) for inner in lists_in(item)):
                return True
        return False

    def _nested(self, parent: dict[str, str], items: list[Any], path: str, name: str) -> Iterator[Flat]:
        """Items take their parent's conversation and time. Examples take its label too, but turns do not."""
        if not items:
            yield "empty row"
            return
        if name and are_pieces(items):
            pieces = listed(item["text"] if isinstance(item, dict) else item for item in items)
            raise FormatError(
                f"The list {listed([path + name])} looks like one utterance in pieces: {pieces}. "
                "Join the pieces, or remove the spaces round texts that stand alone."
            )
        by_purpose = {names.purpose_of(key): value for key, value in reversed(parent.items())}
        is_dialogue = any(map(has_speaker, objects(items)))
        if name in _TURN_LISTS and not objects(items):
            self._source.report.note(f"The list {listed([name])} names no speakers, so all was taken as a customer's.")
        intent = (parent.get("name") or parent.get("tag")) if path.endswith("intents.") else None
        shared = {
            "conversation_id": by_purpose.get("conversation") or (by_purpose.get("id") if is_dialogue else None),
            "timestamp": by_purpose.get("time"),
            "label": None if is_dialogue else by_purpose.get("label") or intent,
        }
        named = {key: parent[key] for key in self._named if key in parent and key != self._wanted}
        is_conversation = is_dialogue and name not in _WRAPPERS
        dialogue = Dialogue(items, by_purpose.get("conversation")) if is_conversation else None

        for item in items:
            for flat in self.flats(self._as_turn(item) if is_dialogue else item, f"{path}{name}." if name else path):
                if isinstance(flat, Fields):
                    own = {names.purpose_of(key) for key, value in flat.items() if value}
                    taken = {key: value for key, value in shared.items() if value and names.purpose_of(key) not in own}
                    if flat.vendor:
                        taken.pop("conversation_id", None)
                    elif not flat.dialogue and (dialogue or shared["conversation_id"]):
                        flat.dialogue, flat.inherited = dialogue, parent
                    flat.update(taken | {key: value for key, value in named.items() if key not in flat})
                yield flat

    def _as_turn(self, item: Any) -> Any:
        report = self._source.report
        report.shape = report.shape or "chat"
        if isinstance(item, dict) and "from" in item and "value" in item:
            report.shape = "sharegpt"
            return {"text" if key == "value" else key: value for key, value in item.items()}
        return item


def is_holder(name: str) -> bool:
    """Whether a field or a column of this name may hold the utterances as JSON."""
    return names.is_text(name) or name.casefold() in _TURN_LISTS


def _is_flat(record: Record) -> bool:
    return {str}.issuperset(map(type, record.values()))


def _has_field(fields: list[str], name: str) -> bool:
    return not name.isdecimal() and column_position(fields, name) is not None


def _dialogues(lists: Lists) -> Lists:
    return {name: items for name, items in lists.items() if any(map(has_role, objects(items)))}


def _usual(lists: Lists) -> Lists:
    return {name: items for name, items in lists.items() if name.rpartition(".")[2] in _USUAL_LISTS}


def _as_rows(name: str, lists: Lists) -> list[Record]:
    """The rows of a table that is kept as a list for each column."""
    columns = {other: values for other, values in lists.items() if len(values) == len(lists[name])}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
