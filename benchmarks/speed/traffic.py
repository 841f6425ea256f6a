"""A load generator that is light enough to share two cores with the server."""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks import datasets

SOURCES = ("banking", "clinc", "snips", "massive")


def distinct_texts(data: Path) -> Iterator[str]:
    """Real utterances in a fixed random order, without end. Later rounds add words, so that none repeats."""
    texts = sorted({text for name in SOURCES for text in datasets.load(data, name).texts})
    words = sorted({word for text in texts for word in text.split() if word.isalpha() and word.islower()})
    rng = np.random.default_rng(0)
    rng.shuffle(texts)
    rng.shuffle(words)
    yield from texts
    for turn in count():
        yield from (f"{text} {words[(turn + index) % len(words)]}" for index, text in enumerate(texts))


@dataclass
class Measured:
    latencies: list[float] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)
    texts: int = 0
    seconds: float = 0

    def __add__(self, other: "Measured") -> "Measured":
        return Measured(*(value + getattr(other, name) for name, value in vars(self).items()))

    @property
    def texts_per_second(self) -> float:
        return self.texts / self.seconds

    def milliseconds(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.latencies, percentile))


def send(port: int, path: str, texts: Iterator[str], *, seconds: float, clients: int = 1, batch: int = 1) -> Measured:
    """Each client sends its next request as soon as it has an answer, until the time is up."""
    measured, started = Measured(), time.perf_counter()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) < started + seconds:
            body = json.dumps({"texts": list(islice(texts, batch))})
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", answer)[0]))
            measured.latencies.append(time.perf_counter() - sent)
            measured.statuses[int(answer.split()[1])] += 1
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
    measured.texts, measured.seconds = measured.statuses[200] * batch, time.perf_counter() - started
    return measured
