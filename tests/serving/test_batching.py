import asyncio
import threading

import numpy as np
import pytest

from app.errors import OverloadedError
from app.serving.batching import BULK_TEXTS, LONG_BATCH_COST, SHORT_REQUEST_COST, Batcher
from models.inference.model import Answers

TICKET = "t" * (SHORT_REQUEST_COST // 2)
LONGEST = "l" * LONG_BATCH_COST


class Lengths:
    """An encoder that embeds a text as its length, and waits to be let through."""

    def __init__(self):
        self.batches, self.gate = [], threading.Event()

    def embed(self, texts, progress):
        assert self.gate.wait(30)
        self.batches.append(texts)
        if "fail" in texts:
            raise RuntimeError
        return np.array([[len(text)] for text in texts])


class Times:
    def __init__(self, factor):
        self.factor = factor

    def answer(self, texts, embeddings, embed):
        return Answers(self.factor * embeddings, embeddings[:0], np.empty(0, int))


async def whole(batcher, model, texts):
    return np.concatenate([piece.main async for piece in batcher.answers(model, texts)])


def together(batcher, *requests):
    async def run():
        answers = asyncio.gather(*(whole(batcher, *request) for request in requests), return_exceptions=True)
        await asyncio.sleep(0)
        batcher.encoder.gate.set()
        return await answers

    return asyncio.run(run())


def test_concurrent_requests_share_a_batch_and_keep_their_own_answers():
    batcher, once, twice = Batcher(Lengths(), 100), Times(1), Times(2)
    answers = together(batcher, (once, ["a", "bb"]), (twice, ["ccc"]), (once, ["dddd"]))

    assert [answer.ravel().tolist() for answer in answers] == [[1, 2], [6], [4]]
    assert len(batcher.encoder.batches) == 1


def test_a_long_request_stops_between_two_calls_of_the_encoder_for_a_short_one():
    events, long_started, short_started, long_went_on = [], *(threading.Event() for _ in range(3))

    class Stepping:
        def embed(self, texts, progress):
            if texts == ["short"]:
                short_started.set()
                long_went_on.wait(0.2)  # Time enough for it to go on, if it did not give way.
                events.append("short")
            else:
                long_started.set()
                assert short_started.wait(30)
                events.append("first call")
                progress.report("embedding", 0.5)
                events.append("second call")
                long_went_on.set()
            return np.zeros((len(texts), 1))

    async def run():
        batcher = Batcher(Stepping(), 100)
        long = asyncio.create_task(whole(batcher, Times(1), [TICKET] * 2))
        await asyncio.to_thread(long_started.wait)
        await asyncio.gather(long, whole(batcher, Times(1), ["short"]))

    asyncio.run(run())

    assert events.index("short") < events.index("second call")


def test_the_cheapest_request_goes_first():
    batcher, model = Batcher(Lengths(), 100), Times(1)
    together(batcher, (model, [LONGEST] * 2), (model, [TICKET]))

    assert batcher.encoder.batches == [[TICKET], [LONGEST], [LONGEST]]


def test_cheaper_requests_cannot_keep_a_dear_one_waiting_for_ever():
    batcher, model = Batcher(Lengths(), 100), Times(1)
    batcher.encoder.gate.set()

    async def run():
        async def keep_asking():
            for _ in range(20):
                await whole(batcher, model, [TICKET] * 12)

        await asyncio.gather(keep_asking(), keep_asking(), whole(batcher, model, [LONGEST]))

    asyncio.run(run())

    assert batcher.encoder.batches.index([LONGEST]) == 2


def test_long_texts_are_worked_on_a_few_at_a_time_and_come_back_in_order():
    batcher, lengths = Batcher(Lengths(), 100), [2500, 30_000, 2250, 2000, 1750, 1500]
    [answer] = together(batcher, (Times(1), ["a" * length for length in lengths]))

    assert answer.ravel().tolist() == lengths
    assert [len(batch) for batch in batcher.encoder.batches] == [1, 1, 3, 1]


def test_a_full_queue_refuses_only_the_newcomer():
    answers = together(Batcher(Lengths(), 2), *[(Times(1), ["a"])] * 3)

    assert [type(answer) for answer in answers] == [np.ndarray, np.ndarray, OverloadedError]


def test_heavy_requests_count_in_full_but_shut_no_lighter_one_out():
    batcher, model = Batcher(Lengths(), BULK_TEXTS), Times(1)
    bulk, long, short = ["a"] * (BULK_TEXTS + 1), ["a"] * BULK_TEXTS, ["a"]

    for _ in range(2):
        answers = together(batcher, *((model, texts) for texts in (bulk, bulk, long, long, short)))
        assert [isinstance(answer, OverloadedError) for answer in answers] == [False, True, False, True, False]


@pytest.mark.parametrize("first", ["fail", "fine"])
def test_the_batcher_outlives_a_failed_batch(first):
    batcher = Batcher(Lengths(), 100)
    [answer] = together(batcher, (Times(1), [first]))

    assert isinstance(answer, RuntimeError) == (first == "fail")
    assert together(batcher, (Times(1), ["abc"]))[0].tolist() == [[3]]
