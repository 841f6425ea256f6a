"""A mixed load on loopback: bots classify through an alias while a team uploads, runs jobs, edits and deletes.

python -m benchmarks.speed.load --data DIR --data-dir DIR --minutes 10

It stops at the first error of the team's, and prints the bots' statuses and the API's memory each minute.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.service import Service, parser, serving, show
from benchmarks.speed.memory import resident_mb
from benchmarks.speed.traffic import distinct_texts, send
from intentscope import Corpus

ROWS = 1000


def deploy_a_model(service: Service, data: Path, encoder: str, turn: int) -> Corpus:
    """One round of the team's work, which ends with the alias switched."""
    corpus = service.upload(islice(distinct_texts(data), turn * ROWS, (turn + 1) * ROWS))
    model = corpus.discover(encoder=encoder, progress=False)
    model.split(largest := model.intents[0])
    with TemporaryDirectory() as folder:
        model.export(Path(folder) / "assignments.jsonl")
    for path in ("map", "review", f"intents/{largest.id}/utterances"):
        service.call("GET", f"/models/{model.id}/{path}")
    service.set_alias("load", model, save_unmatched_to=corpus, confirm=True)
    return corpus


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("--minutes", type=int, default=10)
    args = options.parse_args()

    with serving(args.data_dir) as service, ThreadPoolExecutor() as pool:

        def work(corpus: Corpus, until: float) -> int:
            turn = 0
            while time.monotonic() < until:
                previous, corpus = corpus, deploy_a_model(service, args.data, args.encoder, turn := turn + 1)
                previous.delete(cascade=True)
            return turn

        team = pool.submit(
            work, deploy_a_model(service, args.data, args.encoder, 0), time.monotonic() + 60 * args.minutes
        )
        path, single, batched = "/v1/models/load/classify", distinct_texts(args.data), distinct_texts(args.data)
        for minute in range(1, args.minutes + 1):
            batches = pool.submit(send, service.port, path, batched, seconds=10, batch=64)
            statuses = send(service.port, path, single, seconds=60, clients=4).statuses + batches.result().statuses
            show(f"minute {minute}", {"statuses": dict(statuses), "API MB": round(resident_mb(service.pid))})
        show("the team", {"rounds without an error": team.result()})
        service.delete_alias("load")


if __name__ == "__main__":
    main()
