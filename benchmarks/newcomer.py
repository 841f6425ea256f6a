"""Is a new intent found from 20 rows? Each seed draws one; the other intents keep all rows and a tenth of their labels.

python -m benchmarks.newcomer clinc --data DIR --data-dir DIR --seeds 0 1 2 3 4 5 6 7 8 9
"""

import argparse
from functools import partial

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, serving
from models import evaluation

NEWCOMER_ROWS = 20


def measure(args: argparse.Namespace, service: Service, seed: int) -> reporting.Figures:
    train, rng = datasets.load(args.data, args.dataset), np.random.default_rng(seed)
    is_newcomer = np.array(train.labels) == rng.choice(sorted(set(train.labels)))
    old, new = np.flatnonzero(~is_newcomer), rng.choice(np.flatnonzero(is_newcomer), NEWCOMER_ROWS, replace=False)
    labels = evaluation.hide_labels([train.labels[row] for row in old], seed, 1, args.labeled) + [None] * NEWCOMER_ROWS
    rows = np.concatenate([old, new])
    corpus = Uploaded(service, [train.texts[row] for row in rows], args.encoder)
    with corpus.fitted(labels, seed) as model:
        members, n_intents = model.assignments, model.info.n_intents

    # Each unassigned row stands alone, so that they cannot pass for an intent.
    found = np.unique([row.intent_id or str(row.id) for row in members], return_inverse=True)[1]
    f1 = float(evaluation.best_f1(is_newcomer[rows].astype(np.int64), found)[1])
    return reporting.percents({"found": f1 >= evaluation.FOUND_F1, "f1": f1}) | {"intents": n_intents}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("dataset")
    options.add_argument("--labeled", type=float, default=evaluation.LABELED_SHARE, help="of the other intents' rows")
    args = options.parse_args()
    setting = {"newcomer": args.dataset, "encoder": args.encoder, "labeled": args.labeled}
    with serving(args.data_dir) as service:
        reporting.report(setting, args.seeds, partial(measure, args, service), args.results)


if __name__ == "__main__":
    main()
