"""The coverage that a model reports, against the share of the traffic that is truly in known intents, in percent.

With `--known`, that share of the intents have a tenth of their training rows labeled, and the training rows are the
traffic. Without it, the training rows are a bot's phrases and the test rows are its traffic.

python -m benchmarks.coverage hint3_curekart hint3_powerplay11 --data DIR --data-dir DIR
python -m benchmarks.coverage banking --known 0.25 0.5 0.75 --data DIR --data-dir DIR
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Uploaded, parser, serving
from intentscope import Corpus
from models.evaluation import hide_labels


def compare(covered: float, traffic: Sequence[str], labels: Sequence[str | None]) -> reporting.Figures:
    truth = float(np.mean([label in set(labels) for label in traffic]))
    return reporting.percents({"covered": covered, "truth": truth, "error": abs(covered - truth)})


def with_some_labels(corpus: Uploaded, gold: list[str], known: float, seed: int) -> reporting.Figures:
    labels = hide_labels(gold, seed, known)
    with corpus.fitted(labels, seed) as model:
        return compare(model.coverage().covered, gold, list(set(labels)))


def of_a_bot(corpus: Corpus, traffic: list[str], encoder: str, seed: int) -> reporting.Figures:
    model = corpus.discover(encoder=encoder, seed=seed, progress=False)
    return compare(model.coverage().covered, traffic, list(corpus.info.labels))


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--known", type=float, nargs="+", default=[], help="shares of known intents")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            train, setting = datasets.load(args.data, dataset), {"coverage": dataset, "encoder": args.encoder}
            for known in args.known:
                measure = partial(with_some_labels, Uploaded(service, train.texts, args.encoder), train.labels, known)
                reporting.report(setting | {"known": known}, args.seeds, measure, args.results)
            if not args.known:
                test = datasets.load(args.data, dataset, "test")
                corpus = service.upload([*zip(train.texts, train.labels, strict=True), *test.texts])
                reporting.report(
                    setting, args.seeds, partial(of_a_bot, corpus, test.labels, args.encoder), args.results
                )
                corpus.delete(cascade=True)


if __name__ == "__main__":
    main()
