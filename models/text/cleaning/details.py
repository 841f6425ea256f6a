"""Finds personal details, from the most distinct kind to the least."""

import re
import string

from models.text.cleaning import credentials, spoken
from models.text.cleaning.handles import without_handles
from models.text.cleaning.numbers import without_long_numbers, without_numbers

# In these scripts no space parts an address from the sentence around it.
_UNSPACED = r"\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
_LETTER = rf"[^\W{_UNSPACED}]"
_MAILBOX = rf"(?:{_LETTER}|[.+%-])"
_DOMAIN = rf"(?:{_LETTER}|-)++"
# A pattern may start only at the edge of a token, or a long token would be scanned once from each character.
_EMAIL = re.compile(rf"(?<!{_MAILBOX})(?:mailto:)?{_MAILBOX}++@{_DOMAIN}(?:\.{_DOMAIN})+(?<=[^\W\d])")
_URL = re.compile(
    rf"(?<![a-z0-9])(?:https?://|www\.(?=\w))[^\s<>\"{_UNSPACED}]*[^\s<>\".,;:!?)\]{_UNSPACED}]", re.IGNORECASE
)
_STREET = re.compile(
    r"\d(?<!\w\d)\d{0,4}+[A-Za-z]?,? (?:(?!(?:To|From|For|On|At|In|Near) )[A-Z][a-z]{1,20} ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd)\b"
)
_DIGIT = re.compile(r"\d")
_OTHER_PUNCTUATION = re.compile(r"[\xa1-\xbf\u060c\u061f\u0964\u2000-\u2bff\u3001\u3002\uff01-\uff20]")
_NOT_LETTERS = (string.punctuation + string.digits).encode()
_TO_SPACES = bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS))
_DIGITS_TO_SPACES = bytes.maketrans(b"0123456789", b" " * 10)


def without_details(text: str) -> str:
    """Most texts hold none, so a cheap check comes before each search."""
    lowered = text.lower()
    # Bytes are split into words several times as fast as a pattern finds them.
    encoded = (lowered if text.isascii() else _OTHER_PUNCTUATION.sub(" ", lowered)).encode()
    words = encoded.translate(_TO_SPACES).split()
    has_digits = encoded.translate(_DIGITS_TO_SPACES) != encoded if text.isascii() else bool(_DIGIT.search(text))

    if "://" in text or "www." in lowered:
        text = _URL.sub("URL", text)
    if "@" in text:
        text = _EMAIL.sub("EMAIL", text)
    if has_digits:
        text = without_long_numbers(text)
    if has_number_words := spoken.may_occur(lowered, words):
        text = spoken.without_spoken_numbers(text, words)
    if credentials.may_occur(lowered, words, has_digits or has_number_words):
        text = credentials.without_credentials(text)
    if "@" in text:
        text = without_handles(text)
    return without_numbers(_STREET.sub("ADDRESS", text)) if has_digits else text
