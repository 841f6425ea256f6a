"""Trains each method on a GPU and on the processor, and compares their time and their ACC on the unlabeled rows.

python -m benchmarks.speed.devices banking --data DIR --encoder fast

It calls the methods directly, so the machine needs neither the service nor its database.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from benchmarks import datasets
from models import methods
from models.arrays import UNLABELED
from models.encoding.network import Network
from models.encoding.runtime import Encoder
from models.encoding.source import BUILT_IN, EncoderSource
from models.evaluation import hide_labels, score
from models.methods.interface import Task


def task_of(train: datasets.Split, source: EncoderSource) -> Task:
    """By the papers' protocol, with K given."""
    labels = hide_labels(train.labels, seed=0)
    names = sorted(set(filter(None, labels)))
    return Task(
        texts=train.texts,
        embeddings=Network(source).model.encode(train.texts, normalize_embeddings=True),
        labels=np.array([names.index(label) if label else UNLABELED for label in labels]),
        label_names=names,
        encoder=cast(Encoder, None),  # No method runs the exported one.
        source=source,
        workspace=Path(),
        n_intents=len(set(train.labels)),
    )


def measure(task: Task, gold: list[str], method: str, device: str) -> str:
    with tempfile.TemporaryDirectory() as workspace:
        started = time.perf_counter()
        learned = methods.fit(
            method, replace(task, device=device, workspace=Path(workspace)), methods.METHODS[method]()
        )
        seconds = time.perf_counter() - started
    rows = np.flatnonzero(task.labels == UNLABELED)
    quality = score([gold[row] for row in rows], learned.clusters[rows].tolist(), task.label_names)
    return f"{method:<12}{device:<8}{seconds:7.1f} s    ACC {100 * quality.acc:.1f}"


def main() -> None:
    options = datasets.parser(__doc__)
    options.add_argument("dataset")
    options.add_argument("--encoder", default="fast", help="a built-in one, or a folder")
    options.add_argument("--devices", nargs="+", default=["cuda", "cpu"])
    args = options.parse_args()
    train = datasets.load(args.data, args.dataset)
    task = task_of(train, BUILT_IN.get(args.encoder) or EncoderSource.parse(args.encoder))
    for device in args.devices:
        for method in methods.METHODS:
            print(measure(task, train.labels, method, device), flush=True)


if __name__ == "__main__":
    main()
