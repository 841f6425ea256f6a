"""The one step between a stored text and the encoder, in training and serving alike."""

import re
import unicodedata

from models.text.cleaning.details import PLACEHOLDERS, without_details
from models.text.cleaning.mail import mail_body
from models.text.cleaning.markup import without_html

__all__ = ["CLEANING_VERSION", "PLACEHOLDERS", "clean"]

CLEANING_VERSION = 1
"""Raise it whenever `clean` gives another result: a model names the version that it was trained with."""

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_WORD = re.compile(r"\w")
_MAX_NORMALIZED = 2000
"""Normalizing is quadratic in a run of combining marks."""


def clean(text: str) -> str:
    """Keep what a message asks, on one line, without its boilerplate and personal details."""
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    if not visible.isascii() and len(visible) <= _MAX_NORMALIZED:
        visible = unicodedata.normalize("NFC", visible)
    plain = without_details(without_html(visible))
    body = mail_body(plain)
    if not _WORD.search(body):  # All of it looked like boilerplate, so none of it is.
        body = plain if _WORD.search(plain) else without_details(visible)
    return " ".join(body.split())
