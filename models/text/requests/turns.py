"""Conversations, as the customers' turns and what agents said after each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.arrays import Floats, Ints, evenly


@dataclass(frozen=True)
class Turns:
    texts: Sequence[str]  # The customers', cleaned. Turns may share one.
    keys: Ints  # By which people's decisions know each text.
    embeddings: Floats  # (texts, width)
    turn_texts: Ints  # For each turn, an index into `texts`.
    conversations: Ints  # For each turn, a number that never falls: a conversation's turns stand together, in order.
    replies: Sequence[str]  # For each turn, what agents said before the customer's next one, or "". Never embedded.

    @cached_property
    def starts(self) -> Ints:
        """For each turn, the first of its conversation."""
        return self.conversations.searchsorted(self.conversations)

    @cached_property
    def ends(self) -> Ints:
        """For each turn, the one past the last of its conversation."""
        return self.conversations.searchsorted(self.conversations, side="right")

    @property
    def places(self) -> Ints:
        """For each turn, how many of the customer's came before it."""
        return np.arange(len(self.starts)) - self.starts

    def best(self, merits: Floats) -> Ints:
        """For each conversation, its turn of the highest merit, the first on a tie."""
        return np.lexsort((-merits, self.conversations))[np.unique(self.starts)]

    def texts_of(self, turns: Ints) -> list[str]:
        return [self.texts[text] for text in self.turn_texts[turns]]

    def sample(self, limit: int) -> "Turns":
        """At most this many whole conversations, with only the texts that they use."""
        kept = np.flatnonzero(np.isin(self.conversations, evenly(np.unique(self.conversations), limit)))
        used, turn_texts = np.unique(self.turn_texts[kept], return_inverse=True)
        return replace(
            self,
            texts=[self.texts[text] for text in used.tolist()],
            keys=self.keys[used],
            embeddings=self.embeddings[used],
            turn_texts=turn_texts,
            conversations=self.conversations[kept],
            replies=[self.replies[turn] for turn in kept.tolist()],
        )
