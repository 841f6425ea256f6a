"""Conversations as text files: transcripts, captions and WhatsApp's export."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from app.formats.fields import Dialogue, Fields, Item, read_items
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.speakers import is_role, role_of
from app.formats.text import trimmed
from app.formats.transcripts import Turn, is_transcript, opening, turns_in, unjoined

_RULE = re.compile(r"([-=*_#~])\1{2}")
_CUE_TIMES = re.compile(r"(?:\d+:)?\d\d:\d\d[.,]\d{3}\s+-->")
_CAPTIONS = re.compile(rf"\s*(?:WEBVTT\b|\d+\s+{_CUE_TIMES.pattern})")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]+)>")
_TAG = re.compile(r"<[^<>]*>")
_MARK = "\N{LEFT-TO-RIGHT MARK}"
_WHATSAPP_TIME = r"(\d{1,4}[/.-]\d\d?[/.-]\d{1,4},?\s\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s[AaPp]\.?\s?[Mm]\.?)?)"
_WHATSAPP_LINE = re.compile(rf"{_MARK}?(?:\[{_WHATSAPP_TIME}\]|{_WHATSAPP_TIME}\s[-–—])\s(?:([^:]{{1,60}}):(?:\s|$))?")
# An iPhone opens each of its own notices with the mark.
_WHATSAPP_NOTICE = re.compile(
    rf"{_MARK}|<[^<>]+>$|.* \(file attached\)$|(?:This message was deleted|You deleted this message|null)$"
)


@dataclass
class _Said:
    """A turn that may go on in the next line."""

    number: int
    turn: Turn
    dialogue: Dialogue | None = None
    size: int = 0

    def add(self, line: str, source: Source) -> None:
        self.turn.lines.append(line)
        self.size += len(line) + 1
        if self.size > source.limits.record_bytes:
            raise source.record_too_large(f"line {self.number}")


def recognise_transcript(source: Source) -> bool:
    turns = turns_in(source.head)
    spoken = [turn for turn in turns if turn.speaker]
    n_lines = sum(bool(line) for turn in turns for line in turn.lines)
    has_both_roles = len({role_of(turn.speaker) for turn in spoken} - {None}) == 2
    return is_transcript(spoken) and (4 if has_both_roles else 2) * len(spoken) > n_lines


def read_transcript(source: Source) -> Iterator[Row]:
    turns = turns_in(source.head)
    is_spaced = 2 * sum(not turn.lines[-1] for turn in turns[:-1]) > len(turns)
    return read_items(lambda: _items(_transcript(source, gap=2 if is_spaced else 1), "speaker"), source)


def recognise_captions(source: Source) -> bool:
    return bool(_CAPTIONS.match(source.head))


def read_captions(source: Source) -> Iterator[Row]:
    return read_items(lambda: _items(_captions(source), "speaker"), source)


def recognise_whatsapp(source: Source) -> bool:
    has_roles = any(is_role(turn.speaker) for turn in turns_in(source.head)[:2])  # Then it is a dated transcript.
    return bool(_WHATSAPP_LINE.match(source.head.lstrip())) and not has_roles


def read_whatsapp(source: Source) -> Iterator[Row]:
    def items() -> Iterator[Item]:
        for place, item, flat in _items(_whatsapp(source), "author"):
            yield place, item, "notice" if isinstance(flat, str) or _WHATSAPP_NOTICE.match(flat["text"]) else flat

    return read_items(items, source)


def _items(turns: Iterable[_Said], speaker_field: str) -> Iterator[Item]:
    for said in turns:
        turn = said.turn
        fields = Fields({"text": turn.text, speaker_field: turn.speaker})
        if turn.time:
            fields["timestamp"] = turn.time
        yield f"line {said.number}", None, fields.within(said.dialogue) if turn.speaker else "no speaker"


def _transcript(source: Source, gap: int) -> Iterator[_Said]:
    """A rule, `gap` empty lines or a line of several turns starts another conversation."""
    said, dialogue, n_empty = None, Dialogue(), 0
    for number, line in enumerate(map(trimmed, source.lines()), 1):
        if not line:
            n_empty += 1
            continue
        parts = unjoined(line)
        if _RULE.match(line) or n_empty >= gap or len(parts) > 1:
            dialogue = Dialogue()
        for part in parts:
            turn = opening(part)
            if said and not turn and said.dialogue is dialogue:
                said.add(part, source)
            else:
                yield from filter(None, [said])
                said = _Said(number, turn or Turn("", [part]), dialogue)
        n_empty = 0
    yield from filter(None, [said])


def _captions(source: Source) -> Iterator[_Said]:
    """A cue that goes on in lower case belongs to the one before it."""
    said, dialogue = None, Dialogue()
    for number, speaker, words in _cues(source):
        speaker = speaker or (said.turn.speaker if said else "unnamed")
        if said and speaker == said.turn.speaker and words[0].islower() and said.turn.lines[-1][-1] not in ".?!":
            said.add(words, source)
        else:
            yield from filter(None, [said])
            said = _Said(number, Turn(speaker, [words], joint=" "), dialogue)
    yield from filter(None, [said])


def _cues(source: Source) -> Iterator[tuple[int, str, str]]:
    """The line, the speaker if one is named, and the words of each voice in each cue."""
    lines = enumerate(map(trimmed, source.lines()), 1)
    for _, block in groupby(lines, key=lambda numbered: bool(numbered[1])):
        cue = None
        for number, line in block:
            if cue:
                cue.add(line, source)
            elif _CUE_TIMES.match(line):
                cue = _Said(number + 1, Turn("", []))
        if cue:
            pieces = ["", *_VOICE.split(" ".join(cue.turn.lines))]
            for voice, marked_up in zip(pieces[::2], pieces[1::2], strict=True):
                words = html.unescape(_TAG.sub("", marked_up)).strip()
                turn = (not voice and opening(words)) or Turn(voice.strip(), [words])
                if turn.text:
                    yield cue.number, turn.speaker, turn.text


def _whatsapp(source: Source) -> Iterator[_Said]:
    said = None
    for number, line in enumerate(map(trimmed, source.lines()), 1):
        if found := _WHATSAPP_LINE.match(line):
            yield from filter(None, [said])
            said = _Said(number, Turn(found[3] or "", [line[found.end() :]], found[1] or found[2]))
        elif said:
            said.add(line, source)
        elif line:
            said = _Said(number, Turn("", [line]))
    yield from filter(None, [said])
