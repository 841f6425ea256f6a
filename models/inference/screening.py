"""Which of a corpus's rows state a request. A method learns from those alone, and the rest are set aside."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.encoding.runtime import Encoder
from models.inference.reading import narrowed
from models.inference.reasons import Unit
from models.inference.search import Passage
from models.text.conversations import Conversations
from models.text.corpus import Corpus
from models.text.requests.dialogue import is_dialogue
from models.text.requests.examples import Examples
from models.text.requests.filler import filler_among
from models.text.requests.reader import ConversationReader
from models.text.requests.wordings import wordings_of


@dataclass(frozen=True)
class Syllabus:
    """What a method is given."""

    texts: Ints
    vectors: Floats
    reader: ConversationReader | None = None
    """That found them in conversations."""


@dataclass(frozen=True)
class Screening:
    is_request: Mask
    """For each row."""
    ranks: Ints
    """For each row, its place in its conversation, the likeliest to give the main reason first."""
    rows_in_context: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    shifts: Floats | None = None
    """What its context adds to the embedding of each of those rows."""

    def request_counts(self, corpus: Corpus) -> Ints:
        """For each text."""
        return np.bincount(corpus.row_texts[self.is_request], minlength=len(corpus.texts))

    def mean_shifts(self, corpus: Corpus) -> Floats | None:
        """For each text."""
        if self.shifts is None:
            return None
        texts = corpus.row_texts[self.rows_in_context]
        means = np.zeros((len(corpus.texts), self.shifts.shape[1]), dtype=np.float32)
        np.add.at(means, texts, self.shifts / np.bincount(texts)[texts, None].astype(np.float32))
        return means


def unit_for(corpus: Corpus, conversations: Conversations, encoder: Encoder, embeddings: Floats) -> Unit:
    if conversations.fill(corpus) and is_dialogue(conversations.turns(corpus, embeddings)[0], encoder.embed):
        return "conversation"
    return "utterance"


@dataclass(frozen=True)
class Screener:
    corpus: Corpus
    conversations: Conversations
    wanted: Mask
    """The texts that people have given an intent, which are requests whatever they say,"""
    rejected: Mask
    """and those that they have given none."""

    def by_conversation(self, encoder: Encoder, embeddings: Floats) -> Syllabus:
        turns, _ = self.conversations.turns(self.corpus, embeddings)
        reader = ConversationReader.fit(turns, Examples.embedded_by(encoder.embed), self.wanted, self.rejected)
        texts, vectors = wordings_of(turns, reader.read(turns))
        return Syllabus(texts, vectors, reader) if len(texts) else self._everything(embeddings)

    def by_utterance(self, encoder: Encoder, embeddings: Floats) -> Syllabus:
        is_filler = filler_among(self.corpus.texts, embeddings, self.corpus.counts(), encoder.embed, self.wanted)
        if is_filler.all() or not is_filler.any():
            return self._everything(embeddings)
        return Syllabus(np.flatnonzero(~is_filler), embeddings[~is_filler])

    def screen(self, syllabus: Syllabus, embeddings: Floats, mains: Mapping[int, Passage]) -> Screening:
        """By the rule that will serve. `mains` holds the passages that stand for long texts."""
        if not syllabus.reader:
            return Screening(np.isin(self.corpus.row_texts, syllabus.texts), self.conversations.places(self.corpus))
        turns, rows = self.conversations.turns(self.corpus, embeddings)
        requests = syllabus.reader.read(narrowed(turns, mains))
        is_request, ranks = requests.of_turns(turns)
        by_row = np.argsort(rows)
        return Screening(is_request[by_row], ranks[by_row], rows[requests.turns], requests.shifts)

    def _everything(self, embeddings: Floats) -> Syllabus:
        """Also where nothing would be left."""
        return Syllabus(np.arange(len(embeddings)), embeddings)
