"""Quoted replies and forwarded messages.

quotequail finds where one starts. What goes is decided here, since it takes any "Problem: ..." line for a header and
all that follows a rule for an older message.
"""

import re
from itertools import islice

# Its patterns are quadratic in a line's length, and its search for headers in the number of lines.
_MAX_LINE = 160
_MAX_LINES = 100
_MAX_DEPTH = 2
_MAY_QUOTE = re.compile(r"^(?:---|___|\*?[\w -]{2,20}:)|:$", re.MULTILINE)
# "> 5 days" is a comparison, and ">>> " a prompt.
_QUOTE = re.compile(r"^>(?! ?[=$£€]? ?\d|>> ).*+\n(?:>.*+\n|\n(?=>))*+", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^>[> ]*+", re.MULTILINE)
_LEADS_UP = re.compile(r"(?::\n+| [^\W\d]++\n)\Z")  # A colon, or a sentence that has not ended.
_STAMP = re.compile(r"EMAIL|\d:\d\d")
_WROTE = re.compile(r"(?<!\bI )(?<!\b[Ww]e )(?:wrote|schrieb|a écrit|escribió|escreveu|skrev|schreef|написал)")
_FORWARDED = re.compile(
    r"forwarded message|weitergeleitet|réexpédié|transféré|reenviado|doorgestuurd|vidarebefordrat|пересылаемое"
    r"|^\w+: ?(?:fwd?|wg|tr|rv):",
    re.IGNORECASE | re.MULTILINE,
)
_REPLIED_TO = re.compile(
    r"^(?:---|\*?(?:sent|gesendet|enviado(?: el|s)?|verzonden):|\*?\w+:\*? ?(?:re|aw|sv):)",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER = re.compile(
    r"[-_]{3}|\*?(?:from|to|cc|bcc|reply-to|date|sent|von|an|datum|gesendet|de|para|à|fecha|van|aan|verzonden) ?:"
    r"|(?P<subject>\*?(?:subject|betreff|asunto|objet|onderwerp) ?:\*? ?(?:(?:re|fwd?|aw|wg): ?)*)",
    re.IGNORECASE,
)
_HEADER_LINES = 8


def split_quotes(lines: list[str], depth: int = 0) -> tuple[list[str], list[str]]:
    """The lines of the newest message, with any that it forwards, and the lines of those that it answers."""
    head = "\n".join(line[:_MAX_LINE] for line in lines[:_MAX_LINES])
    if depth == _MAX_DEPTH or not _MAY_QUOTE.search(head):
        return _split_marked(lines)

    from quotequail import unwrap

    parts = unwrap(head) or {}
    start = parts["text_top"].count("\n") + 1 if "text_top" in parts else 0
    top, rest = lines[:start], "\n".join(lines[start:]).strip().split("\n")
    opening = "\n".join(line[:_MAX_LINE] for line in rest[:_HEADER_LINES])
    if parts.get("type") == "reply" and "\n>" not in f"\n{opening}" and _is_attribution(rest[0][:_MAX_LINE]):
        return _split_marked(top)[0], rest[1:]
    if parts.get("type") != "forward" or not _is_mail(parts, opening):
        return _split_marked(lines)
    if "\n>" in opening:
        if not _FORWARDED.search(opening):
            return _split_marked(top + rest[1:])
        rest = _QUOTE_MARKS.sub("", "\n".join(rest)).split("\n")
    top, wrapped = _split_marked(top)[0], _without_headers(rest)
    if top and _REPLIED_TO.search(opening) and not _FORWARDED.search(opening):
        return top, wrapped
    forwarded, quoted = split_quotes(wrapped, depth + 1)
    return [*top, "", *forwarded], quoted


def _is_attribution(line: str) -> bool:
    """A mail program names the hour or the address. "On 3 May, your agent wrote:" is the sender's own story."""
    return bool(_STAMP.search(line) and _WROTE.search(line)) and " you" not in line


def _is_mail(parts: dict[str, str], opening: str) -> bool:
    """A "From: Paris" over "To: Rome" is a journey, and a rule alone starts no message."""
    if opening.startswith("---") or _FORWARDED.search(opening):
        return True
    return "from" in parts and ("subject" in parts or "EMAIL" in parts["from"])


def _without_headers(lines: list[str]) -> list[str]:
    """The subject stays, since it may be the whole request, unless it is the one word of a forwarded message."""
    subjects: list[str] = []
    for position, line in enumerate(lines[: 2 * _HEADER_LINES]):
        header = _HEADER.match(line)
        if line and not header and not (position == 0 and line.endswith(":")):
            return subjects + lines[position:]
        if header and header["subject"] and (" " in line[header.end() :] or not lines[0].startswith("---")):
            subjects = [line[header.end() :]]
    return subjects + lines[2 * _HEADER_LINES :]


def _split_marked(lines: list[str]) -> tuple[list[str], list[str]]:
    """Part the lines marked with ">" from the others, but not those that the sender leads up to, as in a list."""
    text = "\n".join(lines) + "\n"
    if ">" not in text:
        return lines, []
    own, quoted, position = [], [], 0
    for quote in islice(_QUOTE.finditer(text), _MAX_LINES):
        above = text[position : quote.start()]
        position = quote.end()
        before, _, lead = above.rstrip().rpartition("\n")
        if lead.endswith(":") and (_STAMP.search(lead) or _WROTE.search(lead)):
            above = _without_first_half(before)
        elif _LEADS_UP.search(above[-_MAX_LINE:]):
            own.append(above + quote[0])
            continue
        own.append(above)
        quoted.append(quote[0])
    own.append(text[position:])
    return "".join(own).strip().split("\n"), _QUOTE_MARKS.sub("", "".join(quoted)).strip().splitlines()


def _without_first_half(above: str) -> str:
    """Mail programs wrap a long "On Monday at 10:00, Ann <...> wrote:" over two lines."""
    before, _, last = above.rpartition("\n")
    is_first_half = re.match(r"(?:On|Am|Le|El|Em|Op|Den) .*\d:\d\d.*[^.?!]$", last[:_MAX_LINE])
    return f"{before if is_first_half else above}\n"
