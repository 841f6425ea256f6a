"""Sign-offs, signatures and legal footers.

The phrases are mail-parser-reply's, in 12 languages. Its own parser cuts at any line that starts with "Thanks," or
a dash, and with it the request, so here each line goes only if it looks like part of a signature itself.
"""

import re
from functools import cache
from itertools import takewhile

REQUEST_WORD = (
    r"(?:please|pls|i|my|me|it|is|not?|how|why|what|where|when|also|still|need|want|help(?! ?desk)|urgent|asap|cancel"
    r"|refund|return|exchange|replace|change|update|reset|close|delete|stop|unsubscribe|send|call|fix|(?:un)?block"
    r"|order|card|password|pin|login|invoice|payment|delivery|cancellation|replacement|chargeback|complaint|fraud|error"
    r"|problem|issue|lost|stolen|broken|late|wrong|missing|failed|declined|damaged|b?locked|expired|charged"
    r"|track|shipment|renew|upgrade|downgrade|remove|add|verify|activate|confirm|dispute|balance|resend|terminate"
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
# A footer never speaks in the first person, and asks only a few things.
_PERSONAL = re.compile(
    r"\b(?:i|my|me|we (?:need|want)|refund|cancel)\b|\?|^p\.? ?s\b"
    r"|please (?!notify|delete|destroy|erase|contact|inform|advise|consider|note|do not|let|reply|return|immediately)",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"\b(?:EMAIL|PHONE|URL|ADDRESS)\b")
_ON_A_CARD = re.compile(
    rf"{_CONTACT.pattern}|\b(?:Ltd|Limited|Inc|LLC|LLP|PLC|GmbH|AG|Corp\w*|Co|Company|Group|University|Department|Team"
    r"|Head|Manager|Director|Officer|Engineer|Developer|Analyst|Assistant|Consultant|Specialist|Coordinator|Executive"
    r"|Administrator|Representative|Accountant|President|Founder|Owner|Partner|Lead|Sales|Marketing|C[EFOT]O|VP)\b"
)
_LABEL = re.compile(r"\b(?:tel|phone|mobile|mob|cell|fax|e-?mail|web|[a-z])\b[.:]?(?= ?[A-Z]{3})", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_][\w'’.-]*+")
_PARTICLES = frozenset(
    ("de", "del", "da", "di", "la", "le", "van", "von", "der", "bin", "al", "of", "and", "at", "for")
)
_SENTENCE_ENDS = ("?", "？", "。", "！", "؟")
_NAME_WORDS = 4
_CARD_WORDS = 12
_CARD_LINES = 12
_LONGEST_FOOTER = 2000
_SHORT_LINE = 120
_MAX_LINES = 60
"""A signature is looked for in this many last lines."""


def without_signature(lines: list[str]) -> list[str]:
    """The first line always stays, and so does any line after a signature that is not part of it."""
    position = max(1, len(lines) - _MAX_LINES)
    kept = lines[:position]
    while position < len(lines):
        previous = next(filter(None, reversed(kept[-2:])), "")
        # A colon announces more, such as an error message between rules.
        may_close = lines[position] and not previous.endswith(":")
        is_apart = not lines[position - 1] and previous.endswith((".", "?", "!"))
        length = _signature_length(lines[position], lines[position + 1 :], is_apart) if may_close else 0
        if not length and (lines[position] or kept[-1]):
            kept.append(lines[position])
        position += length or 1
    return kept


def _signature_length(line: str, below: list[str], is_apart: bool) -> int:
    """How many lines, from this one on, are a signature or a footer."""
    if _FOOTER.match(line):
        return len(list(takewhile(_is_legal, [line, *below])))
    if len(line) > _SHORT_LINE:
        return 0
    sign_off, sent_from = _phrases()
    if sent_from.fullmatch(line):
        return int(not _REQUEST_WORD.search(line.replace(" my ", " ")))
    closing = sign_off.match(line) or _RULE.fullmatch(line)
    if closing and closing.end() == len(line):
        return _closing_length(line, below)
    if closing:  # "Thanks, Ann"
        return 1 + _card_length(below) if _is_name(line[closing.end() :]) else 0
    if not is_apart or not _is_name(line):
        return 0
    # With no sign-off, a name must be the last line, or stand above a title or contact details.
    length = _card_length(below)
    return 1 + length if length or (not any(below) and _LONE_NAME.fullmatch(line)) else 0


def _closing_length(line: str, below: list[str]) -> int:
    """How many lines go with a sign-off or a rule that fills its line."""
    index, following = next(((index, other) for index, other in enumerate(below) if other), (0, ""))
    if _phrases()[0].fullmatch(following):  # Another sign-off, which only looks like a name.
        return 1
    is_lower_case_name = line.endswith(",") and following.isalpha() and _is_name(following.title())
    if is_lower_case_name or _is_name(following):
        return 2 + index + _card_length(below[index + 1 :])
    if _RULE.fullmatch(line):
        return int(not following or _FOOTER.match(following) is not None)
    is_within_message = following.endswith(_SENTENCE_ENDS) or (line.islower() and following[:1].islower())
    return int(not is_within_message)


def _is_legal(line: str) -> bool:
    return bool(line) and len(line) <= _LONGEST_FOOTER and not _PERSONAL.search(line)


def _card_length(lines: list[str]) -> int:
    """How many of the lines under a name belong to it: up to the last with a title, a company or contact details."""
    card = takewhile(lambda line: not line or _is_card_line(line), lines[:_CARD_LINES])
    return max((number for number, line in enumerate(card, 1) if _ON_A_CARD.search(line)), default=0)


def _is_card_line(line: str) -> bool:
    """Whether a line holds only names, titles and contact details."""
    if len(line) > _SHORT_LINE or line.endswith(("?", "!")):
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
