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
    conversations: Ints
    vectors: Floats  # Stand in for the texts' embeddings.
    scores: Floats  # The finder's; infinite for a labeled text.
    is_request: Mask
    is_lead: Mask  # One for each conversation.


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

    def read(self, turns: Turns) -> Requests:
        """A conversation's result does not depend on the others."""
        marks = self.finder.find(turns)
        chosen = np.flatnonzero(marks.is_request | marks.is_lead)
        return Requests(
            turns=chosen,
            texts=turns.turn_texts[chosen],
            conversations=turns.conversations[chosen],
            vectors=self.context.vectors(turns, marks, chosen),
            scores=marks.scores[chosen],
            is_request=marks.is_request[chosen],
            is_lead=marks.is_lead[chosen],
        )

    def save(self, path: Path) -> None:
        saving.save(self, path)

    @classmethod
    def load(cls, path: Path) -> "ConversationReader":
        return saving.load(cls, path)
