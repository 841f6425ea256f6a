"""What the ids in a file are worth."""

import re
from collections.abc import Collection

_PLACEHOLDERS = ("n/a", "na", "null", "none", "nan", "nil", "unknown", "undefined", r"#[a-z/0]+[!?]", "#n/a", "[-?]+")
# A spreadsheet rounds a long id to 1.23457E+17, and writes 1042 as 1042.0.
_NOT_AN_ID = re.compile(rf"{'|'.join(_PLACEHOLDERS)}|\d(?:[.,]\d+)?e\+\d+", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)\.0+")
_COUNTER = re.compile(r"\D*+(\d{1,9})\D*")


def plain_id(written: str | None) -> str | None:
    """An id in one spelling, or None if it identifies nothing."""
    if not written or _NOT_AN_ID.fullmatch(written):
        return None
    number = "." in written and _WHOLE_NUMBER.fullmatch(written)
    return number[1] if number else written


def counter_in(written: str | None) -> int | None:
    """The one number in an id such as `7` or `chat-007`."""
    found = _COUNTER.fullmatch(plain_id(written) or "")
    return int(found[1]) if found else None


def count_from_one(numbers: Collection[int | None]) -> bool:
    """Whether the `counter_in` a file's distinct ids starts at 0 or 1, and skips at most half of the numbers."""
    counters = [number for number in numbers if number is not None]
    return len(counters) == len(numbers) > 1 and min(counters) <= 1 and max(counters) <= 2 * len(counters)
