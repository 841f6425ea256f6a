"""The usual names of columns and fields. Each purpose has tiers of patterns, the surest first."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Tiers = Sequence[re.Pattern[str]]

_LONGEST = 200


def name_key(name: str) -> str:
    """Equal for `Ticket ID`, `ticket_id` and `ticketId`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name[:_LONGEST]).casefold()))


def _tiers(*patterns: str) -> Tiers:
    return [re.compile(pattern) for pattern in patterns]


_MESSAGE = "text|utterance|message|query|question|sentence|phrase|input|request"
TEXT = _tiers(
    rf"(customer|user|client|visitor)s?({_MESSAGE}|says)|inputtranscript",
    r"(text|utterance|message|query|question|sentence|(training)?phrase|example)s?|queries|body|content|utt|msg"
    r"|(message|utterance|query|comment)(text|body|content)|textbody|bodytext|plainbody"
    r"|texto|texte|testo|tekst|mensaje|mensagem|messaggio|nachricht|frage|pregunta|текст|сообщение|文本|テキスト",
    r"(ticket|issue|case|problem)?description|(ticket|email|mail|chat|tweet|review|full|raw)(text|body|message|content)"
    r"|comment|prompt|input|instruction|request|inquiry|enquiry|transcript|complaint|contentparts|contenttext|parts",
    r"(ticket|email)?(subject|title|summary)",
)
LABEL = _tiers(
    r"label(text|name)|(gold|true|correct|expected|actual|annotated)(label|intent)",
    r"labels?|intents?|intent(label|displayname)|intenci[oó]n|intention",
    r"intentname",
)
CATEGORY = re.compile(r"(ticket|issue|case|intent)?(category|categories|topic|class)|kategorie|cat[eé]gor[ií][ea]")
"""Labels in a training set, but in a ticket export a broad field that every row has."""
PREDICTION = re.compile(r"(predicted|detected|matched|recogni[sz]ed|nlu|bot|top|parsedata)(intent|label)(name)?")
CONFIDENCE = re.compile(
    r"(intent|nlu|nluintent|prediction|intentdetection)?(confidence(score)?|probability)|intentscore"
)
SPEAKER = _tiers(
    r"(speaker|author|sender|participant|actor|from|user|message)?role|(speaker|author|sender|participant|actor)type",
    r"speaker|(author|sender|user)?(is|from)(customer|user|visitor|client|agent|bot|staff|admin|operator)"
    r"|(is)?(inbound|incoming|outbound|outgoing)|(message)?direction",
    r"from|author|sender|participant|actor|who|party|sentby|(speaker|author|sender)(name|id)",
)
PERSON_NAME = re.compile(r"(user|display|nick)?name|nick|user(id)?")
"""The speaker only where it changes within a conversation."""
_NOT_THE_SPEAKER = re.compile(
    r"assign|owner|clos|end(ed)?by|start|initiat|last|solved|handled|fault|next|recipient|^to"
)
_BESIDE = re.compile(
    r"(answer|fulfil+ment|response|repl(y|ie)|output|completion|choice|resolution|solution|note|context|document|passage|evidence"
    r"|entit(y|ie)|slot|token|tool|attachment|html|url|useragent|address|signature|systemprompt)s?(text|body)?$|^html"
)
CONVERSATION = _tiers(
    r"(conversation|conv|dialog|dialogue|chat|thread)(id|uuid|number|no)?",
    r"session(id)?|(ticket|case|call|interaction|contact)(id|number|no)|ticket",
)
TIME = _tiers(
    r"timestamp|datetime|absolutetime|(created|sent|received)(at|on|date|time)?(utc)?",
    r"(date|time)(created|sent|received)|(create|creation|message|event|start)(time|date|timestamp)|timestamp(utc|ms)",
    r"date|datum|fecha|ts",
    r"time",
)
TIME_OF_DAY = _tiers(r"time|timeofday|(uhr)?zeit|hora|heure")
"""Beside a column of dates."""
ID = _tiers(r"externalid", r"(message|msg|utterance|comment|event|request|tweet)id|uuid", r"id")
TRAINING_SET_EXTRA = re.compile(r"|id|idx|index|unnamed0|split|lang|language|locale")
_FACET = re.compile(
    r"channel|source|platform|device|browser|product|brand|plan|tier|segment|country|region|market|language|locale"
    r"|status|priority|type|category|topic|queue|team|group|department|csat|nps|satisfaction|rating|score|sentiment"
)
_PERSON = (
    "customer|client|user|visitor|caller|contact|requester|submitter|member|patient|person|account|employee|agent"
    "|assignee|owner|operator|rep|author|sender|recipient|from|to|cc|bcc|by|kunde|cliente"
)
_PERSONAL = re.compile(
    rf"((first|last|full|given|family|middle|sur|nick|display|screen|real|profile|vor|nach) ?)?(name|nom|nombre|nome)"
    rf"|(.* )?({_PERSON})s? ?((first|last|full|display) ?)?(names?|ids?|number|no|handle)?"
    r"|(.* )?(e ?mail|(tele)?phone|tel|mobile|add?ress?e?|street|post(al)? ?code|zip( ?code)?|ip|iban|ssn|passport"
    r"|(date of )?birth(day|date)?|dob|password|pin|token|secret|(first|last|full|sur) ?name)( .*)?"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")

_PURPOSES = {
    "text": TEXT,
    "label": LABEL,
    "speaker": SPEAKER,
    "conversation": CONVERSATION,
    "time": TIME,
    "id": ID,
    "other": [CATEGORY, PREDICTION, CONFIDENCE],
}


def purpose_of(name: str) -> str | None:
    """What a column of this name usually holds."""
    return _purpose_of(name[:_LONGEST])


@lru_cache(maxsize=4096)
def _purpose_of(name: str) -> str | None:
    keys = [name_key(name)]
    return next((purpose for purpose, tiers in _PURPOSES.items() if best(tiers, keys)), None)


def is_usual(name: str) -> bool:
    return purpose_of(name) is not None


def is_text(name: str) -> bool:
    return purpose_of(name) == "text"


def is_message(name: str) -> bool:
    """Whether this names an utterance for certain, unlike `title` or `description`."""
    return is_text(name) and _is_message(name[:_LONGEST])


@lru_cache(maxsize=4096)
def _is_message(name: str) -> bool:
    return bool(best(TEXT[:2], [name_key(name)]))


def is_body(name: str) -> bool:
    """Whether this names a message or a ticket's text, unlike `title`."""
    return is_text(name) and not best(TEXT[-1:], [name_key(name)])


def is_beside(name: str) -> bool:
    """Whether this names text that comes with an utterance and is none, such as its answer or its entities."""
    return _is_beside(name[:_LONGEST])


@lru_cache(maxsize=4096)
def _is_beside(name: str) -> bool:
    return not is_text(name) and bool(_BESIDE.search(name_key(name)))


def describes_speaker(name: str) -> bool:
    """Whether this is any field of an object such as `sender`."""
    owner, dot, _ = name.partition(".")
    return bool(dot) and purpose_of(owner) == "speaker"


def may_be_speaker(name: str) -> bool:
    """Whether roles under this name would say who wrote a row, unlike those under `intent` or `closed_by`."""
    purpose = purpose_of(name)
    return purpose == "speaker" or (purpose is None and not _NOT_THE_SPEAKER.search(name_key(name)))


def may_be_metadata(name: str) -> bool:
    """Not if it has no name, or by its name holds a text, an id, a time, or who someone is."""
    words = _words(name)
    is_structural = purpose_of(name) in ("text", "conversation", "time", "id") or words[:1] == ["unnamed"]
    return bool(words) and not is_structural and not _PERSONAL.fullmatch(" ".join(words))


def is_facet(name: str) -> bool:
    """Whether rows are usually broken down by a column of this name, so that even a few of them show it to be so."""
    return any(map(_FACET.fullmatch, _words(name)))


def _words(name: str) -> list[str]:
    return _WORD_BREAK.sub(" ", name[:_LONGEST]).casefold().split()


def best(tiers: Tiers, keys: Sequence[str]) -> list[int]:
    """The positions of the keys in the surest tier that has any."""
    for pattern in tiers:
        if found := [position for position, key in enumerate(keys) if pattern.fullmatch(key)]:
            return found
    return []
