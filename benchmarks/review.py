"""What the review queue is worth: the ACC that its answers add to the next job, beside as many random labels.

With --noise, that share of the labels is swapped instead, and the suspects that the queue names are scored.

python -m benchmarks.review banking --data DIR --data-dir DIR
"""

import argparse
from collections.abc import Collection
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Uploaded, parser, ranked_first, serving
from intentscope import Model
from models.evaluation import hide_labels, score


def measure_answers(args: argparse.Namespace, corpus: Uploaded, gold: list[str], seed: int) -> reporting.Figures:
    labels, scored = hide_labels(gold, seed), datasets.load(args.data, args.dataset, args.split)

    def accuracy(model: Model) -> float:
        return score(scored.labels, ranked_first(model, scored.texts), ()).acc

    def accuracy_with(answered: Collection[int]) -> float:
        with corpus.fitted([gold[row] if row in answered else each for row, each in enumerate(labels)], seed) as model:
            return accuracy(model)

    with corpus.fitted(labels, seed) as model:
        before, asked = accuracy(model), {corpus.rows[item.id] for item in model.review(limit=args.answers)}
    by_queue = accuracy_with(asked)
    unlabeled = [row for row, label in enumerate(labels) if not label]
    by_chance = accuracy_with(set(np.random.default_rng(seed).choice(unlabeled, args.answers, replace=False)))
    return reporting.percents({"acc": before, "queue_gain": by_queue - before, "random_gain": by_chance - before})


def measure_suspects(args: argparse.Namespace, corpus: Uploaded, gold: list[str], seed: int) -> reporting.Figures:
    labels, rng = hide_labels(gold, seed), np.random.default_rng(seed)
    labeled, known = [row for row, label in enumerate(labels) if label], sorted(set(filter(None, labels)))
    swapped = rng.choice(labeled, round(args.noise * len(labeled)), replace=False).tolist()
    for row in swapped:
        labels[row] = str(rng.choice([label for label in known if label != gold[row]]))

    with corpus.fitted(labels, seed) as model:
        suspects = model.review("mislabeled", limit=1000)
    found = {row: item.suggestion for item in suspects if (row := corpus.rows[item.id]) in swapped}
    right = sum(suggestion.name == gold[row] for row, suggestion in found.items() if suggestion)
    shares = {
        "precision": len(found) / max(len(suspects), 1),
        "recall": len(found) / len(swapped),
        "right_suggestion": right / max(len(found), 1),
    }
    return reporting.percents(shares)


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("dataset")
    options.add_argument("--answers", type=int, default=200, help="how many labels are added")
    options.add_argument("--noise", type=float, default=0, help="the share of labels to swap for another")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    train, measure = datasets.load(args.data, args.dataset), measure_suspects if args.noise else measure_answers
    setting = {"review": args.dataset} | {
        name: getattr(args, name) for name in ("encoder", "answers", "noise", "split")
    }
    with serving(args.data_dir) as service:
        corpus = Uploaded(service, train.texts, args.encoder)
        reporting.report(setting, args.seeds, partial(measure, args, corpus, train.labels), args.results)


if __name__ == "__main__":
    main()
