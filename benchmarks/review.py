"""What the review queue is worth: the ACC that its answers add to the next job, beside as many random labels.

With --noise, that share of the labels is swapped instead, and the suspects that the queue names are scored.

python -m benchmarks.review banking --data DIR --cache DIR
"""

import argparse
from collections.abc import Collection
from functools import partial

import numpy as np

from benchmarks import datasets, harness, reporting
from benchmarks.cache import CachedEncoder
from models import evaluation
from models.cleaning import clean
from models.methods.interface import UNLABELED
from models.review import most_helpful, suspect_labels


def load(args: argparse.Namespace, dataset: str) -> tuple[list[str], list[str]]:
    """The distinct cleaned training texts, as the service stores them, and their gold labels."""
    train = datasets.load(args.data, dataset)
    gold = dict(zip(map(clean, train.texts), train.labels, strict=True))
    return list(gold), list(gold.values())


def measure_answers(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    texts, gold = load(args, dataset)
    labels, scored = evaluation.hide_labels(gold, seed), datasets.load(args.data, dataset, args.split)

    def job(answered: Collection[int]) -> tuple[harness.Model, float]:
        given = [gold[row] if row in answered else label for row, label in enumerate(labels)]
        model = harness.Trainer(encoder).fit(texts, given, seed)
        return model, evaluation.score(scored.labels, model.confidences(scored.texts).argmax(axis=1).tolist(), ()).acc

    model, before = job(())
    scores = model.discovery.classifier.score(texts, encoder.embed(texts))
    labeled = np.array([label is not None for label in labels])
    clusters, confidences = scores.confidences.argmax(axis=1), scores.confidences.max(axis=1)
    _, by_queue = job(set(most_helpful(scores.points, clusters, confidences, labeled, args.answers)))
    _, by_chance = job(set(np.random.default_rng(seed).choice(np.flatnonzero(~labeled), args.answers, replace=False)))
    return reporting.percents({"acc": before, "queue_gain": by_queue - before, "random_gain": by_chance - before})


def measure_suspects(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    texts, gold = load(args, dataset)
    labels, rng = evaluation.hide_labels(gold, seed), np.random.default_rng(seed)
    labeled, known = [row for row, label in enumerate(labels) if label], sorted(set(filter(None, labels)))
    swapped = rng.choice(labeled, round(args.noise * len(labeled)), replace=False).tolist()
    for row in swapped:
        labels[row] = str(rng.choice([label for label in known if label != gold[row]]))

    model = harness.Trainer(encoder).fit(texts, labels, seed)
    scores = model.discovery.classifier.score(texts, encoder.embed(texts))
    numbers = np.array([model.label_names.index(label) if label else UNLABELED for label in labels])
    suspects = suspect_labels(encoder.embed(texts), numbers, scores.confidences.argmax(axis=1), len(texts))
    found = [(row, intent) for row, intent in suspects if row in swapped]
    names = dict(enumerate(model.label_names))
    shares = {
        "precision": len(found) / max(len(suspects), 1),
        "recall": len(found) / len(swapped),
        "right_suggestion": sum(names.get(intent) == gold[row] for row, intent in found) / max(len(found), 1),
    }
    return reporting.percents(shares)


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--answers", type=int, default=200, help="how many labels are added")
    options.add_argument("--noise", type=float, default=0, help="the share of labels to swap for another")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    encoder, measure = CachedEncoder(args.encoder, args.cache), measure_suspects if args.noise else measure_answers
    for dataset in args.datasets:
        setting = {"benchmark": "review", "dataset": dataset}
        setting |= {name: getattr(args, name) for name in ("encoder", "answers", "noise", "split")}
        reporting.report(setting, args.seeds, partial(measure, args, encoder, dataset), args.results)


if __name__ == "__main__":
    main()
