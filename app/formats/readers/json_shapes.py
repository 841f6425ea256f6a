"""From a JSON record of any known shape to flat records, whose fields are then found like a table's columns."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from app.formats import names
from app.formats.rasa_payload import RASA_PAYLOAD
from app.formats.readers.json_stream import DECODER
from app.formats.source import Source

Record = dict[str, Any]
Flat = dict[str, str] | str
"""Fields, or the reason why something is not an utterance."""

_TURN_LISTS = ("messages", "conversations", "conversation", "turns", "dialog", "dialogue", "contents")
_WRAPPERS = ("examples", "data", "items", "records", "results", "rows", "intents")
_RECORD_LISTS = ("utterances", *_WRAPPERS)
_PART_LISTS = ("content", "parts")
_TEXT_PARTS = (None, "text", "input_text")
_DIALOGUE_SHAPES = ("rasa_tracker", "contact_lens")


class Turn(dict[str, str]):
    """Fields that stood in a list of one conversation's turns."""

    dialogue: object
    """That list, or its record."""
    inherited: dict[str, str]
    """The conversation's own fields."""


def flat_records(value: Any, source: Source) -> Iterator[Flat]:
    if isinstance(value, str):
        yield {"text": value}
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        yield from _nested({}, value, source)
    elif not isinstance(value, dict):
        yield "not a record"
    elif shape := _shape(value):
        source.report.shape, mapping = shape
        yield from _as_turns(mapping(value), value, {}) if shape[0] in _DIALOGUE_SHAPES else mapping(value)
    elif (items := _inner_list(value, source.options.text_column)) is not None:
        yield from _nested(value, items, source)
    else:
        yield _flatten(value)


def _as_turns(flats: Iterator[Flat], dialogue: object, inherited: dict[str, str]) -> Iterator[Flat]:
    for flat in flats:
        if type(flat) is dict:  # A turn of a list further in stays one of that list.
            flat = Turn(flat)
            flat.dialogue, flat.inherited = dialogue, inherited
        yield flat


def _rasa_tracker(record: Record) -> Iterator[Flat]:
    """A tracker, or one event as a broker publishes it. `parse_data` holds a prediction, so it is not read."""
    for event in _objects(record.get("events", [record])):
        if event.get("event") in ("user", "bot"):
            turn = _turn(event.get("text"), event["event"], record.get("sender_id"), event.get("timestamp"))
            is_button = event["event"] == "user" and RASA_PAYLOAD.fullmatch(turn["text"])
            yield "button payload" if is_button else turn | {"message_id": _text(event.get("message_id"))}


def _lex(record: Record) -> Iterator[Flat]:
    turn = _turn(record.get("inputTranscript"), "user", record.get("sessionId"), record.get("timestamp"))
    turn["external_id"] = _text(record.get("requestId"))
    yield turn
    if reply := _text([message.get("content") for message in _objects(record.get("messages"))]):
        yield turn | {"text": reply, "speaker": "bot"}


def _cloudwatch(record: Record) -> Iterator[Flat]:
    """Each event holds a Lex record as a string."""
    for event in _objects(record.get("events") or record.get("logEvents") or [record]):
        inner = None
        with suppress(ValueError, RecursionError):
            inner = DECODER.decode(_text(event.get("message")))
        if isinstance(inner, dict) and "inputTranscript" in inner:
            yield from _lex({"timestamp": event.get("timestamp")} | inner)
        else:
            yield "not a Lex record"


def _contact_lens(record: Record) -> Iterator[Flat]:
    roles = {
        _text(one.get("ParticipantId")): one.get("ParticipantRole") for one in _objects(record.get("Participants"))
    }
    contact = record.get("ContactId") or _flatten(record).get("CustomerMetadata.ContactId")
    for item in _objects(record["Transcript"]):
        if item.get("Type", "MESSAGE") == "MESSAGE":
            participant = _text(item.get("ParticipantId"))
            role = item.get("ParticipantRole") or roles.get(participant) or participant
            turn = _turn(item.get("Content"), role, contact, item.get("AbsoluteTime"))
            yield turn | {"message_id": _text(item.get("Id"))}


def _shape(record: Record) -> tuple[str, Callable[[Record], Iterator[Flat]]] | None:
    if "inputTranscript" in record or ("sessionState" in record and "sessionId" in record):
        return "lex", _lex
    if isinstance(record.get("Transcript"), list):
        return "contact_lens", _contact_lens
    if "sender_id" in record and ("event" in record or "events" in record):
        return "rasa_tracker", _rasa_tracker
    if events := record.get("events") or record.get("logEvents"):
        if any("event" in event for event in _objects(events)):
            return "rasa_tracker", _rasa_tracker
        if any(map(_wraps_lex, _objects(events))):
            return "lex", _cloudwatch
    return ("lex", _cloudwatch) if _wraps_lex(record) else None


def _wraps_lex(event: Record) -> bool:
    message = event.get("message")
    return isinstance(message, str) and message.startswith("{") and '"inputTranscript"' in message


def _inner_list(record: Record, text_field: str | None) -> list[Any] | None:
    """The turns of a conversation, or the records that an object such as `{"data": [...]}` only wraps."""
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    if record.get("messages", True) is None:
        lists["messages"] = []
    if not lists or (text_field in record and text_field not in lists):
        return None
    for key in (*_TURN_LISTS, *_RECORD_LISTS):
        if any(_has_speaker(item) or any(map(names.is_message, item)) for item in _objects(lists.get(key))):
            return lists[key]
    if any(lists.get(key) == [] for key in _TURN_LISTS) and not any(map(names.is_message, record.keys() - lists)):
        return []  # A conversation with no turns, whose title is not an utterance.
    if any(names.is_text(key) and (key not in lists or key in _PART_LISTS) for key in record) or _has_speaker(record):
        return None
    for key, items in lists.items():
        if (names.is_text(key) or key == text_field) and items and not _objects(items):  # A list for each column.
            columns = {name: values for name, values in lists.items() if len(values) == len(items)}
            if len(columns) == 1 and not text_field:
                return items
            return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    usual = [lists[key] for key in (*_TURN_LISTS, *_RECORD_LISTS) if key in lists]
    others = [items for items in lists.values() if _objects(items)]
    return [item for items in usual or others for item in items] if usual or others else None


def _nested(parent: Record, items: list[Any], source: Source) -> Iterator[Flat]:
    """Items take their parent's conversation and time. Examples take its label too, but turns do not."""
    fields = _flatten({key: value for key, value in parent.items() if not isinstance(value, list)})
    by_purpose = {names.purpose_of(key): value for key, value in reversed(fields.items())}
    is_dialogue = any(map(_has_speaker, _objects(items)))
    is_wrapped = any(items == parent.get(key) for key in _WRAPPERS)
    shared = {
        "conversation_id": by_purpose.get("conversation") or (by_purpose.get("id") if is_dialogue else None),
        "timestamp": by_purpose.get("time"),
        "label": None if is_dialogue else by_purpose.get("label"),
    }
    if not items:
        yield "empty row"
    for item in items:
        if is_dialogue and isinstance(item, dict):
            if "from" in item and "value" in item:
                source.report.shape = "sharegpt"
                item = {"text" if key == "value" else key: value for key, value in item.items()}
            source.report.shape = source.report.shape or "chat"
        flats = flat_records(item, source)
        for flat in _as_turns(flats, items, fields) if is_dialogue and not is_wrapped else flats:
            if isinstance(flat, dict):
                own = {names.purpose_of(key) for key, value in flat.items() if value}
                flat |= {key: value for key, value in shared.items() if value and names.purpose_of(key) not in own}
            yield flat


def _flatten(record: Record, prefix: str = "") -> dict[str, str]:
    """Name nested fields with dots, as in `author.role`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, str):
            flat[prefix + key] = value.strip()
        elif not isinstance(value, dict):
            flat[prefix + key] = _text(value)
        elif not prefix:
            flat |= _flatten(value, f"{key[:200]}.")
    return flat


def _text(value: Any) -> str:
    """A scalar as text, or the text parts of a list of content parts."""
    if isinstance(value, list):
        parts = (
            part.get("text") if isinstance(part, dict) and part.get("type") in _TEXT_PARTS else part for part in value
        )
        return "\n".join(part for part in parts if isinstance(part, str)).strip()
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def _turn(text: Any, speaker: Any, conversation: Any, time: Any) -> dict[str, str]:
    return {
        "text": _text(text),
        "speaker": _text(speaker),
        "conversation_id": _text(conversation),
        "timestamp": _text(time),
    }


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _has_speaker(turn: Record) -> bool:
    return any(names.purpose_of(key) == "speaker" for key in turn)
