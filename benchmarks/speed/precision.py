"""What reduced precision costs: one model classifies the test rows as this host serves them, and in fp32.

python -m benchmarks.speed.precision banking --data DIR --data-dir DIR --encoder accurate
"""

import argparse
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Uploaded, parser, ranked_first, serving
from models.evaluation import hide_labels, score

EVERY_MEMBER = 5


def measure(args: argparse.Namespace, seed: int) -> reporting.Figures:
    train, test = (datasets.load(args.data, args.dataset, split) for split in ("train", "test"))
    with serving(args.data_dir) as service:
        model = Uploaded(service, train.texts, args.encoder).fit(hide_labels(train.labels, seed), seed)
        served = ranked_first(model, test.texts)
        model_id, members = model.id, model.assignments[::EVERY_MEMBER]
        live = model.classify(row.text for row in members)
    with serving(args.data_dir, INTENTSCOPE_FP32="true") as service:
        in_fp32 = ranked_first(model := service.model(model_id), test.texts)
        model.delete()
    alike = [now.intent_name == row.intent_name for row, now in zip(members, live, strict=True)]
    shares = {
        "acc": score(test.labels, served, ()).acc,
        "acc_in_fp32": score(test.labels, in_fp32, ()).acc,
        "same_intent": np.equal(served, in_fp32).mean(),
        "members_served_alike": sum(alike) / len(alike),
    }
    return reporting.percents(shares)


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("dataset")
    args = options.parse_args()
    setting = {"precision": args.dataset, "encoder": args.encoder}
    reporting.report(setting, args.seeds, partial(measure, args), args.results)


if __name__ == "__main__":
    main()
