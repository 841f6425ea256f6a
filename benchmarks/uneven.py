"""Scores discovery, in percent, on a dataset's training rows thinned until its intents are very uneven.

python -m benchmarks.uneven snips banking --data DIR --data-dir DIR --known 0
"""

import argparse
from collections import Counter
from dataclasses import asdict
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, serving
from models.evaluation import KNOWN_SHARE, hide_labels, score

MAX_INTENTS, MAX_ROWS, MIN_ROWS = 12, 900, 12


def thinned(train: datasets.Split, seed: int) -> datasets.Split:
    """The intents in a random order, the nth with 1 / n as many rows as the first (Zipf's law)."""
    rng, labels = np.random.default_rng(seed), np.array(train.labels)
    pools = [np.flatnonzero(labels == intent) for intent in rng.permutation(np.unique(labels))[:MAX_INTENTS]]
    largest = min(len(pools[0]), MAX_ROWS)
    rows = np.concatenate([rng.permutation(pool)[: max(largest // n, MIN_ROWS)] for n, pool in enumerate(pools, 1)])
    return train.at(rows)


def measure(args: argparse.Namespace, service: Service, dataset: str, seed: int) -> reporting.Figures:
    log = thinned(datasets.load(args.data, dataset), seed)
    labels = hide_labels(log.labels, seed, args.known)
    with Uploaded(service, log.texts, args.encoder).fitted(labels, seed) as model:
        found, n_intents = [row.nearest_intent_id for row in model.assignments], model.info.n_intents
    largest = Counter(intent for intent, label in zip(found, log.labels, strict=True) if label == log.labels[0])
    shares = asdict(score(log.labels, found, labels)) | {"largest_whole": max(largest.values()) / largest.total()}
    return reporting.percents(shares) | {"intents": n_intents}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--known", type=float, default=KNOWN_SHARE, help="the share of known intents")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            setting = {"uneven": dataset, "encoder": args.encoder, "known": args.known}
            reporting.report(setting, args.seeds, partial(measure, args, service, dataset), args.results)


if __name__ == "__main__":
    main()
