"""The search of one message for its requests: which passages to try, and which of those to believe."""

from dataclasses import dataclass

from models.arrays import Floats
from models.text.passages.cutting import Message, Span

CHATTY = 0.3
"""Above this chance of being small talk, a message is searched more closely."""
LEADS = 3
"""How many of a message's best passages have their ends moved."""
MAX_REQUESTS = 4
MAX_CANDIDATES = 200
"""For further requests. Each is compared with every passage."""
SURE, HOPELESS = 0.8, -0.25
"""A message's standing, from 0 for a stranger's fit to 1 for a perfect one. Two requests in one fall between these."""
SHORT_WORDS = 20
"""So few cannot drown a request."""

# The rest are in units of fit.
LOOSE_END_COST = 0.03
"""For each end of a passage that nothing in the text marks."""
SCRAP_COST = 0.04
"""The most that a passage loses for being short, since among many scraps one fits something by chance."""
FULL_WORDS = 12
"""From this length, it loses nothing."""
WHOLE_BONUS = 0.05
"""A passage must beat the whole message by this much to stand for it."""
SPLIT_BONUS = 0.13
"""Two requests may each fit this much worse than the passage that holds both,"""
LIKENESS_COST = 0.35
"""less this times their cosine,"""
LOOSE_SPLIT_COST = 0.05
"""and less this for each of their ends that nothing marks."""
CHAT_MARGIN = 0.1
"""In pure small talk, how far above a stranger a further request must be."""


@dataclass(frozen=True)
class Passage:
    """A part of a message, as the classifier sees it."""

    span: Span
    text: str
    embedding: Floats
    cluster: int
    fit: float
    small_talk_cost: float
    handicap: float
    """What its fit loses before it is turned into confidences."""
    is_request: bool
    """Whether it passes the threshold all the same."""


class Search:
    def __init__(self, message: Message, whole: Passage, chattiness: float) -> None:
        self.message, self.whole, self.chattiness = message, whole, chattiness
        self.is_chatty = chattiness > CHATTY
        self.tried = {whole.span: whole}
        self._sentences = message.sentences()
        self._may_hide_request = self.is_chatty and len(self._sentences) > 1

    @property
    def whole_is_main(self) -> bool:
        """Whether the main request is known before any passage is tried."""
        return self.whole.is_request and not self._may_hide_request

    def is_worth_it(self, stranger_fit: float) -> bool:
        """Not for a message that fits one intent very well, nor for a short one that is far from all."""
        standing = (self.whole.fit - stranger_fit) / (1 - stranger_fit)
        if self.whole_is_main:
            return standing < SURE
        return standing > HOPELESS or self.whole.span.n_words > SHORT_WORDS

    def first_look(self) -> list[Span]:
        if not self._may_hide_request:
            return self._sentences
        return self._sentences + [line for sentence in self._sentences for line in self.message.lines(sentence)]

    def closer_look(self) -> list[Span]:
        leads: list[Passage] = []
        for passage in self._parts() or [self.whole]:
            if len(leads) < LEADS and not any(passage.span.overlaps(lead.span) for lead in leads):
                leads.append(passage)
        anywhere = self.is_chatty or len(self._sentences) == 1
        return [span for lead in leads for span in self.message.variations(lead.span, anywhere=anywhere)]

    def requests(self, stranger_fit: float) -> list[Passage]:
        """The main one, which may be the whole message, then the others in the order in which they stand."""
        parts = self._parts()
        found = parts[:1]
        least = stranger_fit + CHAT_MARGIN * self.chattiness
        for part in parts[1:MAX_CANDIDATES]:
            is_plain = not self.is_chatty or self._merit(part) > least
            if is_plain and len(found) < MAX_REQUESTS and all(self._are_two(part, other) for other in found):
                found.append(part)
        if len(found) > 1:
            main = self.whole if self.whole_is_main else found[0]
            return [main, *sorted((each for each in found if each.cluster != main.cluster), key=lambda each: each.span)]
        if self.whole_is_main or len(self._sentences) == 1 or not found:
            return [self.whole]
        return found if self._merit(found[0]) > self._merit(self.whole) + WHOLE_BONUS else [self.whole]

    def _parts(self) -> list[Passage]:
        """The best first."""
        return sorted((each for each in self.tried.values() if each is not self.whole), key=self._merit, reverse=True)

    def _merit(self, passage: Passage) -> float:
        shortness = max(1 - passage.span.n_words / FULL_WORDS, 0)
        loose_ends = self.message.loose_ends(passage.span)
        return passage.fit - passage.small_talk_cost - SCRAP_COST * shortness - LOOSE_END_COST * loose_ends

    def _are_two(self, one: Passage, other: Passage) -> bool:
        """Halves of one request are alike, and fit worse than it does. Two requests blur each other."""
        if one.span.overlaps(other.span) or one.cluster == other.cluster or not (one.is_request and other.is_request):
            return False
        both = Span(min(one.span.start, other.span.start), max(one.span.end, other.span.end))
        together = max(each.fit for each in self.tried.values() if each.span.holds(both))
        loose_ends = self.message.loose_ends(one.span) + self.message.loose_ends(other.span)
        bonus = SPLIT_BONUS - LIKENESS_COST * float(one.embedding @ other.embedding) - LOOSE_SPLIT_COST * loose_ends
        return (one.fit + other.fit) / 2 + bonus > together
