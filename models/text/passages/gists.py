"""Trims the small talk from a corpus's long texts, before there is a model that could find their requests."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from models.arrays import Floats, evenly
from models.progress import Progress
from models.text.passages.cutting import Message, Span
from models.text.passages.small_talk import Embed, against_small_talk, embed_once, small_talk
from models.text.requests.examples import REQUEST, Examples

MIN_WORDS = 20
"""A shorter text is kept whole."""
SAMPLE = 300
MIN_TRIMMED_SHARE = 0.25
"""Of a sample's characters. A corpus with less small talk than this is not worth a second encoding."""
REPEAT_COST = 1.0
"""The log odds that a sentence loses for each e-fold of texts that share it: boilerplate repeats word for word."""
BLOCK = 64

SentenceScore = Callable[[list[str]], Floats]


def gists(texts: Sequence[str], embeddings: Floats, embed: Embed, progress: Progress) -> dict[int, str]:
    """By row, the part of a text to learn from in its place. A text that is best left whole has no entry."""
    rows = evenly(np.arange(len(texts)), SAMPLE)
    sample = _long_messages(texts, rows.tolist())
    characters = sum(len(texts[row]) for row in rows)
    if sum(len(message.text) for message in sample.values()) <= MIN_TRIMMED_SHARE * characters:
        return {}
    score = _sentence_score(list(sample.values()), embeddings[np.setdiff1d(rows, list(sample))], embed)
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


def _sentence_score(sample: list[Message], short_texts: Floats, embed: Embed) -> SentenceScore:
    """Learned twice: from the examples and the short texts, then also from each long text's likeliest sentence."""
    examples, talk = Examples.embedded_by(embed), embed(small_talk())
    requests = np.vstack([examples.embeddings[examples.kinds == REQUEST], short_texts])
    counts = Counter(sentence for message in sample for sentence in set(_sentences(message)))
    known = dict(zip(counts, embed(list(counts)), strict=True))

    def fitted(requests: Floats) -> SentenceScore:
        request_score = against_small_talk(requests, talk)

        def score(sentences: list[str]) -> Floats:
            fresh = [sentence for sentence in sentences if sentence not in known]
            vectors = known | dict(zip(fresh, embed_once(embed, fresh), strict=True)) if fresh else known
            repeats = np.log([max(counts[sentence], 1) for sentence in sentences], dtype=np.float32)
            return request_score(np.stack([vectors[sentence] for sentence in sentences])) - REPEAT_COST * repeats

        return score

    first = fitted(requests)
    likeliest = sorted({own[first(own).argmax()] for own in map(_sentences, sample)})
    return fitted(np.vstack([requests, *(known[sentence] for sentence in likeliest)]))


def _trim(messages: dict[int, Message], score: SentenceScore) -> dict[int, str]:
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
