"""From conversations to their requests, by one saved rule for stored and live ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.text.requests import saving
from models.text.requests.context import Context
from models.text.requests.examples import Examples
from models.text.requests.finder import Finder
from models.text.requests.turns import Turns

MAX_CONVERSATIONS = 4000  # That teach the context.


@dataclass(frozen=True)
class Requests:
    """The turns to classify: every request, and the likeliest turn of a conversation that has none."""

    turns: Ints  # Ascending.
    texts: Ints  # Indices into the `Turns`' texts.
    shifts: Floats  # What its context adds to each one's embedding.
    scores: Floats  # The finder's; infinite for a labeled text.
    is_request: Mask
    is_lead: Mask  # One for each conversation.
    may_open: Mask  # Leads, and requests that are no pleasantry. The first of a conversation is its opener.

    def of_turns(self, turns: Turns) -> tuple[Mask, Ints]:
        """Whether each turn is a request, and its rank in its conversation: the opener, what follows, then the rest."""
        is_request = np.zeros(len(turns.turn_texts), dtype=bool)
        is_request[self.turns] = self.is_request
        openers = self.turns[self.may_open]
        own_openers = openers[openers.searchsorted(turns.starts)]
        return is_request, (np.arange(len(is_request)) - own_openers) % (turns.ends - turns.starts)


@dataclass(frozen=True)
class ConversationReader:
    finder: Finder
    context: Context

    @classmethod
    def fit(cls, turns: Turns, examples: Examples, labeled: Mask, dismissed: Mask) -> "ConversationReader":
        """For each text, `labeled` says that it has an intent from a person, and `dismissed` that one gave it none."""
        finder = Finder.fit(turns, examples, labeled, dismissed)
        sample = turns.sample(MAX_CONVERSATIONS)
        return cls(finder, Context.fit(sample, finder.find(sample)))

    def without_context(self) -> "ConversationReader":
        return ConversationReader(self.finder, Context.blank(len(self.context.offset)))

    def read(self, turns: Turns) -> Requests:
        """A conversation's result does not depend on the others."""
        marks = self.finder.find(turns)
        chosen = np.flatnonzero(marks.is_request | marks.is_lead)
        return Requests(
            turns=chosen,
            texts=turns.turn_texts[chosen],
            shifts=self.context.shifts(turns, marks, chosen),
            scores=marks.scores[chosen],
            is_request=marks.is_request[chosen],
            is_lead=marks.is_lead[chosen],
            may_open=(marks.is_lead | ~marks.is_pleasantry)[chosen],
        )

    def save(self, path: Path) -> None:
        saving.save(self, path)

    @classmethod
    def load(cls, path: Path) -> "ConversationReader":
        return saving.load(cls, path)
