"""Scores "none of these" at the default threshold, in percent. Every training row of a known intent is labeled.

python -m benchmarks.rejection clinc_oos hint3_curekart --data DIR --cache DIR --known 1
"""

import argparse
from functools import partial

import numpy as np

from benchmarks import datasets, harness, reporting
from benchmarks.cache import CachedEncoder
from models import evaluation, metrics


def measure(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    train, test = (datasets.load(args.data, dataset, split) for split in ("train", args.split))
    labels = evaluation.hide_labels(train.labels, seed, args.known, labeled_share=1)
    texts = [text for text, label in zip(train.texts, labels, strict=True) if label is not None]
    model = harness.Trainer(encoder).fit(texts, [label for label in labels if label is not None], seed)

    confidences = model.confidences(test.texts)
    in_scope = np.isin(test.labels, model.label_names)
    top_is_right = np.array(model.label_names)[confidences.argmax(axis=1)] == test.labels
    is_null = confidences.max(axis=1) < model.discovery.classifier.threshold
    right = np.where(in_scope, top_is_right & ~is_null, is_null)
    return reporting.percents(
        {
            "accuracy": right.mean(),
            "in_scope_accuracy": right[in_scope].mean(),
            "out_of_scope_recall": None if in_scope.all() else right[~in_scope].mean(),
            "calibration_error": metrics.calibration_error(confidences.max(axis=1)[in_scope], top_is_right[in_scope]),
        }
    )


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--known", type=float, default=evaluation.KNOWN_SHARE, help="the share of known intents")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    encoder = CachedEncoder(args.encoder, args.cache)
    for dataset in args.datasets:
        setting = {"rejection": dataset, "encoder": args.encoder, "known": args.known, "split": args.split}
        reporting.report(setting, args.seeds, partial(measure, args, encoder, dataset), args.results)


if __name__ == "__main__":
    main()
