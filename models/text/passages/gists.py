"""Trims the small talk from a corpus's long texts, before there is a model that could find their requests."""

from collections import ChainMap, Counter
from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, evenly
from models.progress import Progress
from models.text.passages.cutting import Message, Span
from models.text.passages.small_talk import Embed, SmallTalk
from models.text.requests.examples import REQUEST, Examples

MIN_WORDS = 20
"""A shorter text is kept whole."""
SAMPLE = 300
"""So many long texts teach the score what the corpus's requests look like."""
MIN_LONG_SHARE = 0.25
"""With fewer long texts than this, the short ones have shown it already."""
SHORT_SAMPLE = 1000
ENOUGH_SHORT = 200
"""So many short texts need no examples beside them."""
WIDESPREAD = 0.25
"""With less small talk than this, only texts that look like it as a whole are worth a second encoding."""
REPEAT_COST = 0.7
"""The log odds that a sentence loses for each e-fold of texts that share it: boilerplate repeats word for word."""
BLOCK = 64


def gists(texts: Sequence[str], embeddings: Floats, embed: Embed, progress: Progress) -> dict[int, str]:
    """By row, the part of a text to learn from in its place. A text that is best left whole has no entry."""
    is_long = np.array([_is_long(Message.of(text)) for text in texts])
    if not is_long.any():
        return {}
    judge = _Judge(embed, {texts[row]: embeddings[row] for row in evenly(np.flatnonzero(~is_long), SHORT_SAMPLE)})
    is_widespread = False
    if is_long.mean() > MIN_LONG_SHARE:
        sample = {row: Message.of(texts[row]) for row in evenly(np.flatnonzero(is_long), SAMPLE).tolist()}
        judge.learn_from(list(sample.values()))
        spared = sum(len(texts[row]) - len(gist) for row, gist in _trim(sample, judge).items())
        is_widespread = spared > WIDESPREAD * sum(len(texts[row]) for row in sample)
    rows = np.flatnonzero(is_long if is_widespread else is_long & (judge.score(texts, embeddings) < 0)).tolist()
    found: dict[int, str] = {}
    for start in range(0, len(rows), BLOCK):
        progress.report("finding requests", start / len(rows))
        found |= _trim({row: Message.of(texts[row]) for row in rows[start : start + BLOCK]}, judge)
    return found


def _is_long(message: Message) -> bool:
    return len(message.words) >= MIN_WORDS and len(message.sentences()) > 1


def _sentences(message: Message) -> list[str]:
    return [message.passage(span) for span in message.sentences()]


class _Judge:
    """Tells requests from small talk. At first it knows only the examples of both, and the corpus's short texts."""

    def __init__(self, embed: Embed, short_texts: dict[str, Floats]) -> None:
        self._embed, self._talk = embed, SmallTalk(embed)
        self._counts = Counter[str]()
        self._embedded: dict[str, Floats] = {}
        self._requests = short_texts
        if len(short_texts) < ENOUGH_SHORT:
            examples = Examples.embedded_by(embed)
            seeds = np.flatnonzero(examples.kinds == REQUEST).tolist()
            self._requests = {examples.texts[row]: examples.embeddings[row] for row in seeds} | short_texts
        self._fit()

    def learn_from(self, messages: list[Message]) -> None:
        """Take the likeliest sentence of each for a request."""
        sentences = [list(dict.fromkeys(_sentences(message))) for message in messages]
        self._counts = Counter(sentence for own in sentences for sentence in own)
        self._embedded = dict(zip(self._counts, self._embed(list(self._counts)), strict=True))
        likeliest = [own[self.sentence_scores(own).argmax()] for own in sentences]
        self._requests |= {sentence: self._embedded[sentence] for sentence in likeliest}
        self._fit()

    def sentence_scores(self, sentences: list[str]) -> Floats:
        fresh = sorted({sentence for sentence in sentences if sentence not in self._embedded})
        vectors = ChainMap(self._embedded, dict(zip(fresh, self._embed(fresh), strict=True)))
        scores = self.score(sentences, np.stack([vectors[sentence] for sentence in sentences]))
        repeats = np.log([max(self._counts[sentence], 1) for sentence in sentences])
        return np.subtract(scores, REPEAT_COST * repeats, dtype=np.float32)

    def _fit(self) -> None:
        self.score = self._talk.score_against(list(self._requests), np.stack(list(self._requests.values())))


def _trim(messages: dict[int, Message], judge: _Judge) -> dict[int, str]:
    sentences = [_sentences(message) for message in messages.values()]
    scores = judge.sentence_scores([sentence for own in sentences for sentence in own])
    ends = np.cumsum([len(own) for own in sentences])
    trimmed = {}
    for (row, message), own in zip(messages.items(), np.split(scores, ends[:-1]), strict=True):
        first, last = best_run(own)
        spans = message.sentences()
        if (span := Span(spans[first].start, spans[last].end)) != message.whole:
            trimmed[row] = message.passage(span)
    return trimmed


def best_run(scores: Floats) -> tuple[int, int]:
    """The first and the last of the neighbouring scores with the greatest sum."""
    before = np.concatenate([[0], np.cumsum(scores)[:-1]])
    last = int((before + scores - np.minimum.accumulate(before)).argmax())
    return int(before[: last + 1].argmin()), last
