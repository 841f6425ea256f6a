"""Sign-offs, signatures and legal footers.

The phrases are mail-parser-reply's, in 12 languages. Its own parser cuts at any line that starts with "Thanks," or
a dash, and with it the request, so here a sign-off must fill its line and have no request after it.
"""

import re
from functools import cache

_MORE_SIGN_OFFS = (
    r"(?:(?:many )?thanks|thank you)(?: (?:so|very) much| a lot| again| in advance)?(?: (?:and|&) (?:\w+ )?regards)?",
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?(?:regards|wishes)",
    r"(?:yours )?(?:sincerely|faithfully|truly)|sincerely yours|yours|respectfully|cheers|warmly|take care|thx|rgds|br",
)
_RULE = re.compile(r"[-_=—–*]{2,}+|—")
_LONE_NAME = re.compile(r"[A-Z][a-z]++|[-–—~] ?[A-Z][a-z]++(?: [A-Z][a-z.]*+)?")
_FOOTER = re.compile(
    r"\W{0,5}(?:confidentiality(?: notice| note)?:|(?:legal )?disclaimer\b.{0,200}(?:e-?mail|message)"
    r"|(?:this|the information (?:contained )?in this) (?:e-?mail|message|communication)\b.{0,120}"
    r"(?:confidential|privileged|intended (?:only|solely))|please consider the environment)",
    re.IGNORECASE,
)
_POSTSCRIPT = re.compile(r"p\.? ?s\b", re.IGNORECASE)
_CONTACT = re.compile(r"\b(?:EMAIL|PHONE|URL|ADDRESS)\b")
_PARTICLES = frozenset(("de", "del", "da", "di", "la", "le", "van", "von", "der", "bin", "al", "of", "and", "&"))
# A script with no capitals or no spaces shows a sentence only by its end.
_SENTENCE_ENDS = ("?", "？", "。", "！", "؟")
_NAME_WORDS = 4
_SHORT_LINE = 80
_SIGNATURE_LINES = 6


def without_signature(lines: list[str]) -> list[str]:
    """Cut from the first line that ends the message, keeping any postscript. The first line never does."""
    filled = [(position, line) for position, line in enumerate(lines) if line]
    for index, (position, line) in enumerate(filled[1:], 1):
        previous = filled[index - 1][1]
        if previous.endswith(":"):  # It announces more, such as an error message between rules.
            continue
        following = [line for _, line in filled[index + 1 : index + 1 + _SIGNATURE_LINES]]
        is_apart = not lines[position - 1] and previous.endswith((".", "?", "!"))
        if _ends_the_message(line, following) or (is_apart and _is_name_card(line, following)):
            return lines[:position] + [line for line in lines[position:] if _POSTSCRIPT.match(line)]
    return lines


def _ends_the_message(line: str, following: list[str]) -> bool:
    if _FOOTER.match(line):
        return True
    sign_off, sent_from = _phrases()
    if len(line) <= _SHORT_LINE and sent_from.match(line) and (not following or not _is_sentence(following[0])):
        return True
    if _RULE.fullmatch(line):
        return not following or _is_name(following[0]) or _FOOTER.match(following[0]) is not None
    if not (match := sign_off.match(line)):
        return False
    if name := line[match.end() :]:
        return _is_name(name)
    if not following or _is_name(following[0]) or _POSTSCRIPT.match(following[0]) or sign_off.match(following[0]):
        return True
    return line.endswith(",") and not _is_sentence(following[0])


def _is_name_card(line: str, following: list[str]) -> bool:
    """A signature with no known sign-off: a last "Ann", a name under "Speak soon,", or one above contact details."""
    if not following:
        return bool(_LONE_NAME.fullmatch(line))
    if line.endswith(",") and len(line.split()) < _NAME_WORDS:
        return _is_name(following[0]) and not any(map(_is_sentence, following[:2]))
    return _is_name(line) and any(map(_CONTACT.search, following)) and not any(map(_is_sentence, following[:2]))


def _is_name(line: str) -> bool:
    words = re.split(r"[,|(<]| [-–] |Sent from|\b(?:EMAIL|PHONE)\b", line[:_SHORT_LINE].lstrip("-–—~ "))[0].split()
    return (
        0 < len(words) <= _NAME_WORDS
        and not line.endswith(("!", *_SENTENCE_ENDS))
        and not (len(words) > 2 and line.isupper())
        and all(not word[0].islower() or word in _PARTICLES for word in words)
        and words[0][0].isalpha()
        and not (len(words) == 1 and _is_sentence(line) and "," in line)  # "Also, where is my card"
    )


def _is_sentence(line: str) -> bool:
    return line.endswith(_SENTENCE_ENDS) or sum(word.islower() for word in line[: 2 * _SHORT_LINE].split()) > 2


@cache
def _phrases() -> tuple[re.Pattern[str], re.Pattern[str]]:
    from mailparser_reply.constants import MAIL_LANGUAGES

    languages = MAIL_LANGUAGES.values()
    known = [phrase.rstrip(",，") for language in languages for phrase in language.get("signatures", [])]
    sign_offs = "|".join([*_MORE_SIGN_OFFS, *(phrase for phrase in known if not phrase.startswith("/"))])
    sent_from = "|".join(language["sent_from"] for language in languages if language.get("sent_from"))
    return (
        re.compile(rf"(?:{sign_offs})(?:[,，.!]++ ?|$|(?<=regards) )", re.IGNORECASE),
        re.compile(rf"{sent_from}|Sent from (?:Outlook|Mail for|Yahoo|Gmail)"),
    )
