"""Dialogues written as text, where a speaker's name opens each turn."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.formats.records import CUSTOMER
from app.formats.speakers import role_of
from app.formats.text import is_prose

_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?(?:\s?[AaPp][Mm])?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = rf"[\[(]? ?(?:(?P<time>{_DATE}[ ,T]{{1,2}}{_CLOCK})|{_CLOCK}|(?:\d\d?[hms] ?){{1,3}}) ?[\])]?[\s|:-]{{1,3}}"
_NAME = r"[^\W\d][\w.'’@-]{0,39}(?: [\w.'’#-]{1,30}){0,3}"
_OPENING = re.compile(
    rf"(?:{_STAMP})?\**(?:[\[<](?P<bracketed>{_NAME})[\]>]:?\s"
    rf"|(?P<name>{_NAME})(?: ?[\[(](?P<aside>[^()\[\]]{{1,40}})[\])])?\** ?(?::\**(?=\s|$)|：))"
)
_NO_SPEAKER = re.compile(
    r"from|to|cc|subject|date|sent|re|fwd?|ps|note|(chat|call) (started|ended|origin|id)", re.IGNORECASE
)
_USUAL_SPEAKER = re.compile(r"\b(?:customer|agent|user|bot|assistant|caller|visitor|client): ", re.IGNORECASE)
_BETWEEN_TURNS = re.compile(r"(?:[|;]|<br ?/?>)$")


@dataclass
class Turn:
    speaker: str
    """Empty for what stands before the first name."""
    lines: list[str]
    time: str = ""
    joint: str = "\n"

    @property
    def text(self) -> str:
        return self.joint.join(self.lines).strip()


def opening(line: str) -> Turn | None:
    """The turn that a line opens: `Agent: Hello`, `[09:30] Ann (visitor): Hi` or `<Ann> Hi`."""
    found = _OPENING.match(line.replace("\N{NO-BREAK SPACE}", " "))
    if not found or _NO_SPEAKER.fullmatch(name := found["name"] or found["bracketed"]):
        return None
    has_role_aside = found["aside"] and role_of(found["aside"])
    return Turn(found["aside"] if has_role_aside else name, [line[found.end() :].strip()], found["time"] or "")


def unjoined(line: str) -> list[str]:
    """The lines of a transcript that has lost its line ends. Its speakers are written in one case, unlike prose."""
    if not _USUAL_SPEAKER.match(line):
        return [line]
    starts = [found.start() for found in _USUAL_SPEAKER.finditer(line) if found[0].islower() == line[0].islower()]
    if len(starts) < 2:
        return [line]
    return [_BETWEEN_TURNS.sub("", line[start:end].strip()) for start, end in pairwise([*starts, len(line)])]


def turns_in(text: str) -> list[Turn]:
    turns: list[Turn] = []
    for line in (part for whole in text.splitlines() for part in unjoined(whole.strip())):
        if turn := opening(line):
            turns.append(turn)
        elif turns:
            turns[-1].lines.append(line)
        else:
            turns.append(Turn("", [line]))
    return turns


def is_transcript(turns: Sequence[Turn]) -> bool:
    """Roles speak, or names take turns. A form also has names before colons, but each of them once."""
    speakers = Counter(turn.speaker for turn in turns if turn.speaker)
    if len(speakers) < 2:
        return bool(turns and role_of(turns[0].speaker))
    take_turns = 2 * sum(count for count in speakers.values() if count > 1) >= speakers.total()
    customer_speaks = any(role_of(turn.speaker) == CUSTOMER and is_prose(turn.lines[0]) for turn in turns)
    return take_turns or all(map(role_of, speakers)) or (len(speakers) == 2 and customer_speaks)
