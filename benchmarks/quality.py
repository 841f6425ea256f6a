"""Scores a method by the papers' protocol, in percent.

python -m benchmarks.quality banking clinc --data DIR --cache DIR --known 0.75 --k-given
"""

import argparse
import json
import time
from dataclasses import asdict
from functools import partial

from benchmarks import datasets, harness, reporting
from benchmarks.cache import CachedEncoder
from models import evaluation
from models.cleaning import clean
from models.methods import DEFAULT_METHOD, METHODS

SETTING = ("encoder", "method", "params", "known", "k_given", "granularity", "split")


def measure(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    train = datasets.load(args.data, dataset)
    has_split = datasets.has_split(args.data, dataset, args.split)
    scored = datasets.load(args.data, dataset, args.split) if has_split else train
    labels = evaluation.hide_labels(train.labels, seed, args.known)
    n_intents = len(set(train.labels)) if args.k_given else None
    encoder.embed([clean(text) for text in train.texts])  # So that the time below leaves embedding out.
    started = time.perf_counter()
    trainer = harness.Trainer(encoder, args.method, args.params)
    model = trainer.fit(train.texts, labels, seed, n_intents=n_intents, granularity=args.granularity)
    seconds = time.perf_counter() - started
    confidences = model.confidences(scored.texts)
    shares = asdict(evaluation.score(scored.labels, confidences.argmax(axis=1).tolist(), labels))
    for name, rows in {"unassigned": model.confidences(train.texts), "scored_as_none": confidences}.items():
        shares[name] = float((rows.max(axis=1) < model.discovery.classifier.threshold).mean())
    return reporting.percents(shares) | {"intents": confidences.shape[1], "seconds": seconds}


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    options.add_argument("--params", type=json.loads, default={}, help="the method's parameters, as JSON")
    options.add_argument("--known", type=float, default=evaluation.KNOWN_SHARE, help="the share of known intents")
    options.add_argument("--k-given", action="store_true", help="tell the method how many intents there are")
    options.add_argument("--granularity", choices=("coarser", "normal", "finer"), default="normal")
    options.add_argument("--split", default="test", help="the rows to score; the training rows if there are none")
    args = options.parse_args()
    encoder = CachedEncoder(args.encoder, args.cache)
    for dataset in args.datasets:
        setting = {"dataset": dataset} | {name: getattr(args, name) for name in SETTING}
        reporting.report(setting, args.seeds, partial(measure, args, encoder, dataset), args.results)


if __name__ == "__main__":
    main()
