"""Tables for terminals and for notebooks. In both, a user's text stays text."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.table import Table

Rows = Sequence[Mapping[str, Any]]
"""Each has a cell under every heading."""

MAX_ROWS = 100
ROWS_IF_CUT = 20
MAX_CELL = 120
NAME_WIDTH = 32
PROSE_WIDTHS = {"Keywords": 2, "Example": 3, "Text": 1, "Summary": 1}
"""The columns that wrap, and their shares of the width that the others leave."""


def printable(text: str) -> str:
    """Without line breaks or a terminal's escape codes."""
    return "".join(character if character.isprintable() else " " for character in text)


def _terminal_table(rows: Rows) -> "Table":
    from rich.box import SIMPLE_HEAD
    from rich.cells import cell_len
    from rich.table import Table
    from rich.text import Text

    table = Table(box=SIMPLE_HEAD, expand=sum(heading in PROSE_WIDTHS for heading in rows[0]) > 1)
    for heading in rows[0]:
        if heading in PROSE_WIDTHS:
            table.add_column(heading, ratio=PROSE_WIDTHS[heading], overflow="fold")
        else:
            widest = max(cell_len(cell) for cell in (heading, *(_cell(row[heading]) for row in rows)))
            is_number = any(_is_number(row[heading]) for row in rows)
            table.add_column(
                heading, width=min(widest, NAME_WIDTH), justify="right" if is_number else "left", overflow="fold"
            )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    return table


def as_text(rows: Rows, caption: str) -> str:
    from rich.console import Console

    if not rows:
        return printable(caption)
    console = Console(color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(_terminal_table(rows))
    lines = [line.rstrip() for line in captured.get().splitlines() if line.strip()]
    return "\n".join([*lines, printable(caption)]).rstrip()


def as_html(rows: Rows, caption: str) -> str:
    def cell(tag: str, value: Any, *, is_number: bool) -> str:
        return f'<{tag} style="text-align: {"right" if is_number else "left"}">{escape(_cell(value))}</{tag}>'

    table = ""
    if rows:
        head = "".join(cell("th", heading, is_number=_is_number(value)) for heading, value in rows[0].items())
        lines = ("".join(cell("td", value, is_number=_is_number(value)) for value in row.values()) for row in rows)
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    # Without these classes, a notebook sets whatever stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}<p>{escape(caption)}</p></div>'


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if _is_number(value):
        return f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
    text = printable(str(value))
    return text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 1]}…"
