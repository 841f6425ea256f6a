"""A PIN or a password that is given away beside its name, as against a request about one."""

import re
from collections.abc import Iterator

from models.text.cleaning import credential_words as words
from models.text.cleaning.numbers import CURRENCY
from models.text.cleaning.placeholders import PLACEHOLDERS, masked
from models.text.cleaning.spoken import SPOKEN_DIGIT, shadow_of

Span = tuple[int, int]

_LETTER = "[a-zß-ɏЀ-ӿ]"
_NAME = re.compile(
    rf"(?P<password>{words.UNSPACED_PASSWORDS}|(?:passwor[dt]|(?<!{_LETTER})(?:{words.PASSWORDS}))(?!{_LETTER}))"
    rf"|(?<!{_LETTER})(?:cv[vc]2\b|{words.CODES})(?!{_LETTER})"
)
_UNSPACED_NAME = re.compile(f"{words.UNSPACED_PASSWORDS}|pin|cvv")

# What leads to a value: "PIN number for my card is ...", "... but I think it was ...", and "... is my PIN".
_BESIDE = re.compile(
    rf"[\"'*]?(?:[ -]?(?:{words.QUALIFIER})){{0,2}}+"
    rf"(?P<owner> (?:for|of|on|to|für|de|pour|para)(?: [\w'’-]++){{1,4}}?(?= {words.IS}|:))?"
    rf"(?P<link>(?:\s{{0,2}}+(?:{words.IS}|{words.SIGN}))*+)(?:\.\.\.|[,(\s]|-(?=\d)){{0,3}}+"
)
_LATER = re.compile(
    rf"(?P<other_subject>{words.OTHER_SUBJECT})"
    rf"|(?:(?<![a-z])(?:{words.IS}|{words.LEADS_TO})|{words.SIGN}|['’]s|改成|设成)[\s,]{{0,2}}+"
    rf"(?=[^\s\d]{{0,30}}+\d|{SPOKEN_DIGIT})"
)
_BEFORE = re.compile(r"(?<!\S)\S{4,40}+ (?:is|was|as) (?:my|the|our) (?:new |old )?\Z")
_CHANGE = re.compile(r"(?:change|set|update|forgot)\w* (?:\w+ ){0,2}\Z")
_OTHER_SUBJECT = re.compile(words.OTHER_SUBJECT)
_CLAUSE_END = re.compile(words.CLAUSE_END)
_REACH = 80
"""How many characters from its name a value may start."""

# The shapes of a value.
_CODE = re.compile(
    r"(?!\d{4}-\d\d-\d\d)(?:\d(?:[ ‐-―-]?\d){2,}+|\d(?:(?:[,./]\s?|\s|\s[‐-―-]\s)\d(?!\d)){3,}+"
    rf"|{SPOKEN_DIGIT}(?:[\s,.、‐-―-]{{0,2}}+(?:o )?{SPOKEN_DIGIT}){{2,}}+)"
    rf"(?![a-z]|[.,:!@#$%&*_]\w|/\d\d?\b| ?(?:{CURRENCY}|{words.UNIT}))"
)
_QUOTED = re.compile(r"[\"“„«‘'`「]([^\"“”»’'`」\n]{1,60})[\"“”»’'`」](?![a-z])")
_TOKEN = re.compile(r"[^\s\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af\uff01-\uff0f]{1,100}(?<![.,;:?)\"'])")
_PHRASE = re.compile(r"\w++(?: \w++){1,5}(?=[.,]|$)", re.MULTILINE)
_MIXED = re.compile(r"\d\D|\D\d|\w[@#$%^&*]|\w[!+]\w|^[!@#$%^&*]\w|[a-z]{2}[A-Z][a-z]+[A-Z]")
_HARMLESS = re.compile(words.HARMLESS)
_REMARK = re.compile(words.REMARK)
_PLACEHOLDER = re.compile(rf"#?(?:{'|'.join(PLACEHOLDERS)})\b")


def _telling_words(names: str) -> frozenset[bytes]:
    """The longest word of each name, unless that is "code"."""
    parts = (re.split("[ -]", re.sub("code | code|código ", "", name)) for name in names.split("|"))
    return frozenset(max(part, key=len).encode() for part in parts)


_PASSWORD_WORDS = _telling_words(words.PASSWORDS)
_NAME_WORDS = _PASSWORD_WORDS | _telling_words(words.CODES)


def may_occur(lowered: str, text_words: list[bytes], has_numbers: bool) -> bool:
    if "passwor" in lowered or not (_NAME_WORDS if has_numbers else _PASSWORD_WORDS).isdisjoint(text_words):
        return True
    return not lowered.isascii() and _UNSPACED_NAME.search(lowered) is not None


def without_credentials(text: str) -> str:
    return masked(text, _secrets(text, shadow_of(text)), "SECRET")


def _secrets(text: str, shadow: str) -> Iterator[Span]:
    """Each name is searched only as far as the next, which keeps the whole search linear."""
    following = _NAME.search(shadow)
    while name := following:
        start, end = name.span()
        following = _NAME.search(shadow, end)
        limit = following.start() if following else end + _REACH
        if shadow.endswith((" my ", " the ", " our ", " new ", " old "), 0, start):
            before = _BEFORE.search(shadow, max(0, start - _REACH), start)
            if before and (span := _code_or_token(text, shadow, before.start())):
                yield span
        if limit - end < 2 and not shadow.startswith((":", "="), end):  # Two names in a row, as in "PIN/password".
            continue
        if span := _value_beside(text, shadow, name):
            yield span
        for link in _LATER.finditer(shadow, end, min(end + _REACH, limit)):
            if link["other_subject"]:
                break
            if span := _code_or_token(text, shadow, link.end()):
                yield span


def _value_beside(text: str, shadow: str, name: re.Match[str]) -> Span | None:
    beside = _BESIDE.match(shadow, name.end())
    if not beside or (beside["owner"] and _OTHER_SUBJECT.search(beside["owner"])):
        return None
    span = _code_or_token(text, shadow, beside.end())
    return span if span or not name["password"] else _plain_words(text, shadow, name, beside)


def _code_or_token(text: str, shadow: str, start: int) -> Span | None:
    """Three digits or more, or letters mixed with digits or symbols, if either starts here."""
    start += shadow.startswith(("'", '"', "“", "‘", "«", "「", "`"), start)
    if code := _CODE.match(shadow, start):
        return code.span()
    token = _TOKEN.match(text, start)
    if not token or not _MIXED.search(token[0]) or _PLACEHOLDER.match(token[0]):
        return None
    return None if _HARMLESS.fullmatch(token[0].lower()) else token.span()


def _plain_words(text: str, shadow: str, name: re.Match[str], beside: re.Match[str]) -> Span | None:
    """A password of letters alone looks like any other word, so the sentence must mark it as one."""
    start, link = beside.end(), beside["link"].strip()
    if quoted := _QUOTED.match(text, start):
        return None if _is_remark(quoted[1].strip().partition(" ")[0]) else quoted.span(1)
    if link in ("", ":") and _CHANGE.search(shadow, max(0, name.start() - _REACH), name.start()):
        if not shadow.startswith("to ", start):  # A heading, such as "Reset password: Outlook".
            return None
        start, link = start + len("to "), "to"
    word = _TOKEN.match(text, start) if link else None
    if not word or _is_remark(word[0]):
        return None
    if link.endswith(":") and link != ":":  # "My password is: ..." leaves no doubt.
        return (_PHRASE.match(text, start) or word).span()
    return word.span() if link == "=" or _CLAUSE_END.match(shadow, word.end()) else None


def _is_remark(word: str) -> bool:
    if _PLACEHOLDER.match(word) or not any(map(str.isalpha, word)):
        return True
    return bool(_REMARK.match(word.lower()) or _HARMLESS.fullmatch(word.lower()))
