"""Placeholders for addresses, phone numbers and long numbers."""

import re

PLACEHOLDERS = ("EMAIL", "URL", "PHONE", "NUMBER", "ADDRESS")
"""Plain words, which an encoder reads naturally and no bot takes for entity markup."""

# A pattern may start only at the edge of a token, or a long token would be scanned once from each character.
_EMAIL = re.compile(r"(?<![\w.+%-])(?:mailto:)?[\w.+%-]++@[\w-]++(?:\.[\w-]++)+(?<=[^\W\d])")
_URL = re.compile(r"\b(?:https?://|www\.(?=\w))[^\s<>\"]*[^\s<>\".,;:!?)\]]", re.IGNORECASE)
_STREET = re.compile(
    r"\b\d{1,5}[A-Za-z]?,? (?:[A-Z][a-z]{1,20} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd)\b"
)
_MONEY_OR_DATE = (
    r"[$£€¥₹] ?\d[\d,.]*+|\d{1,9}(?:[.,]\d\d)? ?(?:[$£€¥₹]|(?i:dollars?|pounds?|euros?|usd|eur|gbp)\b)"
    r"|\d{4}-\d\d-\d\d(?:T[\d:.]++Z?|\b(?!-\d))|\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b"
    r"|(?:19|20)\d\d(?:[ -](?:19|20)\d\d\b)++(?![ -]\d)"
)
_NUMBER = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?P<kept>{_MONEY_OR_DATE})"
    r"|(?P<groups>(?:\+ ?)?\(?\d++(?:(?:\) ?|[ .-]\(?|\()\d++){1,7}(?![A-Za-z]|[,:]\d))"
    r"|(?P<token>(?P<series>[A-Za-z]++-)?[+#]?[A-Za-z0-9]++(?:-[A-Za-z0-9]*\d[A-Za-z0-9]*+){0,7}))"
)
_DIGIT = re.compile(r"\d")
_LOCAL_PHONE = re.compile(r"\d{3}-(?!\d000)\d{4}")
_DECIMAL_OR_VERSION = re.compile(r"\d+\.\d+|\d\d?(?:\.\d+)+")
_LONG = 5
_PHONE_DIGITS = range(9, 14)


def without_details(text: str) -> str:
    if "/" in text or "www." in text.lower():
        text = _URL.sub("URL", text)
    if "@" in text:
        text = _EMAIL.sub("EMAIL", text)
    if _DIGIT.search(text):
        text = _NUMBER.sub(_placeholder, _STREET.sub("ADDRESS", text))
    return text


def _placeholder(match: re.Match[str]) -> str:
    """Amounts, dates, years and versions stay: they say what is asked, and identify no one."""
    found = match[0]
    if match["kept"] or len(found) < _LONG:
        return found
    n_digits = sum(map(str.isdigit, found))
    if match["token"]:
        if n_digits >= _PHONE_DIGITS.start and found[0] in "+0" and found[1:].isdigit():
            return "PHONE"
        # The letters of ORA-00600 or INV-48213 say what kind of number it is.
        return f"{match['series'] or ''}NUMBER" if n_digits >= _LONG - found.startswith("#") else found
    if _DECIMAL_OR_VERSION.fullmatch(found) and found.count(".") < 4:
        return found
    opening = "(" if found.startswith("(") and ")" not in found else ""
    if n_digits in _PHONE_DIGITS or _LOCAL_PHONE.fullmatch(found) or (found.startswith("+") and n_digits > _LONG):
        return f"{opening}PHONE"
    if n_digits > _PHONE_DIGITS.start or re.search(rf"\d{{{_LONG}}}|\d{{4}}[ -]\d{{4}}|\d\d-\d\d-\d\d", found):
        return f"{opening}NUMBER"
    return found
