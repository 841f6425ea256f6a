"""Which rows make each conversation, and what agents said between them."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import UNLABELED, Floats, Ints
from models.text.cleaning import clean
from models.text.corpus import ABSENT, Corpus, keys_of
from models.text.requests.turns import Turns

MAX_REPLY = 2000
"""Characters. Only a reply's first words are read."""


@dataclass(frozen=True)
class Conversations:
    """The customers' turns, conversation after conversation, each in order."""

    ids: Ints
    numbers: Ints
    """For each turn, its conversation's, counted from 0."""
    replies: Sequence[str]
    """What agents said before the customer's next turn, cleaned."""

    @classmethod
    def of(cls, turns: Iterable[tuple[int, int, str | None]]) -> "Conversations":
        """From each turn's conversation, its id, and its text if it is an agent's, in order."""
        ids, conversations = array("q"), array("q")
        replies: list[str] = []
        for conversation, turn_id, reply in turns:
            if reply is None:
                ids.append(turn_id)
                conversations.append(conversation)
                replies.append("")
            elif conversations and conversations[-1] == conversation and len(replies[-1]) < MAX_REPLY:
                replies[-1] += f" {clean(reply[:MAX_REPLY])}"
        keys = np.array(conversations)
        return cls(np.array(ids), np.cumsum(np.diff(keys, prepend=keys[:1]) != 0), replies)

    def fill(self, corpus: Corpus) -> bool:
        """Whether most of the rows that have no label are in a conversation with others."""
        in_company = np.isin(corpus.row_ids, self.ids[np.bincount(self.numbers)[self.numbers] > 1])
        unlabeled = corpus.row_labels == UNLABELED
        return bool((in_company[unlabeled] if unlabeled.any() else in_company).mean() >= 0.5)

    def first_ids(self, corpus: Corpus) -> Ints:
        """For each of the corpus's rows, the lowest id in its conversation, or ABSENT."""
        lowest = np.full(len(self.ids), np.iinfo(np.int64).max)
        np.minimum.at(lowest, self.numbers, self.ids)
        return self._by_row(corpus, lowest[self.numbers], ABSENT)

    def places(self, corpus: Corpus) -> Ints:
        """For each of the corpus's rows, how many of its conversation come before it."""
        return self._by_row(corpus, _places(self.numbers), 0)

    def turns(self, corpus: Corpus, embeddings: Floats) -> tuple[Turns, Ints]:
        """Every row as a turn, and each turn's row. A row that is in no conversation makes one of its own."""
        placed = corpus.row_ids.searchsorted(self.ids)
        loose = np.setdiff1d(np.arange(len(corpus.row_ids)), placed)
        rows = np.concatenate([placed, loose])
        numbers = np.concatenate([self.numbers, len(self.ids) + np.arange(len(loose))])
        replies = [*self.replies, *[""] * len(loose)]

        # Conversations are ordered by a digest of what was said, so that the order of upload changes nothing.
        digests = np.zeros(len(rows), dtype=np.int64)
        said = corpus.keys[corpus.row_texts[rows]] + keys_of(replies)
        np.add.at(digests, numbers, said * (2 * _places(numbers) + 1))
        order = np.lexsort((numbers, digests[numbers]))
        renumbered = np.cumsum(_places(numbers)[order] == 0)
        rows, replies = rows[order], [replies[turn] for turn in order]
        return Turns(corpus.texts, corpus.keys, embeddings, corpus.row_texts[rows], renumbered, replies), rows

    def _by_row(self, corpus: Corpus, values: Ints, default: int) -> Ints:
        of_row = np.full(len(corpus.row_ids), default)
        of_row[corpus.row_ids.searchsorted(self.ids)] = values
        return of_row


def _places(numbers: Ints) -> Ints:
    return np.arange(len(numbers)) - numbers.searchsorted(numbers)
