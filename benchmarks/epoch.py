"""Times a training epoch of the paper methods against the plain loop that their authors run.

python -m benchmarks.epoch banking --data DIR

The plain loop runs the whole encoder each step, at a fixed length, in fp32, with one view and cross-entropy alone.
Ours is CoCoID's whole step, two views and three losses, through the product's trainer. Both train the last layer.
Each runs on a random sample of batches and is scaled to the corpus; the first batches warm up and are not counted.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from benchmarks import datasets
from models.arrays import UNLABELED
from models.encoding.network import Network
from models.encoding.source import BUILT_IN
from models.methods.cocoid import Parameters
from models.methods.cocoid.published import CoCoID
from models.methods.finetuning.backbone import CachedBackbone
from models.methods.finetuning.trainer import Trainer
from models.progress import SILENT, Progress

FIXED_LENGTH = 55
PAPER = Parameters(preset="paper")


def plain_loop(transformer: Any, token_ids: Sequence[list[int]], n_clusters: int) -> float:
    """Seconds a text."""
    width = transformer.config.hidden_size
    head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(0.1), nn.Linear(width, n_clusters))
    last_layer = transformer.train().requires_grad_(False).encoder.layer[-1].requires_grad_(True)
    optimizer = torch.optim.AdamW([*last_layer.parameters(), *head.parameters()], lr=PAPER.learning_rate)
    ids = torch.tensor([(text + [0] * FIXED_LENGTH)[:FIXED_LENGTH] for text in token_ids])
    mask = torch.arange(FIXED_LENGTH) < torch.tensor([len(text) for text in token_ids])[:, None]

    def step(rows: torch.Tensor) -> None:
        logits = head(transformer(input_ids=ids[rows], attention_mask=mask[rows]).last_hidden_state.mean(dim=1))
        F.cross_entropy(logits, rows % n_clusters).backward()
        optimizer.step()
        optimizer.zero_grad()

    step(torch.arange(8))
    started = time.perf_counter()
    for rows in torch.arange(len(ids)).split(PAPER.batch_size):
        step(rows)
    return (time.perf_counter() - started) / len(ids)


def our_loop(backbone: CachedBackbone, n_clusters: int, parameters: Parameters) -> float:
    """Seconds a text, of the steps of the second epoch."""
    n_texts = len(backbone.latest)
    moments: dict[float, float] = {}  # When each share of the work was last reported.
    progress = Progress(lambda stage, done: moments.update({done: time.perf_counter()}))
    model = CoCoID(backbone, torch.full((n_texts,), UNLABELED), n_clusters, parameters)
    with tempfile.TemporaryDirectory() as workspace:
        Trainer(model, parameters, 0, Path(workspace) / "checkpoints").run(progress)
    steps = [moment for done, moment in moments.items() if 0.5 <= done < 1]
    return (steps[-1] - steps[0]) / ((len(steps) - 1) * parameters.batch_size)


def main() -> None:
    options = datasets.parser(__doc__)
    options.add_argument("dataset")
    options.add_argument("--encoder", choices=BUILT_IN, default="bert")
    options.add_argument("--plain-batches", type=int, default=2)
    options.add_argument("--batches", type=int, default=12, help="of our loop")
    args = options.parse_args()
    train, network = datasets.load(args.data, args.dataset), Network(BUILT_IN[args.encoder])
    transformer: Any = network.model.transformers_model
    n_clusters, n_texts = len(set(train.labels)), len(train.texts)
    sample = network.tokenizer.encode(random.Random(0).sample(train.texts, args.batches * PAPER.batch_size))

    started = time.perf_counter()
    backbone = CachedBackbone(transformer, sample, PAPER, SILENT)
    seconds = {"the frozen layers, once a job": (time.perf_counter() - started) / len(sample)}
    for name, backbone.stride in {"ours": PAPER.gradient_stride, "ours, with the exact gradient": 1}.items():
        seconds[name] = our_loop(backbone, n_clusters, Parameters(preset="paper", epochs=2))
    transformer.set_attn_implementation("sdpa")  # What transformers picks when left alone.
    plain = plain_loop(transformer, sample[: args.plain_batches * PAPER.batch_size], n_clusters)

    print(f"{n_texts} texts, {torch.get_num_threads()} threads\n{'plain loop':<32}{plain * n_texts:8.1f} s")
    for name, each in seconds.items():
        print(f"{name:<32}{each * n_texts:8.1f} s" + (f"{plain / each:8.1f} times as fast" * name.startswith("ours")))


if __name__ == "__main__":
    main()
