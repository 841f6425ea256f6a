"""Scores a method by the papers' protocol, in percent: upload, run a job, classify the test rows.

python -m benchmarks.quality banking clinc --data DIR --data-dir DIR --known 0.75 --k-times 1
"""

import argparse
import json
from dataclasses import asdict
from functools import partial

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, ranked_first, serving
from models.evaluation import KNOWN_SHARE, hide_labels, score
from models.methods import DEFAULT_METHOD, METHODS

SETTING = ("encoder", "method", "params", "known", "k_times", "granularity", "split", "rows")


def measure(args: argparse.Namespace, service: Service, dataset: str, seed: int) -> reporting.Figures:
    train, scored = datasets.load(args.data, dataset), datasets.scored(args.data, dataset, args.split)
    train = train.sample(args.rows, seed) if args.rows else train
    gold, corpus = train.labels, Uploaded(service, train.texts, args.encoder)
    labels, n_intents = hide_labels(gold, seed, args.known), args.k_times * len(set(gold)) or None
    job = {"method": args.method, "params": args.params, "granularity": args.granularity, "n_intents": n_intents}
    with corpus.fitted(labels, seed, **job) as model:
        shares = asdict(score(scored.labels, ranked_first(model, scored.texts), labels))
        info = model.info
    shares["unassigned"] = info.n_unassigned / info.n_utterances
    return reporting.percents(shares) | {"intents": info.n_intents, "seconds": info.seconds}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    options.add_argument("--params", type=json.loads, default={}, help="the method's parameters, as JSON")
    options.add_argument("--known", type=float, default=KNOWN_SHARE, help="the share of known intents")
    options.add_argument("--k-times", type=int, default=0, help="ask for this many times the true number of intents")
    options.add_argument("--granularity", choices=("coarser", "normal", "finer"), default="normal")
    options.add_argument("--split", default="test", help="the rows to score; the training rows if there are none")
    options.add_argument("--rows", type=int, help="upload only a sample of this many")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            setting = {"dataset": dataset} | {name: getattr(args, name) for name in SETTING}
            reporting.report(setting, args.seeds, partial(measure, args, service, dataset), args.results)


if __name__ == "__main__":
    main()
