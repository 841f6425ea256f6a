import asyncio
import threading

import numpy as np
import pytest

from app.errors import OverloadedError
from app.serving.batching import BATCH_TEXTS, Batcher


class Lengths:
    """An encoder that embeds a text as its length, and waits to be let through."""

    def __init__(self):
        self.batches, self.gate = [], threading.Event()

    def embed(self, texts):
        self.gate.wait()
        self.batches.append(len(texts))
        if "fail" in texts:
            raise RuntimeError
        return np.array([[len(text)] for text in texts])


class Times:
    def __init__(self, factor):
        self.factor = factor

    def confidences(self, texts, embeddings):
        return self.factor * embeddings


def together(batcher, *requests):
    async def whole(model, texts):
        return np.concatenate([piece async for piece in batcher.confidences(model, texts)])

    async def run():
        answers = asyncio.gather(*(whole(*request) for request in requests), return_exceptions=True)
        await asyncio.sleep(0)
        batcher.encoder.gate.set()
        return await answers

    return asyncio.run(run())


def test_concurrent_requests_share_a_batch_and_keep_their_own_answers():
    batcher, once, twice = Batcher(Lengths(), 100), Times(1), Times(2)
    answers = together(batcher, (once, ["a", "bb"]), (twice, ["ccc"]), (once, ["dddd"]))

    assert [answer.ravel().tolist() for answer in answers] == [[1, 2], [6], [4]]
    assert batcher.encoder.batches == [4]


def test_a_short_request_passes_a_long_one():
    batcher = Batcher(Lengths(), 1000)
    together(batcher, (Times(1), ["a"] * (2 * BATCH_TEXTS)), (Times(1), ["b"]))

    assert batcher.encoder.batches == [BATCH_TEXTS, 1, BATCH_TEXTS]


def test_a_full_queue_refuses_only_the_newcomer():
    answers = together(Batcher(Lengths(), 2), *[(Times(1), ["a"])] * 3)

    assert [type(answer) for answer in answers] == [np.ndarray, np.ndarray, OverloadedError]


def test_long_requests_count_in_full_but_shut_no_short_one_out():
    batcher, long = Batcher(Lengths(), 3 * BATCH_TEXTS), (Times(1), ["a"] * (4 * BATCH_TEXTS))

    for _ in range(2):
        answers = together(batcher, long, long, (Times(1), ["b"]))
        assert [type(answer) for answer in answers] == [np.ndarray, OverloadedError, np.ndarray]


@pytest.mark.parametrize("first", ["fail", "fine"])
def test_the_batcher_outlives_a_failed_batch(first):
    batcher = Batcher(Lengths(), 100)
    [answer] = together(batcher, (Times(1), [first]))

    assert isinstance(answer, RuntimeError) == (first == "fail")
    assert together(batcher, (Times(1), ["abc"]))[0].tolist() == [[3]]
