"""The words that stand in for personal details."""

import re
from collections.abc import Iterable

PLACEHOLDERS = ("EMAIL", "URL", "PHONE", "NUMBER", "ADDRESS", "SECRET", "HANDLE")
"""Plain words, which an encoder reads naturally and no bot takes for entity markup."""


def masked(text: str, spans: Iterable[tuple[int, int]], placeholder: str) -> str:
    """Put the placeholder in each span. Spans come in order, and one that overlaps the last is passed over."""
    kept, position = [], 0
    for start, end in spans:
        if start >= position:
            kept.append(text[position:start] + space_at(text, start - 1))
            position = end
    return placeholder.join([*kept, text[position:]])


def space_at(text: str, position: int) -> str:
    """A space, if a placeholder would otherwise be glued to a Latin letter there."""
    return " " if text[position : position + 1].encode().isalpha() else ""


_ONLY_DETAILS = re.compile(rf"(?:[\d\s.,#:/-]|{'|'.join(PLACEHOLDERS)})++")


def is_only_details(cleaned: str) -> bool:
    """Whether it is a bare number, address or the like, which could go with any request."""
    return bool(_ONLY_DETAILS.fullmatch(cleaned))
