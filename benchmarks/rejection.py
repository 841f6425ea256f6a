"""Scores "none of these" at the default threshold, in percent. Every training row of a known intent is labeled.

python -m benchmarks.rejection clinc_oos hint3_curekart --data DIR --data-dir DIR --known 1
"""

import argparse
import random
import re
from functools import partial
from string import ascii_lowercase

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, serving
from models import evaluation
from models.arrays import Mask

SETTING = ("encoder", "known", "split", "shots", "typos")


def with_typo(text: str, rng: random.Random) -> str:
    """Inside one word of four letters or more, two letters change places, or one is dropped, replaced or added."""
    if not (words := list(re.finditer("[A-Za-z]{4,}", text))):
        return text
    word = rng.choice(words)
    at, kind, letter = rng.randrange(word.start() + 1, word.end() - 1), rng.randrange(4), rng.choice(ascii_lowercase)
    slips = [text[at + 1] + text[at], text[at + 1], letter + text[at + 1], letter + text[at : at + 2]]
    return text[:at] + slips[kind] + text[at + 2 :]


def measure(args: argparse.Namespace, service: Service, dataset: str, seed: int) -> reporting.Figures:
    train, test = (datasets.load(args.data, dataset, split) for split in ("train", args.split))
    train = train.few_shot(args.shots, seed) if args.shots else train
    rng = random.Random(seed)
    asked = [with_typo(text, rng) for text in test.texts] if args.typos else test.texts
    labels = evaluation.hide_labels(train.labels, seed, args.known, labeled_share=1)
    texts = [text for text, label in zip(train.texts, labels, strict=True) if label is not None]
    known = [label for label in labels if label is not None]
    with Uploaded(service, texts, args.encoder).fitted(known, seed) as model:
        results = model.classify(asked, top_k=1)

    names, confidences = (np.array([each.ranking[0][key] for each in results]) for key in ("name", "confidence"))
    in_scope, top_is_right = np.isin(test.labels, known), names == test.labels
    is_null = np.array([each.intent is None for each in results])
    right = np.where(in_scope, top_is_right & ~is_null, is_null)

    def balanced(answered: Mask) -> float | None:
        if in_scope.all():
            return None
        return float((top_is_right & answered)[in_scope].mean() + (~answered)[~in_scope].mean()) / 2

    return reporting.percents(
        {
            "top_of_ranking": top_is_right[in_scope].mean(),
            "balanced": balanced(~is_null),
            "balanced_in_hindsight": max(balanced(confidences >= bar) or 0 for bar in np.unique(confidences)) or None,
            "accuracy": right.mean(),
            "in_scope_accuracy": right[in_scope].mean(),
            "out_of_scope_recall": None if in_scope.all() else right[~in_scope].mean(),
            "calibration_error": evaluation.calibration_error(confidences[in_scope], top_is_right[in_scope]),
        }
    )


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--known", type=float, default=evaluation.KNOWN_SHARE, help="the share of known intents")
    options.add_argument("--split", default="test", help="the rows to score")
    options.add_argument("--shots", type=int, help="keep only so many rows of each intent")
    options.add_argument("--typos", action="store_true", help="put one in each text that is classified")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            setting = {"rejection": dataset} | {name: getattr(args, name) for name in SETTING}
            reporting.report(setting, args.seeds, partial(measure, args, service, dataset), args.results)


if __name__ == "__main__":
    main()
