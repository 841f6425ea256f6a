"""Quoted replies and forwarded headers, found by quotequail."""

import re

# Its patterns are quadratic in a line's length, and its search for headers in the number of lines.
_MAX_LINE = 160
_MAX_LINES = 150
_MAX_DEPTH = 3
_CLIPPED = re.compile(r"\x00(\d+)")
_MAY_QUOTE = re.compile(r"^(?:>|---|___|\*?[\w -]{2,20}:)|:$", re.MULTILINE)
_QUOTED_LINE = re.compile(r">(?! ?[=$£€]? ?\d)")  # "> 5 days" is a comparison.
_FORWARDED = re.compile(r"forwarded message", re.IGNORECASE)


def without_quotes(lines: list[str], depth: int = 0) -> list[str]:
    """Keep the newest message, and the wrapped one too if that was forwarded or stands alone."""
    head = "\n".join(
        line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}\x00{number}"
        for number, line in enumerate(lines[:_MAX_LINES])
    )
    if depth == _MAX_DEPTH or not _MAY_QUOTE.search(head):
        return lines

    from quotequail import unwrap

    def restored(*names: str) -> list[str]:
        part = "\n".join(parts[name] for name in names if name in parts)
        return _CLIPPED.sub(lambda clip: lines[int(clip[1])][_MAX_LINE:], part).split("\n")

    parts = unwrap(head)
    if not parts or not _is_mail(parts, head):
        return _unquoted(lines) or lines
    own = _unquoted(restored("text_top", "text_bottom"))
    if own and not (parts["type"] == "forward" and _FORWARDED.search(head)):
        return own
    return own + without_quotes(restored("text") + lines[_MAX_LINES:], depth + 1)


def _is_mail(parts: dict[str, str], text: str) -> bool:
    """A "From: Paris" over "To: Rome" is a journey, and "On the form I wrote:" has no date."""
    if parts["type"] == "reply":
        return any(map(str.isdigit, parts.get("date", ""))) or "\n>" in text or "EMAIL" in text
    is_bare_headers = parts["type"] == "forward" and not any(rule in text for rule in ("---", "___"))
    return not is_bare_headers or "subject" in parts or "EMAIL" in parts.get("from", "")


def _unquoted(lines: list[str]) -> list[str]:
    kept = [line for line in lines if not _QUOTED_LINE.match(line)]
    return kept if any(kept) else []
