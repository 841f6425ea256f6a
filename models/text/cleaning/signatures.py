"""Sign-offs, signatures and legal footers.

The phrases are mail-parser-reply's, in 12 languages. Its own parser cuts at any line that starts with "Thanks," or
a dash, and with it the request, so here each line goes only if it looks like part of a signature itself.
"""

import re
from functools import cache

REQUEST_WORD = (
    r"(?:please|pls|i|my|me|it|is|not?|how|why|what|where|when|also|still|need|want|help(?! ?desk)|urgent|asap|cancel"
    r"|refund|return|exchange|replace|change|update|reset|close|delete|stop|unsubscribe|send|call|fix|(?:un)?block"
    r"|order|card|password|pin|login|invoice|payment|delivery|cancellation|replacement|chargeback|complaint|fraud|error"
    r"|problem|issue|lost|stolen|broken|late|wrong|missing|failed|declined|damaged|b?locked|expired|charged"
    r"|track|shipment|renew|upgrade|downgrade|remove|add|verify|activate|confirm|dispute|balance"
    r"|bitte|hilfe|kündigung|stornieren|annuler|remboursement|cancelar|reembolso|ayuda)s?\b"
)
"""Words that no name or job title holds. They tell "Cancel Order" from "Ann Lee"."""

_MORE_SIGN_OFFS = (
    r"(?:(?:many )?thanks|thank you)(?: (?:so|very) much| a lot| again| in advance)?(?: (?:and|&) (?:\w+ )?regards)?",
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?(?:regards|wishes)",
    r"(?:yours )?(?:sincerely|faithfully|truly)|sincerely yours|yours|respectfully|cheers|warmly|take care|thx|rgds|br",
    r"(?:speak|talk|see you)(?: to you)? (?:soon|later)|much appreciated|with (?:thanks|gratitude)|cordially|kindly",
    r"(?:vielen )?danke?|merci(?: d'avance)?|grazie|obrigad[oa]|atenciosamente|спасибо|с уважением",
)
_DEVICE = (
    r"(?i:i?phone|ipad|android|samsung|galaxy|pixel|huawei|xiaomi|blackberry|outlook|mail|gmail|yahoo|mobile|tablet"
    r"|smartphone|ios|windows)"
)
_REQUEST_WORD = re.compile(rf"\b{REQUEST_WORD}", re.IGNORECASE)
_RULE = re.compile(r"[-_=—–*]{2,}+|—")
_LONE_NAME = re.compile(r"[A-Z][a-z]{1,9}(?<!tion|ment)|[-–—~] ?[A-Z][a-z]++(?: [A-Z][a-z.]*+)?")
_FOOTER = re.compile(
    r"\W{0,5}(?:confidentiality(?: notice| note)?:|(?:legal )?disclaimer\b.{0,200}(?:e-?mail|message)"
    r"|(?:this|the information (?:contained )?in this) (?:e-?mail|message|communication)\b.{0,120}"
    r"(?:confidential|privileged|intended (?:only|solely))|please consider the environment before printing"
    r"|if you (?:are not the (?:intended|named)|(?:have )?received this (?:e-?mail|message|communication) in error))",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:i|my|me|refund|cancel)\b|\?|^p\.? ?s\b", re.IGNORECASE)
_CONTACT = re.compile(r"\b(?:EMAIL|PHONE|URL|ADDRESS)\b")
_LABEL = re.compile(r"\b(?:tel|phone|mobile|mob|cell|fax|e-?mail|web|[a-z])\b[.:]?(?= ?[A-Z]{3})", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_][\w'’.-]*+")
_PARTICLES = frozenset(
    ("de", "del", "da", "di", "la", "le", "van", "von", "der", "bin", "al", "of", "and", "at", "for")
)
_SENTENCE_ENDS = ("?", "？", "。", "！", "؟")
_NAME_WORDS = 4
_CARD_WORDS = 12
_SHORT_LINE = 120
_MAX_LINES = 60
"""A signature is looked for in this many last lines."""


def without_signature(lines: list[str]) -> list[str]:
    """The first line always stays, and so does any line after a signature that is not part of it."""
    start = max(1, len(lines) - _MAX_LINES)
    kept, position = lines[:start], start
    is_signed = False
    while position < len(lines):
        previous = (kept[-1] or kept[-2]) if len(kept) > 1 else kept[-1]
        # A colon announces more, such as an error message between rules.
        announced = previous.endswith(":")
        length = 0 if announced or not lines[position] else _signature_length(lines, position, previous, is_signed)
        if length:
            is_signed = True
        elif lines[position] or kept[-1]:
            kept.append(lines[position])
        position += length or 1
    return kept


def _signature_length(lines: list[str], position: int, previous: str, is_signed: bool) -> int:
    """How many lines from this one on are a signature or a footer."""
    line, below = lines[position], lines[position + 1 :]
    if _FOOTER.match(line):
        return _footer_length(lines[position:])
    if len(line) > _SHORT_LINE:
        return 0
    sign_off, sent_from = _phrases()
    if sent_from.fullmatch(line) and not _REQUEST_WORD.search(line.replace(" my ", " ")):
        return 1
    gap = int(below[:1] == [""])
    following = below[gap] if len(below) > gap else ""
    with_name = 1 + gap + _card_length(below[gap:])
    if _RULE.fullmatch(line):
        return with_name if _is_name(following) else int(not following or bool(_FOOTER.match(following)))
    if match := sign_off.match(line):
        if name := line[match.end() :]:
            return 1 + _card_length(below) if _is_name(name) else 0
        if _is_name(following):
            return with_name
        is_plain_name = line.endswith(",") and following.isalpha() and not gap and _is_name(following.title())
        return 2 + _card_length(below[1:]) if is_plain_name else int(not following.endswith(_SENTENCE_ENDS))
    if is_signed and _CONTACT.search(line) and _is_card_line(line):
        return 1 + _card_length(below)
    is_apart = not lines[position - 1] and previous.endswith((".", "?", "!"))
    return _name_card_length(line, below) if is_apart else 0


def _name_card_length(line: str, below: list[str]) -> int:
    """A signature with no known sign-off: a last "Ann", or a name above contact details."""
    if _REQUEST_WORD.search(line):
        return 0
    if not any(below):
        return int(bool(_LONE_NAME.fullmatch(line)))
    length = 1 + _card_length(below)
    return length if _is_name(line) and any(map(_CONTACT.search, below[: length - 1])) else 0


def _footer_length(lines: list[str]) -> int:
    """A footer runs to the end of its paragraph, and never speaks in the first person."""
    return next((n for n, line in enumerate(lines) if not line or _PERSONAL.search(line[:2000])), len(lines))


def _card_length(lines: list[str]) -> int:
    return next((n for n, line in enumerate(lines) if not _is_card_line(line)), len(lines))


def _is_card_line(line: str) -> bool:
    """Whether a line holds only names, titles and contact details."""
    if not line or len(line) > _SHORT_LINE or line.endswith(("?", "!")):
        return False
    words = _WORD.findall(_LABEL.sub("", line.partition("Sent from")[0]))
    is_shouted = sum(word.isupper() and not _CONTACT.match(word) for word in words) > 2
    return (
        len(words) <= _CARD_WORDS
        and all(word[0].isupper() or word in _PARTICLES for word in words)
        and not is_shouted
        and not _REQUEST_WORD.search(" ".join(words))
    )


def _is_name(line: str) -> bool:
    words = re.split(r"[,|(<]| [-–] |Sent from|\b(?:EMAIL|PHONE)\b", line[:_SHORT_LINE].lstrip("-–—~ "))[0].split()
    return 0 < len(words) <= _NAME_WORDS and words[0][0].isalpha() and _is_card_line(line)


@cache
def _phrases() -> tuple[re.Pattern[str], re.Pattern[str]]:
    from mailparser_reply.constants import MAIL_LANGUAGES

    languages = MAIL_LANGUAGES.values()
    known = [phrase.rstrip(",，") for language in languages for phrase in language.get("signatures", [])]
    sign_offs = "|".join([*_MORE_SIGN_OFFS, *(phrase for phrase in known if not phrase.startswith("/"))])
    sent_from = "|".join(language["sent_from"] for language in languages if language.get("sent_from"))
    model = rf"(?:{_DEVICE}\b|[A-Z\d]\S*|for|on|device)"
    return (
        re.compile(rf"(?:{sign_offs})(?:[,，.!]++ ?|$|(?<=regards) )", re.IGNORECASE),
        re.compile(rf"(?=.*{_DEVICE})(?:{sent_from}|Sent from)(?: \w+)??(?: {model})*+\.?"),
    )
