"""Email: one message, or an mbox of many."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes
from email.policy import EmailPolicy
from email.utils import parseaddr
from functools import partial
from itertools import islice
from typing import Any

from app.formats.errors import FormatError
from app.formats.fields import Fields, Item, read_items
from app.formats.rows import Row
from app.formats.source import CHUNK, Source
from app.formats.text import quoted

_ENVELOPE = re.compile(rb"From \S+ +\w{3},? .*\d\d:\d\d")
_QUOTED_FROM = re.compile(rb">+From ")
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_SENDER = re.compile(rb"^from:.*@", re.IGNORECASE | re.MULTILINE)
_USUAL_HEADER = re.compile(rb"^(?:to|subject|date|message-id):", re.IGNORECASE | re.MULTILINE)
_MESSAGE_ID = re.compile(r"<([^<>\s]{1,255})>")
_SAMPLE_MESSAGES = 200
_HEADER_LENGTH = 2000


class _ShortHeaders(EmailPolicy):
    """The library takes time with the square of a header's length."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_HEADER_LENGTH]


@dataclass(frozen=True)
class _Mail:
    text: str
    sender: str
    recipient: str
    date: str
    id: str
    thread: str


def recognise(source: Source) -> bool:
    start = source.binary().read(CHUNK).removeprefix(codecs.BOM_UTF8).lstrip()
    headers = _HEADERS.match(start)
    return bool(_ENVELOPE.match(start) or (headers and _SENDER.search(headers[0]) and _USUAL_HEADER.search(headers[0])))


def read(source: Source) -> Iterator[Row]:
    desk = None if source.options.customer or source.options.agent else _desk(source)

    def items() -> Iterator[Item]:
        for place, mail in _mails(source):
            if mail is None or len(mail.text) > source.limits.text_length:
                yield place, None, "message over the limit" if mail else "unreadable message"
                continue
            fields = Fields(text=mail.text, speaker=mail.sender, timestamp=mail.date)
            if desk is not None:
                fields["speaker"] = "agent" if desk and mail.sender == desk else "customer"
            if mail.sender == desk:
                source.report.note(f"Mail from {quoted(desk)} was taken for agents'. Set `agent` if it is not so.")
            fields.update(external_id=mail.id, conversation_id=mail.thread)
            yield place, None, fields

    return read_items(items, source)


def _desk(source: Source) -> str:
    """The mailbox's own address: the one that most threads are opened to."""
    sample = [mail for _, mail in islice(_mails(source), _SAMPLE_MESSAGES) if mail]
    if not any(mail.sender for mail in sample):
        raise FormatError("No message with a `From` header was found. Save the mail as .eml or .mbox, or set `format`.")
    opened_to = Counter(mail.recipient for mail in sample if mail.thread == mail.id and mail.recipient != mail.sender)
    return max(opened_to, key=opened_to.__getitem__, default="")


def _mails(source: Source) -> Iterator[tuple[str, _Mail | None]]:
    """A message is read up to the limit of a record. Its text comes before its attachments."""
    limit = source.limits.record_bytes
    start, message, is_mbox = 1, bytearray(), False
    for number, line in enumerate(iter(partial(source.binary().readline, limit), b""), 1):
        line = line if message else line.removeprefix(codecs.BOM_UTF8).lstrip()
        if _ENVELOPE.match(line[:1000]) and (is_mbox or not message):
            if message:
                yield f"line {start}", _parsed(bytes(message))
            start, message, is_mbox = number, bytearray(), True
        elif len(message) < limit:
            message += line[1:] if is_mbox and _QUOTED_FROM.match(line) else line
    if message:
        yield f"line {start}", _parsed(bytes(message))


def _parsed(content: bytes) -> _Mail | None:
    try:
        message: Any = message_from_bytes(content, policy=_ShortHeaders())
        body = message.get_body(("plain", "html"))
        text = body.get_payload(decode=True).decode(body.get_content_charset("utf-8")) if body else ""
        headers = {name.casefold(): value for name, value in message.raw_items()}
        own, references = (_MESSAGE_ID.findall(headers.get(name, "")) for name in ("message-id", "references"))
        answered = _MESSAGE_ID.findall(headers.get("in-reply-to", ""))
        return _Mail(
            text=text.replace("\r\n", "\n").strip() or str(message.get("subject", "")),
            sender=parseaddr(headers.get("from", ""))[1].casefold(),
            recipient=parseaddr(headers.get("to", "").partition(">")[0])[1].casefold(),
            date=headers.get("date", "").strip(),
            id=next(iter(own), ""),
            thread=next(iter(references + answered + own), ""),
        )
    except Exception:  # The library has no error of its own for a damaged header or an unknown charset.
        return None
