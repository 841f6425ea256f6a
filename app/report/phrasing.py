"""Names, numbers, dates and examples as the report writes them."""

import textwrap
from collections.abc import Callable
from datetime import date
from typing import Any

from models.text.cleaning import clean

EXAMPLE_LENGTH = 160
READ_LENGTH = 5000


def spoken(name: str) -> str:
    """`cancel_order` becomes "Cancel order"."""
    words = name.replace("_", " ").strip() or name
    return words.capitalize() if words.isupper() else words[0].upper() + words[1:]


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.05 else f"{share:.0%}"


def number(value: float) -> str:
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.2f}"


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def example(text: str) -> str:
    """Without the personal details that cleaning finds."""
    cleaned = clean(text)[:READ_LENGTH]
    shortened = textwrap.shorten(cleaned, EXAMPLE_LENGTH, placeholder="…")
    return shortened if shortened != "…" else f"{cleaned[:EXAMPLE_LENGTH]}…"  # Some scripts have no spaces.


def other_than(texts: list[str], description: str) -> list[str]:
    """A made description often quotes the first example."""
    return [text for text in texts if text[:EXAMPLE_LENGTH].strip(" .?!").casefold() not in description.casefold()]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (spoken, percent, number, day, example, other_than)
}
