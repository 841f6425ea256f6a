"""Scores "none of these" at the default threshold, in percent. Every training row of a known intent is labeled.

python -m benchmarks.rejection clinc_oos hint3_curekart --data DIR --data-dir DIR --known 1
"""

import argparse
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, serving
from models import evaluation


def measure(args: argparse.Namespace, service: Service, dataset: str, seed: int) -> reporting.Figures:
    train, test = (datasets.load(args.data, dataset, split) for split in ("train", args.split))
    labels = evaluation.hide_labels(train.labels, seed, args.known, labeled_share=1)
    texts = [text for text, label in zip(train.texts, labels, strict=True) if label is not None]
    known = [label for label in labels if label is not None]
    with Uploaded(service, texts, args.encoder).fitted(known, seed) as model:
        results = model.classify(test.texts, top_k=1)

    names, confidences = (np.array([each.ranking[0][key] for each in results]) for key in ("name", "confidence"))
    in_scope, top_is_right = np.isin(test.labels, known), names == test.labels
    is_null = np.array([each.intent is None for each in results])
    right = np.where(in_scope, top_is_right & ~is_null, is_null)
    return reporting.percents(
        {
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
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            setting = {"rejection": dataset, "encoder": args.encoder, "known": args.known, "split": args.split}
            reporting.report(setting, args.seeds, partial(measure, args, service, dataset), args.results)


if __name__ == "__main__":
    main()
