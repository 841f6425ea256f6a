"""Cuts a cleaned text into the passages that may each hold a request."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

MAX_CHARACTERS = 6000
"""About a thousand words. The rest of a longer text is not searched."""
MIN_WORDS = 2
MIN_SPLIT_WORDS = 7
"""A shorter sentence is one request."""
RUN_ON_WORDS = 18
"""A sentence of this length may be two that nothing parts, as in a transcript."""
MAX_SENTENCE_WORDS = 40
"""A longer one is read in windows."""
WINDOW_WORDS = 10
MAX_CUTS = 5
"""The places that are tried for either end of a passage."""

# Where a script has no spaces, a word is taken to be as long as its words are on average.
_CHINESE_OR_JAPANESE = r"\u3040-\u9fff"
_SOUTHEAST_ASIAN = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
_STOPS = ".?!…。？！؟।።។"
_PAUSES = ",;:，、；：،؛"
_CLOSERS = "\"')]”’»」）"
_WORD = re.compile(
    rf"(?:[{_CHINESE_OR_JAPANESE}]{{1,2}}|[{_SOUTHEAST_ASIAN}]{{1,5}}"
    rf"|[^\s{_CHINESE_OR_JAPANESE}{_SOUTHEAST_ASIAN}]{{1,30}})[{re.escape(_STOPS + _PAUSES + _CLOSERS)}]{{0,3}}"
)
_CONJUNCTIONS = {
    *("and", "also", "then", "plus", "but", "additionally", "besides", "btw", "&", "-", "–", "—"),
    *("und", "außerdem", "aber", "y", "además", "también", "et", "aussi", "puis", "e", "também", "inoltre", "ook"),
    *("oraz", "и", "также", "ve", "ayrıca", "aur", "और", "그리고"),
}
_OPENERS = {
    *("How", "What", "What's", "Where", "When", "Why", "Can", "Could", "Do", "Is", "Please", "My"),
    *("Wie", "Was", "Wo", "Wann", "Ich", "Cómo", "Quiero", "Comment", "Je"),
}
"""These have a capital only at the start of a line."""


class Seam(IntEnum):
    """What stands between two words."""

    NONE = 0
    HINT = 1  # A capital that the word may always have, as a name or a German noun does.
    JOINT = 2  # A comma, a conjunction, or the start of a line, which cleaning has joined to the one before.
    STOP = 3


class Span(NamedTuple):
    """The words from `start` up to `end`."""

    start: int
    end: int

    @property
    def n_words(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Message:
    text: str
    words: list[re.Match[str]]
    seams: list[Seam]
    """Before each word, and after the last."""

    @classmethod
    def of(cls, text: str) -> "Message":
        words = list(_WORD.finditer(text, endpos=MAX_CHARACTERS))
        inner = (_seam(before[0], after[0]) for before, after in pairwise(words))
        return cls(text, words, [Seam.STOP, *inner, Seam.STOP])

    @property
    def whole(self) -> Span:
        return Span(0, len(self.words))

    def passage(self, span: Span) -> str:
        """Without the conjunctions that tie it to its neighbours, so that it reads as it would alone."""
        if span == self.whole:
            return self.text
        first, last = span.start, span.end - 1
        while first < last and _is_conjunction(self.words[first][0]):
            first += 1
        while first < last and _is_conjunction(self.words[last][0]):
            last -= 1
        return self.text[self.words[first].start() : self.words[last].end()].rstrip(_PAUSES)

    def sentences(self) -> list[Span]:
        """In order. One that runs on and on is taken as its windows."""
        stops = [place for place, seam in enumerate(self.seams) if seam == Seam.STOP] if self.words else []
        spans = [Span(start, end) for start, end in pairwise(stops)]
        return [part for span in spans for part in (_windows(span) if span.n_words > MAX_SENTENCE_WORDS else [span])]

    def lines(self, span: Span) -> list[Span]:
        """What stands before and after each capital within the span, since a line may have ended there."""
        places = [place for place in range(span.start + MIN_WORDS, span.end - MIN_WORDS + 1) if self.seams[place]]
        capitals = _spread([place for place in places if self.words[place][0][0].isupper()])
        return [part for place in capitals for part in (Span(span.start, place), Span(place, span.end))]

    def has_parts(self) -> bool:
        return Seam.STOP in self.seams[1:-1] or bool(self._cuts(self.whole, anywhere=True))

    def variations(self, span: Span, *, anywhere: bool) -> list[Span]:
        """The span with one end moved: inwards, which splits it, or outwards. `anywhere` allows cuts off the seams."""
        inner = self._cuts(span, anywhere=anywhere)
        starts, ends = self._outer_cuts(span.start, -1), self._outer_cuts(span.end, 1)
        return [Span(start, span.end) for start in inner + starts] + [Span(span.start, end) for end in inner + ends]

    def loose_ends(self, span: Span) -> int:
        """How many of its two ends nothing in the text marks."""
        return (self.seams[span.start] == Seam.NONE) + (self.seams[span.end] == Seam.NONE)

    def _cuts(self, span: Span, *, anywhere: bool) -> list[int]:
        if span.n_words < MIN_SPLIT_WORDS:
            return []
        places = range(span.start + MIN_WORDS, span.end - MIN_WORDS + 1)
        seams = _spread([place for place in places if self.seams[place] >= Seam.JOINT])
        runs_on = self.loose_ends(span) or (span.n_words >= RUN_ON_WORDS and not seams)
        return sorted({*seams, *_spread(list(places[1:-1]))}) if anywhere and runs_on else seams

    def _outer_cuts(self, place: int, direction: int) -> list[int]:
        """A sentence's end may move by a sentence, and a window's by a few words."""
        beyond = [place + direction * words for words in range(1, MAX_SENTENCE_WORDS)]
        beyond = [other for other in beyond if 0 <= other <= len(self.words)]
        if self.seams[place] == Seam.STOP:
            return [other for other in beyond if self.seams[other] == Seam.STOP][:1]
        near = beyond[: WINDOW_WORDS // 2 + 1]
        return [other for other in near if self.seams[other] or (other - place) % 2 == 0]


def _windows(span: Span) -> list[Span]:
    """Stretches that overlap by half, so that one of them holds most of any short request."""
    last = span.end - WINDOW_WORDS
    return [Span(start, start + WINDOW_WORDS) for start in (*range(span.start, last, WINDOW_WORDS // 2), last)]


def _seam(before: str, after: str) -> Seam:
    mark = before.rstrip(_CLOSERS)[-1:]
    if mark and mark in _STOPS:
        return Seam.STOP
    if _is_conjunction(before):  # The seam is before it.
        return Seam.NONE
    if (mark and mark in _PAUSES) or _is_conjunction(after):
        return Seam.JOINT
    if after[0].isupper() and not before[0].isupper():
        return Seam.JOINT if after in _OPENERS else Seam.HINT
    return Seam.NONE


def _is_conjunction(word: str) -> bool:
    return word.rstrip(_PAUSES).lower() in _CONJUNCTIONS


def _spread(places: list[int]) -> list[int]:
    """At most MAX_CUTS of them, evenly spaced."""
    if len(places) <= MAX_CUTS:
        return places
    return [places[(2 * cut + 1) * len(places) // (2 * MAX_CUTS)] for cut in range(MAX_CUTS)]
