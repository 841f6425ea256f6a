"""Refuses a file whose utterances look like records, lists or transcripts: its structure was not understood."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from app.formats.columns import SAMPLE_ROWS
from app.formats.errors import FormatError
from app.formats.records import CUSTOMER
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.speakers import is_role
from app.formats.text import quoted
from app.formats.transcripts import is_transcript, turns_in

_OPENING = 2000
_AFTER_A_SPEAKER = re.compile(r"[:>|\t\])]| [-–—] | sa(?:id|ys)\b")
_LOOKS = {
    "records": re.compile(r"""[^{\n]{0,80}\{\s*(["'])[^"'\n]{1,80}\1\s*:|<\?xml|(?:[\w.]+=(?:"[^"]*"|\S*)[ ,;]+){2}"""),
    "lists": re.compile(r"""\[\s*(?:\[|(["']).*\1\s*[,\]])|(?:[-*] .*\n){2}[-*] """),
}
_LOOKS_OF_LINES = {
    "parts of records": re.compile(
        r"""(["'])[^"']{1,80}\1\s*:|[\[\]{}],?$|</?[\w:-]+(?: [^<>]*)?>|(?:- )?\w+:(?: \S+)?$"""
    ),
    "names and times": re.compile(r"(?:[^\W\d][\w.'’-]* {1,4}){1,3}[(\[]?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?[)\]]?:?$"),
    "lines of a log": re.compile(r"\W?(?:\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d\d?:\d\d)\b"),
}


def refusing_lookalikes(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """Some customers paste a record, so it takes most of the first rows. Among plain lines it takes a third."""
    is_plain = source.report.format == "text"
    if is_plain and (source.options.format or "").casefold() == "text":
        yield from rows
        return
    stream, n_seen = iter(rows), 0
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for row in stream:
        if row.role == CUSTOMER and not row.skip and (text := row.text[:_OPENING].strip()):
            n_seen += 1
            if look := _look(text) or (is_plain and _look_of_line(text)):
                counts[look] += 1
                examples.setdefault(look, f"{quoted(text, 100)} at {row.place}")
        yield row
        if n_seen == SAMPLE_ROWS:
            break
    if counts.total() > n_seen / (3 if is_plain else 2):
        [(look, _)] = counts.most_common(1)
        remedy = "set `format=text` to read each line whole" if is_plain else "set `text_column` to another column"
        raise FormatError(
            f"The texts look like {look}, not utterances, such as {examples[look]}. "
            f"Save the file as CSV or JSON with one message a row, or {remedy}."
        )
    yield from stream


def _look(text: str) -> str | None:
    turns = turns_in(text)
    if len(turns) > 1 and is_transcript(turns):
        return "transcripts"
    return next((look for look, pattern in _LOOKS.items() if pattern.match(text)), None)


def _look_of_line(line: str) -> str | None:
    if is_role(_AFTER_A_SPEAKER.split(line, 1)[0]):
        return "a transcript's lines"
    return next((look for look, pattern in _LOOKS_OF_LINES.items() if pattern.match(line)), None)
