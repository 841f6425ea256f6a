"""A one-line classify beside each kind of heavy request, and how far each makes the API's memory grow.

python -m benchmarks.speed.fairness --data DIR --data-dir DIR --encoder fast [--only WORD ...]

The one-line requests leave on a fixed schedule, answered or not. A client that waited for each answer would meet a
freeze only once, and its p99 would hide it.
"""

import json
import socket
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from app.api.common import MAX_BATCH
from benchmarks import datasets
from benchmarks.service import Service, parser, serving, show
from benchmarks.speed.heavy import LONGEST_TEXT, Request, Targets, heavy_requests
from benchmarks.speed.memory import resident_mb
from benchmarks.speed.traffic import distinct_texts
from intentscope import Corpus

MODEL_ROWS, MODEL_TEXTS, LONG_ROWS = 50_000, 2000, 1000
MAX_UNANSWERED, WARM_UP_SECONDS = 200, 2


def exchange(port: int, request: bytes, patience: float | None = None) -> int | str:
    """The status, once the whole answer has come."""
    with socket.create_connection(("127.0.0.1", port), patience) as connection, HTTPResponse(connection) as response:
        try:
            connection.sendall(request)
            response.begin()
            while response.read(2**20):
                pass
        except TimeoutError:
            return "left"
        except ConnectionError:
            return "cut off"
    return response.status


class Bot:
    def __init__(self, service: Service, model_id: str, texts: Iterator[str], rate: float) -> None:
        self.service, self.path, self.texts, self.rate = service, f"/v1/models/{model_id}/classify", texts, rate

    def during(self, work: Future[Any]) -> tuple[list[float], float]:
        """Each request's milliseconds from when it was due, and the API's peak memory."""
        started, answers, peak = time.perf_counter(), [], 0.0
        with ThreadPoolExecutor(MAX_UNANSWERED) as pool:
            for due in count(started, 1 / self.rate):
                time.sleep(max(0, due - time.perf_counter()))
                answers.append(pool.submit(self._ask, next(self.texts), due))
                peak = max(peak, resident_mb(self.service.pid))
                if work.done():
                    break
        return [answer.result() for answer in answers], peak

    def _ask(self, text: str, due: float) -> float:
        request = Request("POST", self.path, json.dumps({"texts": [text]}).encode())
        if (status := exchange(self.service.port, request.spelled())) != 200:
            raise RuntimeError(f"A one-line classify ended with: {status}")
        return 1000 * (time.perf_counter() - due)


def repeat(port: int, request: bytes, seconds: float, patience: float | None) -> int | str:
    """Send it back to back, and give the last status."""
    until = time.perf_counter() + seconds
    while True:
        status = exchange(port, request, patience)
        if time.perf_counter() > until:
            return status


@contextmanager
def prepared(service: Service, data: Path, encoder: str) -> Iterator[Targets]:
    """The model and two corpora stay for later runs. Whatever else a run makes is deleted."""
    train = datasets.load(data, "banking")
    rows = list(zip(train.texts, train.labels, strict=True))[:: len(train.texts) // MODEL_TEXTS]
    corpus = kept(service, f"fairness {encoder}", islice(cycle(rows), MODEL_ROWS))
    long_corpus = kept(service, "fairness, long rows", [" ".join(train.texts)[:LONGEST_TEXT]] * LONG_ROWS)
    model_ids = [model.id for model in service.models() if model.corpus_id == corpus.id]
    model_id = model_ids[0] if model_ids else corpus.discover(encoder=encoder, progress=False).id
    utterance_ids = [row.id for row in corpus.utterances(MAX_BATCH)]
    before = {each.id for each in service.corpora()}
    yield Targets(model_id, corpus.id, utterance_ids, long_corpus.id, service.upload(["hello"]).id)
    for corpus_id in {each.id for each in service.corpora()} - before:
        service.corpus(corpus_id).delete()


def kept(service: Service, name: str, rows: Iterable[Any]) -> Corpus:
    stored = [corpus for corpus in service.corpora() if corpus.name == name]
    return service.corpus(stored[0]) if stored else service.upload(rows, name=name)


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("--only", nargs="*", default=[""], help="words, one of which a request's name must hold")
    options.add_argument("--rate", type=float, default=50, help="one-line requests a second")
    options.add_argument("--seconds", type=float, default=3, help="for which each heavy request is repeated")
    options.add_argument("--patience", type=float, default=6, help="after which a heavy classify's client leaves")
    args = options.parse_args()
    texts = distinct_texts(args.data)

    with serving(args.data_dir) as service, prepared(service, args.data, args.encoder):
        pass  # The process that is measured must not have grown by preparing.
    with serving(args.data_dir) as service, ExitStack() as stack, ThreadPoolExecutor(1) as other_client:
        targets = stack.enter_context(prepared(service, args.data, args.encoder))
        bot = Bot(service, targets.model_id, texts, args.rate)
        service.model(targets.model_id).classify(list(islice(texts, 256)))
        bot.during(other_client.submit(time.sleep, WARM_UP_SECONDS))
        idle, idle_mb = bot.during(other_client.submit(time.sleep, 2 * args.seconds))
        idle_p99 = np.percentile(idle, 99)
        show("idle", {"median ms": np.median(idle), "p99 ms": idle_p99, "MB": round(idle_mb)})
        for name, build in heavy_requests(targets, texts).items():
            if any(word in name for word in args.only):
                patience = args.patience if name.startswith("classify") else None
                heavy = other_client.submit(repeat, service.port, build().spelled(), args.seconds, patience)
                waits, peak_mb = bot.during(heavy)
                p99 = np.percentile(waits, 99)
                figures = {"p99 ms": p99, "times idle": p99 / idle_p99, "worst ms": max(waits)}
                facts = {"MB over idle": round(peak_mb - idle_mb), "s": len(waits) / args.rate}
                show(name, {"status": heavy.result(), "median ms": np.median(waits), **figures, **facts})


if __name__ == "__main__":
    main()
