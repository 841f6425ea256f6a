"""Live classification over HTTP, beside FastAPI with sentence-transformers on the same encoder.

python -m benchmarks.speed.serving --data DIR --data-dir DIR --encoder fast --peers torch onnx openvino
"""

import sys
from itertools import islice
from pathlib import Path

from benchmarks import datasets
from benchmarks.service import Service, listening, parser, serving, show
from benchmarks.speed.traffic import distinct_texts, send
from models.encoding.source import BUILT_IN
from models.evaluation import hide_labels

MODEL_ROWS = 3000
LIGHT_STAGES = ("queued", "starting", "reading", "preparing the encoder")


def measure(port: int, path: str, data: Path, seconds: float) -> dict[str, float]:
    texts = distinct_texts(data)
    send(port, path, texts, seconds=seconds / 2)  # Runtimes compile kernels for each length that they meet.
    alone = send(port, path, texts, seconds=seconds)
    crowd = send(port, path, texts, seconds=seconds, clients=32)
    batches = send(port, path, texts, seconds=seconds, batch=256)
    return {
        "one text, median ms": alone.milliseconds(50),
        "one text, p99 ms": alone.milliseconds(99),
        "32 clients, p99 ms": crowd.milliseconds(99),
        "32 clients, texts/s": crowd.texts_per_second,
        "batches of 256, texts/s": batches.texts_per_second,
    }


def p99_during_a_job(service: Service, path: str, data: Path, encoder: str, seconds: float) -> float:
    texts = distinct_texts(data)
    corpus_id = service.corpus_of(islice(texts, 40_000), [None] * 40_000)
    job = service.call("POST", "/jobs", json={"corpus_id": corpus_id, "encoder": encoder}).json()
    while service.call("GET", f"/jobs/{job['id']}").json()["stage"] in LIGHT_STAGES:
        send(service.port, path, texts, seconds=0.2)
    p99 = send(service.port, path, texts, seconds=seconds).milliseconds(99)
    service.delete_corpus(corpus_id)
    return p99


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("--peers", nargs="*", default=["torch"], help="sentence-transformers back ends")
    options.add_argument("--peer-python", default=sys.executable, help="a Python that has those back ends")
    options.add_argument("--seconds", type=float, default=5, help="of each measurement")
    args = options.parse_args()
    train = datasets.load(args.data, "banking")
    step = len(train.texts) // MODEL_ROWS

    with serving(args.data_dir) as service:
        corpus_id = service.corpus_of(train.texts[::step], hide_labels(train.labels[::step], seed=0))
        path = f"/v1/models/{service.run_job({'corpus_id': corpus_id, 'encoder': args.encoder})['id']}/classify"
        ours = measure(service.port, path, args.data, args.seconds)
        show(
            "intentscope",
            ours | {"p99 ms during a job": p99_during_a_job(service, path, args.data, args.encoder, args.seconds)},
        )
        service.delete_corpus(corpus_id)
    for backend in args.peers:
        peer = [args.peer_python, str(Path(__file__).with_name("usual_stack.py")), BUILT_IN[args.encoder].location]
        # CI=true is how OpenVINO's converter is told to send no telemetry.
        with listening([*peer, "--backend", backend], CI="true") as (port, _):
            theirs = measure(port, "/classify", args.data, args.seconds)
        show(backend, theirs)
        show("  times as fast", {name: (ours[name] / theirs[name]) ** (-1 if "ms" in name else 1) for name in ours})


if __name__ == "__main__":
    main()
