"""Finds the requests in many messages at once, with two calls of the encoder for all their passages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from models.arrays import Floats
from models.encoding.runtime import Encoder
from models.inference.classifier import Classifier
from models.inference.search import Passage, Search
from models.progress import SILENT, Progress
from models.text.passages.cutting import Message, Span
from models.text.passages.small_talk import Embed, embed_once
from models.text.requests.score import RequestScore

SMALL_TALK_COST = 0.04
"""The fit that a passage loses for each unit of log odds by which its request score is under"""
PLAIN_REQUEST = 4.0
BLOCK = 256


@dataclass(frozen=True)
class Mains:
    """For each message, what stands for it: itself, or the passage that holds its main request."""

    texts: list[str]
    embeddings: Floats
    handicaps: Floats

    @classmethod
    def whole(cls, texts: Sequence[str], embeddings: Floats) -> "Mains":
        return cls(list(texts), embeddings, np.zeros(len(texts), dtype=np.float32))

    def put(self, row: int, passage: Passage) -> None:
        self.texts[row], self.embeddings[row], self.handicaps[row] = passage.text, passage.embedding, passage.handicap


@dataclass(frozen=True)
class Reader:
    classifier: Classifier
    request_score: RequestScore
    embed: Embed

    def requests(self, texts: Sequence[str], embeddings: Floats, *, only_main: bool = False) -> dict[int, list[Passage]]:
        """By row, each message's requests, the main one first. Most that are one request have no entry."""
        searches = self._searches(texts, embeddings)
        if only_main:
            searches = {row: search for row, search in searches.items() if not search.whole_is_main}
        self._try(list(searches.values()), Search.first_look)
        self._try(list(searches.values()), Search.closer_look)
        return {row: search.requests(self.classifier.stranger_fit) for row, search in searches.items()}

    def _searches(self, texts: Sequence[str], embeddings: Floats) -> dict[int, Search]:
        messages = {row: message for row, message in enumerate(map(Message.of, texts)) if message.has_parts()}
        if not messages:
            return {}
        rows, spans = list(messages), [message.whole for message in messages.values()]
        wholes = self._judge(spans, [texts[row] for row in rows], embeddings[rows], np.zeros(len(rows), np.float32))
        chattiness = expit(-self.request_score(embeddings[rows])).tolist()
        searches = zip(rows, wholes, chattiness, strict=True)
        return {row: Search(messages[row], whole, chatty) for row, whole, chatty in searches}

    def _try(self, searches: list[Search], look: Callable[[Search], list[Span]]) -> None:
        wanted = [(search, span) for search in searches for span in look(search) if span not in search.tried]
        if not wanted:
            return
        texts = [search.message.passage(span) for search, span in wanted]
        chattiness = np.array([search.chattiness for search, _ in wanted], dtype=np.float32)
        passages = self._judge([span for _, span in wanted], texts, embed_once(self.embed, texts), chattiness)
        for (search, span), passage in zip(wanted, passages, strict=True):
            search.tried[span] = passage

    def _judge(self, spans: list[Span], texts: list[str], embeddings: Floats, chattiness: Floats) -> list[Passage]:
        """`chattiness` is the chance that the message around each passage is small talk."""
        fits, _ = self.classifier.fits(texts, embeddings)
        costs = SMALL_TALK_COST * np.logaddexp(0, PLAIN_REQUEST - self.request_score(embeddings))
        handicaps = chattiness * costs
        confidences = self.classifier.confidences(fits - handicaps[:, None])
        return [
            Passage(
                span=span,
                text=texts[row],
                embedding=embeddings[row],
                cluster=int(confidences[row].argmax()),
                fit=float(fits[row].max()),
                small_talk_cost=float(costs[row]),
                handicap=float(handicaps[row]),
                is_request=bool(confidences[row].max() >= self.classifier.threshold),
            )
            for row, span in enumerate(spans)
        ]
