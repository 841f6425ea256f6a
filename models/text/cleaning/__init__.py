"""The one step between a stored text and the encoder, in training and serving alike."""

import re
import unicodedata

from models.text.cleaning.details import without_details
from models.text.cleaning.mail import mail_body
from models.text.cleaning.markup import without_html
from models.text.cleaning.placeholders import PLACEHOLDERS

__all__ = ["CLEANING_VERSION", "PLACEHOLDERS", "clean"]

CLEANING_VERSION = 2
"""Raise it whenever `clean` gives another result: a model names the version that it was trained with."""

_COLOR_CODE = re.compile(r"\x1b\[[0-9;]*+m")
# The two zero-width joiners stay: Persian, Indic scripts and emoji are spelled with them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_BLANK_LINES = re.compile(r"\n\n\n+")
_WORD = re.compile(r"\w")
_MAX_NORMALIZED = 2000
"""Normalizing is quadratic in a run of combining marks."""


def clean(text: str) -> str:
    """Keep what a message asks, on one line, without its boilerplate and personal details."""
    visible = _tidy(text)
    plain = _tidy(without_html(visible)) if "<" in visible or "&" in visible else visible
    if plain is not visible and not _WORD.search(plain):  # All of it looked like markup, so none of it is.
        plain = visible
    return mail_body(without_details(plain))


def _tidy(text: str) -> str:
    """Only visible characters, parted by one plain space, one line break or one blank line."""
    if not text.isprintable() or "  " in text:
        lines = _INVISIBLE.sub("", _COLOR_CODE.sub("", text)).splitlines()
        text = _BLANK_LINES.sub("\n\n", "\n".join(map(" ".join, map(str.split, lines))))
    if not text.isascii() and len(text) <= _MAX_NORMALIZED:
        text = unicodedata.normalize("NFC", text)
    return text.strip()
