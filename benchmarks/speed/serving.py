"""Live classification over HTTP, beside FastAPI with sentence-transformers on the same encoder.

python -m benchmarks.speed.serving --data DIR --data-dir DIR --encoder fast --peers torch onnx openvino
"""

import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import islice, product
from pathlib import Path

from benchmarks import datasets
from benchmarks.service import Service, listening, parser, serving, show
from benchmarks.speed.traffic import Measured, distinct_texts, send
from models.encoding.source import BUILT_IN
from models.evaluation import hide_labels

OURS, MODEL_ROWS, TURNS, WARM_UP = "intentscope", 3000, 4, 2
JOB_ROWS, MIN_SAMPLE = 6000, 100
LOADS: dict[str, dict[str, int]] = {"alone": {}, "crowd": {"clients": 32}, "batches": {"batch": 256}}


def measure(servers: Mapping[str, tuple[int, str]], data: Path, seconds: float) -> dict[str, dict[str, float]]:
    """From each server's port and path. They take turns, so that a slow spell of the machine hits all."""
    texts = {server: distinct_texts(data) for server in servers}
    for server, (port, path) in servers.items():
        send(port, path, texts[server], seconds=WARM_UP)  # Runtimes compile kernels for each length that they meet.
    totals = defaultdict[tuple[str, str], Measured](Measured)
    for load, _, server in product(LOADS, range(TURNS), servers):
        port, path = servers[server]
        totals[server, load] += send(port, path, texts[server], seconds=seconds / TURNS, **LOADS[load])
    return {server: figures(*(totals[server, load] for load in LOADS)) for server in servers}


def figures(alone: Measured, crowd: Measured, batches: Measured) -> dict[str, float]:
    return {
        "one text, median ms": alone.milliseconds(50),
        "one text, p99 ms": alone.milliseconds(99),
        "32 clients, p99 ms": crowd.milliseconds(99),
        "32 clients, texts/s": crowd.texts_per_second,
        "batches of 256, texts/s": batches.texts_per_second,
    }


def during_a_job(service: Service, path: str, data: Path, encoder: str) -> dict[str, float]:
    """One client's p99 in each stage of a job, since each has thread pools of its own."""
    texts, stages = distinct_texts(data), defaultdict[str, Measured](Measured)
    corpus = service.upload(islice(texts, JOB_ROWS))
    job = corpus.start_job(encoder=encoder)
    while not (info := job.info).finished_at:
        stages[info.stage] += send(service.port, path, texts, seconds=0.25)
    corpus.delete(cascade=True)
    return {stage: measured.milliseconds(99) for stage, measured in stages.items() if measured.texts >= MIN_SAMPLE}


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("--peers", nargs="*", default=["torch"], help="sentence-transformers back ends")
    options.add_argument("--peer-python", default=sys.executable, help="a Python that has those back ends")
    options.add_argument("--seconds", type=float, default=8, help="of each measurement")
    args = options.parse_args()
    train = datasets.load(args.data, "banking")
    step = len(train.texts) // MODEL_ROWS

    with serving(args.data_dir) as service, ExitStack() as peers:
        corpus = service.upload(zip(train.texts[::step], hide_labels(train.labels[::step], seed=0), strict=True))
        path = f"/v1/models/{corpus.discover(encoder=args.encoder, progress=False).id}/classify"
        servers = {OURS: (service.port, path)}
        peer = [args.peer_python, str(Path(__file__).with_name("usual_stack.py")), BUILT_IN[args.encoder].location]
        for backend in args.peers:
            # CI=true is how OpenVINO's converter is told to send no telemetry.
            port, _ = peers.enter_context(listening([*peer, "--backend", backend], CI="true"))
            servers[backend] = (port, "/classify")
        measured = measure(servers, args.data, args.seconds)
        during = during_a_job(service, path, args.data, args.encoder)
        corpus.delete(cascade=True)
    ours = measured.pop(OURS)
    show(OURS, ours)
    show("  p99 ms during a job", during)
    for backend, theirs in measured.items():
        show(backend, theirs)
        show("  times as fast", {name: (ours[name] / theirs[name]) ** (-1 if "ms" in name else 1) for name in ours})


if __name__ == "__main__":
    main()
