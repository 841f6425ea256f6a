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
    r"speaker|(is|from)(customer|user|agent|bot|staff)|(is)?(inbound|incoming)|(message)?direction",
    r"from|author|sender|participant|actor|who|party|sentby|(speaker|author|sender)(name|id)",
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
    return is_text(name) and bool(best(TEXT[:2], [name_key(name)]))


def best(tiers: Tiers, keys: Sequence[str]) -> list[int]:
    """The positions of the keys in the surest tier that has any."""
    for pattern in tiers:
        if found := [position for position, key in enumerate(keys) if pattern.fullmatch(key)]:
            return found
    return []
