"""Time and peak memory of whatever a service does meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from app.runtime.chores import repeating
from benchmarks.service import show


def resident_mb(pid: int, *, with_children: bool = False) -> float:
    process, total = psutil.Process(pid), 0
    for each in [process, *(process.children(recursive=True) if with_children else [])]:
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 2**20


@contextmanager
def measured(name: str, pid: int, *, with_children: bool = False) -> Iterator[None]:
    samples: list[float] = []
    with repeating((lambda: samples.append(resident_mb(pid, with_children=with_children)), 0.1)):
        started = time.perf_counter()
        yield
        seconds = time.perf_counter() - started
    show(name, {"s": seconds, "peak MB": round(max(samples, default=0))})
