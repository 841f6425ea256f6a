"""Lets concurrent requests share an encoder's batches, and lets short requests pass long ones."""

import asyncio
import heapq
import threading
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count, groupby, pairwise
from typing import TypeVar

from app.errors import OverloadedError
from models.encoding.runtime import Encoder
from models.inference.live_conversations import Said, answer_conversations
from models.inference.model import Answers, IntentModel
from models.progress import SILENT, Progress
from models.text.cleaning import clean
from models.text.passages.cutting import MAX_CHARACTERS
from models.text.passages.small_talk import Embed

BULK_TEXTS = 256
# Costs are in characters, since tokens are not known before the work is done.
TEXT_COST = 16
"""What a text costs even if it is empty."""
SENTENCE = 128
SEARCH_COST = 3
"""What a character costs on top once it is past the first sentence's, since it is read again in several passages."""
SHORT_REQUEST_COST = 1024
SHORT_BATCH_COST = 4096
LONG_BATCH_COST = 24_576
"""A few hundred lines: enough to sort into batches of like lengths."""

T = TypeVar("T")
Work = Callable[[Embed], Answers]


@dataclass(frozen=True, order=True)
class _Piece:
    due: int
    """The work that its lane would have done by this piece's end, had it started at once."""
    arrival: int
    model: IntentModel = field(compare=False)
    texts: Sequence[str] = field(compare=False)
    work: Work | None = field(compare=False)
    """Answers in place of the model's reading of each text, and shares no batch."""
    answer: asyncio.Future[Answers] = field(compare=False)


class Batcher:
    """No request waits for company: a batch is whatever arrived while the last one ran.

    Short and long requests have a lane each. Between any two calls of the encoder, the long lane gives way to the
    short lane's running batch.
    """

    def __init__(self, encoder: Encoder, max_waiting_texts: int) -> None:
        self.encoder, self._max_waiting_texts = encoder, max_waiting_texts
        self._waiting_texts = Counter[tuple[_Lane, bool]]()
        short_batch_running = threading.Lock()

        def compute_short(batch: list[_Piece]) -> list[Answers]:
            with short_batch_running:
                return _compute(encoder, batch, SILENT)

        def give_way(stage: str, done: float) -> None:
            with short_batch_running:
                pass

        def compute_long(batch: list[_Piece]) -> list[Answers]:
            return _compute(encoder, batch, Progress(give_way))

        self._short = _Lane(compute_short, SHORT_BATCH_COST)
        self._long = _Lane(compute_long, LONG_BATCH_COST)

    def answers(self, model: IntentModel, texts: Sequence[str]) -> AsyncGenerator[Answers]:
        """For each piece of a request."""
        return self._queue(model, texts, ((part, None) for part in _parts(texts, _text_cost)))

    def reasons(
        self, model: IntentModel, conversations: Sequence[Sequence[Said]], threshold: float
    ) -> AsyncGenerator[Answers]:
        """For each piece of a request, which holds whole conversations."""
        parts = _parts(conversations, lambda turns: _cost(_texts_in([turns])))
        pieces = ((_texts_in(part), partial(answer_conversations, model, part, threshold=threshold)) for part in parts)
        return self._queue(model, _texts_in(conversations), pieces)

    async def _queue(
        self, model: IntentModel, texts: Sequence[str], pieces: Iterator[tuple[Sequence[str], Work | None]]
    ) -> AsyncGenerator[Answers]:
        """One piece at a time, so that requests take turns."""
        lane = self._short if _cost(texts) <= SHORT_REQUEST_COST else self._long
        # Short, long and bulk requests each have the limit to themselves, so that none can shut lighter ones out.
        kind = (lane, len(texts) > BULK_TEXTS)
        if self._waiting_texts[kind] >= self._max_waiting_texts:
            raise OverloadedError("Too many texts are waiting to be classified. Try again shortly.")
        self._waiting_texts[kind] += len(texts)
        try:
            for part, work in pieces:
                yield await lane.submit(model, part, work)
        finally:
            self._waiting_texts[kind] -= len(texts)


class _Lane:
    """A thread and its queue. Cheap pieces go first, but a dear one waits only for as much work as it costs itself."""

    def __init__(self, compute: Callable[[list[_Piece]], list[Answers]], batch_cost: int) -> None:
        self._compute, self._batch_cost = compute, batch_cost
        self._waiting: list[_Piece] = []
        self._arrivals = count()
        self._work_done = 0
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "inference")

    def submit(self, model: IntentModel, texts: Sequence[str], work: Work | None) -> asyncio.Future[Answers]:
        answer = asyncio.get_running_loop().create_future()
        due = self._work_done + _cost(texts)
        heapq.heappush(self._waiting, _Piece(due, next(self._arrivals), model, texts, work, answer))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        while batch := self._take_batch():
            try:
                answers = await asyncio.get_running_loop().run_in_executor(self._thread, self._compute, batch)
            except Exception as error:
                for piece in batch:
                    if not piece.answer.done():
                        piece.answer.set_exception(error)
            else:
                for piece, answer in zip(batch, answers, strict=True):
                    if not piece.answer.done():  # Its client may have gone.
                        piece.answer.set_result(answer)
        self._draining = None

    def _take_batch(self) -> list[_Piece]:
        batch: list[_Piece] = []
        cost = 0
        while self._waiting and (not batch or cost + _cost(self._waiting[0].texts) <= self._batch_cost):
            batch.append(heapq.heappop(self._waiting))
            cost += _cost(batch[-1].texts)
        self._work_done += cost
        return sorted(batch, key=lambda piece: (piece.work is not None, id(piece.model)))


def _cost(texts: Sequence[str]) -> int:
    return sum(map(_text_cost, texts))


def _text_cost(text: str) -> int:
    searched = min(len(text), MAX_CHARACTERS) - SENTENCE
    return TEXT_COST + len(text) + SEARCH_COST * max(searched, 0)


def _texts_in(conversations: Sequence[Sequence[Said]]) -> list[str]:
    return [turn.text for turns in conversations for turn in turns]


def _parts(items: Sequence[T], cost_of: Callable[[T], int]) -> Iterator[Sequence[T]]:
    """Runs of items within a long batch's cost. One that costs more stands alone."""
    start = cost = 0
    for end, own_cost in enumerate(map(cost_of, items)):
        if cost and cost + own_cost > LONG_BATCH_COST:
            yield items[start:end]
            start, cost = end, 0
        cost += own_cost
    yield items[start:]


def _compute(encoder: Encoder, batch: list[_Piece], progress: Progress) -> list[Answers]:
    """The pieces that bring their own work come last."""
    embed = partial(encoder.embed, progress=progress)
    shared = [piece for piece in batch if not piece.work]
    return (_answer_together(shared, embed) if shared else []) + [piece.work(embed) for piece in batch if piece.work]


def _answer_together(batch: list[_Piece], embed: Embed) -> list[Answers]:
    texts = [clean(text) for piece in batch for text in piece.texts]
    embeddings = embed(texts)
    answers, start = [], 0
    for _, group in groupby(batch, key=lambda piece: id(piece.model)):
        pieces = list(group)
        bounds = [0, *accumulate(len(piece.texts) for piece in pieces)]
        rows = slice(start, start + bounds[-1])
        found = pieces[0].model.answer(texts[rows], embeddings[rows], embed)
        answers += [found.part(*own) for own in pairwise(bounds)]
        start = rows.stop
    return answers
