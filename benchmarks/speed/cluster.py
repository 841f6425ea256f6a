"""What a second Celery worker and a second API process add, when each has a core of its own.

python -m benchmarks.speed.cluster --data DIR --data-dir DIR

It needs INTENTSCOPE_DATABASE_URL and INTENTSCOPE_BROKER_URL, and no other worker on them.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.service import COMMAND, Service, listening, parser, show
from benchmarks.speed.traffic import distinct_texts, send

JOBS, ROWS, CLIENTS, SECONDS = 4, 3000, 32, 5


@contextmanager
def api_with_a_worker(core: int, data_dir: Path) -> Iterator[Service]:
    def pinned(command: str) -> list[str]:
        return ["taskset", "--cpu-list", str(core), COMMAND, command, "--data-dir", str(data_dir)]

    with listening(pinned("serve")) as (port, pid), subprocess.Popen(pinned("worker")) as worker:
        try:
            yield Service(port, pid)
        finally:
            worker.terminate()


def texts_per_second(services: list[Service], model_id: str, data: Path) -> float:
    def crowd(service: Service, seconds: float) -> float:
        path = f"/v1/models/{model_id}/classify"
        return send(service.port, path, distinct_texts(data), seconds=seconds, clients=CLIENTS).texts_per_second

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda service: crowd(service, SECONDS / 2), services))  # Loads the model, and warms it up.
        return sum(pool.map(lambda service: crowd(service, SECONDS), services))


def main() -> None:
    args = parser(__doc__, encoder="fast").parse_args()
    os.environ.setdefault("INTENTSCOPE_LOG_LEVEL", "WARNING")
    subprocess.run([COMMAND, "download", args.encoder, "--data-dir", args.data_dir], check=True)
    services, texts = [], distinct_texts(args.data)
    with ExitStack() as stack:
        for core in sorted(os.sched_getaffinity(0))[:2]:
            services.append(service := stack.enter_context(api_with_a_worker(core, args.data_dir)))
            corpora = [service.upload(islice(texts, ROWS)) for _ in range(JOBS)]
            started = time.perf_counter()
            jobs = [corpus.start_job(encoder=args.encoder) for corpus in corpora]
            model_id, *_ = [job.wait(progress=False).id for job in jobs]
            figures = {"jobs a minute": 60 * JOBS / (time.perf_counter() - started)}
            show(f"{len(services)} of each", figures | {"texts/s": texts_per_second(services, model_id, args.data)})
            for corpus in corpora:
                corpus.delete(cascade=True)


if __name__ == "__main__":
    main()
