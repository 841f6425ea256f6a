"""Finds the requests in many messages at once, with two calls of the encoder for all their passages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from models.arrays import Floats, unit
from models.inference.classifier import Classifier, Scores
from models.inference.search import Passage, Search
from models.progress import Progress
from models.text.passages.cutting import Message, Span
from models.text.passages.small_talk import Embed
from models.text.requests.regression import Score
from models.text.requests.turns import Turns

SMALL_TALK_COST = 0.06
"""The fit that a passage loses for each unit of log odds by which its request score falls short."""
PLAIN_REQUEST = 2.5
"""The request score above which it loses next to nothing."""
BLOCK = 128
LONG_TURN = 200
"""Characters. In a conversation, a shorter turn is read whole: most are no request, and would be searched in vain."""


def find_requests(
    classifier: Classifier, texts: Sequence[str], embeddings: Floats, embed: Embed, *, only_main: bool = False
) -> dict[int, list[Passage]]:
    """By row, a message's requests, the main one first. A message that is not searched has no entry."""
    if not classifier.request_score:
        return {}
    reader = _Reader(classifier, classifier.request_score, embed)
    searches = reader.searches(texts, embeddings)
    searches = {row: search for row, search in searches.items() if search.is_worth_it(classifier.stranger_fit)}
    if only_main:
        searches = {row: search for row, search in searches.items() if not search.whole_is_main}
    reader.look(searches.values(), Search.first_look)
    reader.look(searches.values(), Search.closer_look)
    return {row: search.requests(classifier.stranger_fit) for row, search in searches.items()}


def main_passages(
    classifier: Classifier, texts: Sequence[str], embeddings: Floats, embed: Embed, progress: Progress, shortest: int
) -> dict[int, Passage]:
    """By row, the passage that stands for a text of at least `shortest` characters, where that is not all of it."""
    mains: dict[int, Passage] = {}
    rows = [row for row, text in enumerate(texts) if len(text) >= shortest]
    for start in range(0, len(rows), BLOCK):
        progress.report("assigning", start / len(rows))
        block = rows[start : start + BLOCK]
        wholes = [texts[row] for row in block]
        found = find_requests(classifier, wholes, embeddings[block], embed, only_main=True)
        mains |= {block[place]: main for place, (main, *_) in found.items() if main.text != wholes[place]}
    return mains


def narrowed(turns: Turns, mains: Mapping[int, Passage]) -> Turns:
    """With some texts' main passages in their place."""
    texts, embeddings = list(turns.texts), turns.embeddings.copy()
    for text, main in mains.items():
        texts[text], embeddings[text] = main.text, main.embedding
    return replace(turns, texts=texts, embeddings=embeddings)


def score_by_passages(
    classifier: Classifier,
    texts: Sequence[str],
    embeddings: Floats,
    mains: Sequence[Passage | None],
    shifts: Floats | None = None,
) -> Scores:
    """Each text is scored by its main passage, if it has one, and with what its context adds."""
    texts, embeddings, handicaps = list(texts), embeddings.copy(), np.zeros(len(texts), dtype=np.float32)
    for row, main in enumerate(mains):
        if main:
            texts[row], embeddings[row], handicaps[row] = main.text, main.embedding, main.handicap
    return classifier.score(texts, embeddings if shifts is None else unit(embeddings + shifts), handicaps)


@dataclass(frozen=True)
class _Reader:
    classifier: Classifier
    request_score: Score
    embed: Embed

    def searches(self, texts: Sequence[str], embeddings: Floats) -> dict[int, Search]:
        messages = {row: message for row, message in enumerate(map(Message.of, texts)) if message.has_parts()}
        if not messages:
            return {}
        rows, spans = list(messages), [message.whole for message in messages.values()]
        texts, embeddings = [texts[row] for row in rows], embeddings[rows]
        wholes = self._judge(spans, texts, embeddings, np.zeros(len(rows), np.float32))
        chattiness = expit(-self.request_score(texts, embeddings)).tolist()
        searches = zip(rows, wholes, chattiness, strict=True)
        return {row: Search(messages[row], whole, chatty) for row, whole, chatty in searches}

    def look(self, searches: Iterable[Search], spans_of: Callable[[Search], list[Span]]) -> None:
        wanted = [(search, span) for search in searches for span in spans_of(search) if span not in search.tried]
        if not wanted:
            return
        texts = [search.message.passage(span) for search, span in wanted]
        chattiness = np.array([search.chattiness for search, _ in wanted], dtype=np.float32)
        passages = self._judge([span for _, span in wanted], texts, self._embed_once(texts), chattiness)
        for (search, span), passage in zip(wanted, passages, strict=True):
            search.tried[span] = passage

    def _embed_once(self, texts: list[str]) -> Floats:
        """Messages share many of their sentences."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        return self.embed(list(places))[[places[text] for text in texts]]

    def _judge(self, spans: list[Span], texts: list[str], embeddings: Floats, chattiness: Floats) -> list[Passage]:
        """`chattiness` is the chance that the message around each passage is small talk."""
        fits, _ = self.classifier.fits(texts, embeddings)
        costs = SMALL_TALK_COST * np.logaddexp(0, PLAIN_REQUEST - self.request_score(texts, embeddings))
        handicaps = chattiness * costs
        confidences = self.classifier.confidences(fits - handicaps[:, None])
        return [
            Passage(
                span=span,
                text=texts[row],
                embedding=embeddings[row].copy(),  # A view would keep all the others alive.
                cluster=int(confidences[row].argmax()),
                fit=float(fits[row].max()),
                small_talk_cost=float(costs[row]),
                handicap=float(handicaps[row]),
                is_request=bool(confidences[row].max() >= self.classifier.threshold),
            )
            for row, span in enumerate(spans)
        ]
