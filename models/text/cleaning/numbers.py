"""Numbers written in digits. Amounts, dates, times and versions stay: they say what is asked, and identify no one."""

import re
from itertools import pairwise

from models.text.cleaning.placeholders import space_at

CURRENCY = r"(?:[$£€¥₹]|(?i:dollars?|pounds?|euros?|usd|eur|gbp)\b)"
GAP = r"(?:[^\w$£€¥₹%?!+=\x01-\x03]|[_ー\u3164]){1,12}+"
"""What may part the groups of one number: any spaces and marks but those of sums, prices and questions."""

_YEAR = r"(?:19|20)\d\d"
_MONEY = rf"[$£€¥₹] ?\d{{1,9}}+(?:[.,]\d{{1,3}}+){{0,4}}(?!\d)|\d{{1,9}}+(?:[.,]\d\d)? ?{CURRENCY}"
_DATE = rf"{_YEAR}[./-]\d\d?[./-]\d\d?(?:T[\d:.]{{2,15}}+Z?|\b(?![./-]\d))|\d\d?[./-]\d\d?[./-]{_YEAR}\b"
_SHORT_DATE = r"[0-3]?\d/[0-3]?\d/\d\d"
_TIME = r"[0-2]?\d(?::[0-5]\d){1,2}(?:[.,]\d{1,6})?"
_AMOUNT = r"\d{1,9}[.,]\d\d|\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d)?|\d{1,3}(?:\.\d{3}){1,3},\d\d"
_VERSION = r"\d{1,3}(?:\.\d++){1,3}(?::\d{2,5})?"

# Cards and accounts: twelve digits or more, however they are grouped. Shorter runs are matched too, so that the
# search does not start again from each of their groups.
_BETWEEN_DIGITS = rf"{GAP}(?:(?:dash|hyphen|space|then|u[hm]){GAP})?+(?=\d)|(?<=\d{{4}})\+(?=\d{{4}})"
_RUN = re.compile(rf"(?:[$£€¥₹+] ?\(?|\()?(?<!\d)\d(?:\d|(?:{_BETWEEN_DIGITS})\d){{5,}}+(?: ?{CURRENCY})?")
_KEPT_IN_RUN = re.compile(
    rf"((?<!\d)(?:{_MONEY}|{_DATE}|(?<!\d[.,:/])(?:{_SHORT_DATE}|{_TIME}|{_AMOUNT}|{_VERSION})(?![.,:/]?\d))"
    r"|(?<=\d{4}),? \d\d?\Z)"  # A count after the last group: "..., 3 times".
)
_FIRST_TO_LAST_DIGIT = re.compile(r"(?:\+ ?\(?|\((?=\d+\)))?\d.*\d", re.DOTALL)
_IBAN = re.compile(
    rf"[A-Za-z](?<![A-Za-z\d].)[A-Za-z]\d\d{GAP}[A-Za-z\d]{{4}}"
    rf"(?:{GAP}(?=[A-Za-z]{{0,3}}\d)[A-Za-z\d]{{4}}\b){{1,6}}{GAP}(?=[A-Za-z]{{0,3}}\d)[A-Za-z\d]{{1,4}}\b"
)

# Phones, orders and the like: groups of digits, or one token that holds digits.
_NUMBER = re.compile(
    rf"(?<![A-Za-z\d])(?=[\d$£€¥₹+#(]|[A-Za-z]++-?#?[A-Za-z]*+\d)"
    rf"(?:(?P<kept>{_MONEY}|{_DATE}|\d{{4}}-\d\d-\d\d\b(?!-\d)|{_YEAR}(?:[ -]{_YEAR}\b){{1,7}}+(?![ -]\d))"
    r"|(?P<groups>(?:\+ ?)?\(?\d++(?:(?:\) ?|[ .‐‑‒-]\(?|\()\d++){1,7}(?![A-Za-z]|[,:]\d))"
    r"|(?P<series>[A-Za-z]++-)?(?P<token>(?=[+#A-Za-z\d-]{5})[+#]?[A-Za-z]*+\d[A-Za-z\d]*+"
    r"(?:-[A-Za-z]*+\d[A-Za-z\d]*+){0,7}))"
)
_FOUR_DIGITS = re.compile(r"\d(?:\D*+\d){3}")
_DIGITS = re.compile(r"\d+")
_GLUED_TO_WORDS = re.compile(r"([A-Za-z][a-z]{3,})?\d+([a-z]{3,})?")
_LOCAL_PHONE = re.compile(r"\d{3}-(?!\d000)\d{4}")
_DECIMAL_OR_VERSION = re.compile(r"\d+\.\d+|\d\d?(?:\.\d+){2,3}")
_IDENTIFIER = re.compile(r"\d{5}|\d{4}[ -]\d{4}|\d\d-\d\d-\d\d")
_LONG = 5
_PHONE_DIGITS = range(9, 14)
_CARD_DIGITS = 12


def without_long_numbers(text: str) -> str:
    if not _FOUR_DIGITS.search(text):
        return text
    return _RUN.sub(_without_cards, _IBAN.sub(_iban_placeholder, text))


def without_numbers(text: str) -> str:
    return _NUMBER.sub(_placeholder, text) if _FOUR_DIGITS.search(text) else text


def _iban_placeholder(match: re.Match[str]) -> str:
    return "NUMBER" if _n_digits(match[0]) >= _CARD_DIGITS and re.search(r"\d{4}", match[0]) else match[0]


def _without_cards(match: re.Match[str]) -> str:
    run = match[0]
    if len(run) < _CARD_DIGITS or run.isdigit():  # Bare digits may be part of a code that `without_numbers` takes.
        return run
    lengths = list(map(len, _DIGITS.findall(run)))
    if sum(lengths) < _CARD_DIGITS:
        return run
    is_one_number = max(lengths) == 1 or lengths == [4, 4, 4, 4]
    pieces = [run] if is_one_number else _KEPT_IN_RUN.split(run)
    pieces[::2] = [_card_placeholder(piece) if len(piece) >= _CARD_DIGITS else piece for piece in pieces[::2]]
    masked = "".join(pieces)
    if masked == run:
        return run
    return space_at(match.string, match.start() - 1) + masked + space_at(match.string, match.end())


def _card_placeholder(piece: str) -> str:
    groups = _DIGITS.findall(piece)
    n_digits = sum(map(len, groups))
    if n_digits < _CARD_DIGITS or _is_list(groups):
        return piece
    return _FIRST_TO_LAST_DIGIT.sub("PHONE" if n_digits in _PHONE_DIGITS or piece[0] == "+" else "NUMBER", piece)


def _is_list(groups: list[str]) -> bool:
    """Whether these are years, a few small numbers, or small or round numbers in order, such as sizes and prices."""
    if len(groups) < 3 or max(map(len, groups)) > 4:
        return False
    values = list(map(int, groups))
    are_years = min(values) >= 1900 and max(values) < 2100
    are_few = len(values) < 7 and set(map(len, groups)) == {1, 2, 3}
    are_plain = all(value < 1000 or value % 10 == 0 for value in values)
    return are_years or are_few or (are_plain and all(a < b for a, b in pairwise(values)))


def _placeholder(match: re.Match[str]) -> str:
    found = match[0]
    if match["kept"] or len(found) < _LONG:
        return found
    if match["token"]:
        # The letters of ORA-00600 or INV-48213 say what kind of number it is.
        return (match["series"] or "") + _token_placeholder(match["token"])
    if _DECIMAL_OR_VERSION.fullmatch(found):
        return found
    n_digits = _n_digits(found)
    opening = "(" if found.startswith("(") and ")" not in found else ""
    if n_digits in _PHONE_DIGITS or _LOCAL_PHONE.fullmatch(found) or (found.startswith("+") and n_digits > _LONG):
        return f"{opening}PHONE"
    return f"{opening}NUMBER" if _IDENTIFIER.search(found) else found


def _token_placeholder(token: str) -> str:
    if token[1:].isdigit() and not token[0].isalpha():
        return "PHONE" if token[0] in "+0" and len(token) >= _PHONE_DIGITS.start else "NUMBER"
    if _n_digits(token) < _LONG - token.startswith("#"):
        return token
    if glued := _GLUED_TO_WORDS.fullmatch(token):
        return f"{glued[1] or ''} NUMBER {glued[2] or ''}".strip()
    return "NUMBER"


def _n_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
