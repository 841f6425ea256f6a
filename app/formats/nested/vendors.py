"""Vendors' layouts: those that `vendors.toml` describes, and the few that take code."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.resources import files
from itertools import islice
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from app.formats.errors import FormatError
from app.formats.fields import INHERITED_FIELDS, Dialogue, Fields, Flat
from app.formats.nested.values import Record, as_text, flatten, objects
from app.formats.rasa_payload import RASA_PAYLOAD
from app.formats.source import Source
from app.formats.text import quoted

FIELDS = frozenset(("text", "label", "speaker", "author", "conversation_id", "timestamp", "message_id", "external_id"))
"""What a vendor's own fields are called once they are read."""

_Read = Iterator[Mapping[str, Any] | str]
"""Each item's fields, or the reason to skip it."""


@dataclass(frozen=True)
class Vendor:
    name: str
    keys: Sequence[str]
    read: Callable[[Record], _Read]
    when: str = "@"
    is_dialogue: bool = False
    resends: bool = False
    """The next record of a conversation may send these turns again."""
    note: str | None = None

    def flats(self, record: Record, source: Source) -> Iterator[Flat]:
        source.report.shape = self.name
        if self.note:
            source.report.note(self.note)
        try:
            items = list(self.read(record))
        except JMESPathError as error:
            raise FormatError(
                f"The file looks like an export of {self.name}, but a record is laid out otherwise: {quoted(record)}. "
                "Export it again, or set `text_column`."
            ) from error
        flats = [item if isinstance(item, str) else _as_fields(item) for item in items]
        turns = [flat for flat in flats if isinstance(flat, Fields)]
        dialogue = Dialogue() if self.is_dialogue else None
        if self.resends and turns:
            said = [{"role": turn.get("speaker"), "text": turn["text"]} for turn in turns]
            dialogue = Dialogue(said, turns[0].get("conversation_id"))
        inherited = dict(islice(flatten(record).items(), INHERITED_FIELDS)) if source.options.metadata_columns else {}
        for turn in turns:
            turn.vendor, turn.dialogue, turn.inherited = self.name, dialogue, inherited
        yield from flats


def _as_fields(item: Mapping[str, Any]) -> Fields:
    """Only a text comes in parts."""
    return Fields({name: as_text(value) for name, value in item.items() if name == "text" or type(value) is not list})


def find(record: Record) -> Vendor | None:
    for vendor in _with_keys(_KEYS.intersection(record)):
        if _search(vendor.when, record):
            return vendor
    return None


@lru_cache(maxsize=1024)
def _with_keys(keys: frozenset[str]) -> list[Vendor]:
    return [vendor for vendor in _VENDORS if keys.issuperset(vendor.keys)]


_compiled = lru_cache(maxsize=None)(jmespath.compile)


def _search(expression: str, value: Any) -> Any:
    return _compiled(expression).search(value)


def _as_described(items: str, skip: Mapping[str, str], fields: Mapping[str, str], record: Record) -> _Read:
    found = _search(items, record)
    for item in found if isinstance(found, list) else ():
        scope = {"item": item, "record": record}
        reason = next((reason for reason, applies in skip.items() if _search(applies, scope)), None)
        yield reason or {name: _search(expression, scope) for name, expression in fields.items()}


def _described() -> Iterator[Vendor]:
    for entry in tomllib.loads((files(__package__) / "vendors.toml").read_text(encoding="utf-8"))["vendor"]:
        read = partial(_as_described, entry.pop("items", "[@]"), entry.pop("skip", {}), entry.pop("fields"))
        yield Vendor(read=read, **entry)


def _chatgpt(record: Record) -> _Read:
    """A tree, where an edited message starts a branch. The branch that was last shown is the conversation."""
    nodes = {key: node for key, node in record["mapping"].items() if isinstance(node, dict)}
    branch, key = [], as_text(record.get("current_node")) or next(reversed(nodes), "")
    while node := nodes.pop(key, None):
        branch.append(node)
        key = as_text(node.get("parent"))
    conversation = record.get("conversation_id") or record.get("id")
    for message in objects([node.get("message") for node in reversed(branch)]):
        fields = flatten(message)
        time = message.get("create_time") or record.get("create_time")
        yield _turn(fields.get("content.parts"), fields.get("author.role"), conversation, time)
    yield from ("on an abandoned branch" for node in nodes.values() if node.get("message"))


def _contact_lens(record: Record) -> _Read:
    participants = objects(record.get("Participants"))
    roles = {as_text(one.get("ParticipantId")): one.get("ParticipantRole") for one in participants}
    contact = record.get("ContactId") or flatten(record).get("CustomerMetadata.ContactId")
    for item in objects(record["Transcript"]):
        if item.get("Type", "MESSAGE") == "MESSAGE":
            participant = as_text(item.get("ParticipantId"))
            role = item.get("ParticipantRole") or roles.get(participant) or participant
            turn = _turn(item.get("Content"), role, contact, item.get("AbsoluteTime"))
            yield turn | {"message_id": item.get("Id"), "channel": record.get("Channel")}


def _langfuse(record: Record) -> _Read:
    """Each step of a trace sends the conversation anew, so the longest has it all."""
    trace = record["trace"] if isinstance(record.get("trace"), dict) else record
    inputs = [step.get("input") for step in (trace, *objects(record["observations"]))]
    lists = [objects(each.get("messages") if isinstance(each, dict) else each) for each in inputs]
    longest = max(([turn for turn in turns if "role" in turn] for turns in lists), key=len)
    for turn in longest or [{"role": "user", "content": trace.get("input")}]:
        yield _turn(
            turn.get("content"), turn["role"], trace.get("sessionId") or trace.get("id"), trace.get("timestamp")
        )


def _lex(record: Record) -> _Read:
    turn = _turn(record.get("inputTranscript"), "user", record.get("sessionId"), record.get("timestamp"))
    turn |= {"external_id": record.get("requestId"), "locale": flatten(record).get("bot.localeId")}
    yield turn
    if reply := as_text([message.get("content") for message in objects(record.get("messages"))]):
        yield turn | {"text": reply, "speaker": "bot"}


def _rasa_tracker(record: Record) -> _Read:
    """A tracker, or one event as a broker publishes it. `parse_data` holds a prediction, so it is not read."""
    for event in objects(record.get("events", [record])):
        if event.get("event") == "user" and RASA_PAYLOAD.fullmatch(as_text(event.get("text"))):
            yield "button payload"
        elif event.get("event") in ("user", "bot"):
            turn = _turn(event.get("text"), event["event"], record.get("sender_id"), event.get("timestamp"))
            yield turn | {"message_id": event.get("message_id"), "channel": event.get("input_channel")}


def _turn(text: Any, speaker: Any, conversation: Any, time: Any) -> dict[str, Any]:
    return {"text": text, "speaker": speaker, "conversation_id": conversation, "timestamp": time}


_VENDORS = [
    Vendor("chatgpt", ["mapping", "create_time"], _chatgpt, "type(mapping) == 'object'", is_dialogue=True),
    Vendor("contact_lens", ["Transcript"], _contact_lens, "type(Transcript) == 'array'", is_dialogue=True),
    Vendor("langfuse", ["observations"], _langfuse, "trace.id || observations[0].traceId", resends=True),
    Vendor("lex", ["inputTranscript"], _lex),
    Vendor("lex", ["sessionState", "sessionId"], _lex),
    Vendor("rasa_tracker", ["sender_id", "event"], _rasa_tracker, is_dialogue=True),
    Vendor("rasa_tracker", ["sender_id", "events"], _rasa_tracker, is_dialogue=True),
    Vendor("rasa_tracker", ["events"], _rasa_tracker, "events[?event == 'user' || event == 'bot']", is_dialogue=True),
    *_described(),
]
_KEYS = frozenset(key for vendor in _VENDORS for key in vendor.keys)
