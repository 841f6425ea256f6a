"""Accuracy by name, in percent, when a job has the intents' names and no labeled row.

python -m benchmarks.taxonomy banking clinc --data DIR --data-dir DIR
"""

from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Uploaded, parser, serving


def measure(corpus: Uploaded, train: datasets.Split, scored: datasets.Split, seed: int) -> reporting.Figures:
    corpus.corpus.declare(sorted(set(train.labels)))
    try:
        with corpus.fitted([None] * len(train.texts), seed) as model:
            names = [result.ranking[0].name for result in model.classify(scored.texts, top_k=1)]
            counts = {"empty": sum(not intent.size for intent in model.intents), "new": model.info.n_new}
    finally:
        corpus.corpus.declare([])  # Other benchmarks use this corpus too.
    return reporting.percents({"accuracy": float(np.mean(np.array(names) == scored.labels))}) | counts


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            train, scored = datasets.load(args.data, dataset), datasets.scored(args.data, dataset, args.split)
            setting = {"taxonomy": dataset, "encoder": args.encoder, "split": args.split}
            corpus = Uploaded(service, train.texts, args.encoder)
            reporting.report(setting, args.seeds, partial(measure, corpus, train, scored), args.results)


if __name__ == "__main__":
    main()
