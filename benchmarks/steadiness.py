"""How far jobs on one file agree, in percent, when only their seeds differ.

python -m benchmarks.steadiness examples/support_log.csv --data-dir DIR
"""

import argparse
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.service import serving, show
from models.evaluation import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--data-dir", type=Path, required=True, help="the service's")
    parser.add_argument("--encoder", default="accurate")
    parser.add_argument("--no-labels", action="store_true", help="leave out the file's labels")
    args = parser.parse_args()
    with serving(args.data_dir) as service:
        options: dict[str, Any] = {"label_column": "none"} if args.no_labels else {}
        corpus = service.upload(args.file, **options)
        models = [corpus.discover(encoder=args.encoder, seed=seed, base_model_id=None) for seed in range(5)]
        runs = [[row.nearest_intent_id for row in model.assignments] for model in models]
        counts = [model.info.n_intents for model in models]
        corpus.delete(cascade=True)
    agreements = [100 * score(one, other, known=()).acc for one, other in combinations(runs, 2)]
    show(args.file.name, {"agreement": float(np.mean(agreements)), "lowest": min(agreements), "intents": counts})


if __name__ == "__main__":
    main()
