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
MIN_TRIMMED_SHARE = 0.25
"""Of a sample's characters. A corpus with less small talk than this is not worth a second encoding."""
REPEAT_COST = 0.7
"""The log odds that a sentence loses for each e-fold of texts that share it: boilerplate repeats word for word."""
BLOCK = 64


def gists(texts: Sequence[str], embeddings: Floats, embed: Embed, progress: Progress) -> dict[int, str]:
    """By row, the part of a text to learn from in its place. A text that is best left whole has no entry."""
    rows = evenly(np.arange(len(texts)), SAMPLE)
    sample = _long_messages(texts, rows.tolist())
    characters = sum(len(texts[row]) for row in rows)
    if sum(len(message.text) for message in sample.values()) <= MIN_TRIMMED_SHARE * characters:
        return {}
    short_texts = {texts[row]: embeddings[row] for row in rows if row not in sample}
    score = _SentenceScore(list(sample.values()), short_texts, embed)
    if sum(len(texts[row]) - len(gist) for row, gist in _trim(sample, score).items()) < MIN_TRIMMED_SHARE * characters:
        return {}
    found: dict[int, str] = {}
    for start in range(0, len(texts), BLOCK):
        progress.report("finding requests", start / len(texts))
        found |= _trim(_long_messages(texts, range(start, min(start + BLOCK, len(texts)))), score)
    return found


def _long_messages(texts: Sequence[str], rows: Sequence[int]) -> dict[int, Message]:
    messages = {row: Message.of(texts[row]) for row in rows}
    return {row: each for row, each in messages.items() if len(each.words) >= MIN_WORDS and len(each.sentences()) > 1}


def _sentences(message: Message) -> list[str]:
    return [message.passage(span) for span in message.sentences()]


class _SentenceScore:
    """Learned twice: from the examples and the short texts, then also from each long text's likeliest sentence."""

    def __init__(self, sample: list[Message], short_texts: dict[str, Floats], embed: Embed) -> None:
        self._embed = embed
        self._counts = Counter(sentence for message in sample for sentence in dict.fromkeys(_sentences(message)))
        self._known = dict(zip(self._counts, embed(list(self._counts)), strict=True))
        examples, talk = Examples.embedded_by(embed), SmallTalk(embed)
        requests = {examples.texts[row]: examples.embeddings[row] for row in np.flatnonzero(examples.kinds == REQUEST)}
        requests |= short_texts
        self._score = talk.score_against(list(requests), np.stack(list(requests.values())))
        likeliest = (own[self(own).argmax()] for own in map(_sentences, sample))
        requests |= {sentence: self._known[sentence] for sentence in likeliest}
        self._score = talk.score_against(list(requests), np.stack(list(requests.values())))

    def __call__(self, sentences: list[str]) -> Floats:
        fresh = sorted(set(sentences) - self._known.keys())
        vectors = ChainMap(self._known, dict(zip(fresh, self._embed(fresh), strict=True)) if fresh else {})
        repeats = np.log([max(self._counts[sentence], 1) for sentence in sentences])
        scores = self._score(sentences, np.stack([vectors[sentence] for sentence in sentences]))
        return (scores - REPEAT_COST * repeats).astype(np.float32)


def _trim(messages: dict[int, Message], score: _SentenceScore) -> dict[int, str]:
    if not messages:
        return {}
    sentences = [_sentences(message) for message in messages.values()]
    scores = score([sentence for own in sentences for sentence in own])
    trimmed = {}
    ends = np.cumsum([len(own) for own in sentences])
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
