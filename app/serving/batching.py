"""Lets concurrent requests share an encoder's batches."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from app.errors import OverloadedError
from models.arrays import Floats
from models.encoding.runtime import Encoder
from models.inference.model import Model
from models.text.cleaning import clean

BATCH_TEXTS = 256


@dataclass(frozen=True)
class _Piece:
    model: Model
    texts: Sequence[str]
    answer: asyncio.Future[Floats]


class Batcher:
    """No request waits for company: a batch is whatever arrived while the last one ran."""

    def __init__(self, encoder: Encoder, max_waiting_texts: int) -> None:
        self.encoder, self._max_waiting_texts = encoder, max_waiting_texts
        self._waiting: deque[_Piece] = deque()
        self._waiting_texts = self._bulk_texts = 0
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "inference")

    async def confidences(self, model: Model, texts: Sequence[str]) -> AsyncIterator[Floats]:
        """(texts, intents) for each piece of a request. It goes a piece at a time, so that short ones can pass it."""
        # Long requests have a limit of their own, so that they cannot shut short ones out.
        bulk = len(texts) if len(texts) > BATCH_TEXTS else 0
        if max(self._waiting_texts, self._bulk_texts if bulk else 0) >= self._max_waiting_texts:
            raise OverloadedError("Too many texts are waiting to be classified. Try again shortly.")
        self._bulk_texts += bulk
        try:
            for start in range(0, len(texts), BATCH_TEXTS):
                piece = _Piece(model, texts[start : start + BATCH_TEXTS], asyncio.get_running_loop().create_future())
                self._waiting.append(piece)
                self._waiting_texts += len(piece.texts)
                self._draining = self._draining or asyncio.create_task(self._drain())
                yield await piece.answer
        finally:
            self._bulk_texts -= bulk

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
        batch, size = [], 0
        while self._waiting and size + len(self._waiting[0].texts) <= BATCH_TEXTS:
            batch.append(self._waiting.popleft())
            size += len(batch[-1].texts)
        self._waiting_texts -= size
        return sorted(batch, key=lambda piece: id(piece.model))

    def _compute(self, batch: list[_Piece]) -> list[Floats]:
        texts = [clean(text) for piece in batch for text in piece.texts]
        embeddings = self.encoder.embed(texts)
        answers, start = [], 0
        for _, group in groupby(batch, key=lambda piece: id(piece.model)):
            pieces = list(group)
            ends = np.cumsum([len(piece.texts) for piece in pieces])
            rows = slice(start, start + ends[-1])
            answers += np.split(pieces[0].model.confidences(texts[rows], embeddings[rows]), ends[:-1])
            start = rows.stop
        return answers
