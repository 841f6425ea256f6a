"""What counts as text, and how a message quotes it."""

import re
from collections.abc import Iterable

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{5}")
SPREADSHEET_ERROR = re.compile(r"#(?:N/[ABD]|NV|[¡¿]?[A-ZÀ-ÝА-Я/0]{3,12}[!?])")
"""What a spreadsheet shows for a formula that failed, such as `#REF!`, in several languages."""
# White space, the NULs that fixed-width exports pad with, and the byte order marks within joined files.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\x00\N{BYTE ORDER MARK}"


def check_text(value: str) -> str:
    """Return `value`, unless it holds a character that PostgreSQL cannot store."""
    if "\x00" in value:
        raise ValueError("holds a NUL character, which cannot be stored; remove it")
    if not value.isascii() and _UNSTORABLE.search(value):
        raise ValueError("holds half of a surrogate pair, which cannot be stored; remove it")
    return value


def trimmed(value: str) -> str:
    return value.strip(_PADDING)


def is_prose(value: str) -> bool:
    """Three words, or a run of a script that has no spaces."""
    return len(value.split(None, 2)) == 3 or bool(_UNSPACED.search(value))


def storable(value: str) -> str:
    """Replace what `check_text` refuses. For messages and reports, never for data."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)


def quoted(value: object, length: int = 60) -> str:
    """Show a value from a file in a message, short and on one line."""
    text = str(value)
    return repr(text if len(text) <= length else text[:length] + "…")


def listed(values: Iterable[object], count: int = 40) -> str:
    shown = list(values)
    return ", ".join(map(quoted, shown[:count])) + (f" and {len(shown) - count:,} more" if len(shown) > count else "")
