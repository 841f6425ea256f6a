"""The papers' protocol through a running service: upload, run a job, classify the test rows. In percent.

python -m benchmarks.over_http banking --data DIR --data-dir DIR --encoder fast --method neighbors --k-times 1
"""

import argparse
import json
import time
from dataclasses import asdict
from functools import partial

from benchmarks import datasets, reporting
from benchmarks.service import Service, parser, serving
from models.evaluation import hide_labels, score

SETTING = ("encoder", "method", "params", "k_times", "split")


def measure(args: argparse.Namespace, service: Service, dataset: str, seed: int) -> reporting.Figures:
    train, test = (datasets.load(args.data, dataset, split) for split in ("train", args.split))
    labels = hide_labels(train.labels, seed)
    job = {"method": args.method, "params": args.params, "encoder": args.encoder, "seed": seed}
    job["n_intents"] = args.k_times and args.k_times * len(set(train.labels))

    started = time.perf_counter()
    corpus_id = service.corpus_of(train.texts, labels)
    model = service.run_job(job | {"corpus_id": corpus_id})
    service.classify(model["id"], test.texts[:1])
    seconds = time.perf_counter() - started

    ranked_first = service.ranked_first(model["id"], test.texts)
    members = [row for row in service.items(f"/models/{model['id']}/utterances") if not row["label"]][::5]
    live = service.classify(model["id"], [row["text"] for row in members])
    alike = sum((now["intent"] or {}).get("id") == row["intent_id"] for row, now in zip(members, live, strict=True))
    service.delete_corpus(corpus_id)
    shares = asdict(score(test.labels, ranked_first, labels)) | {"members_served_alike": alike / len(members)}
    return reporting.percents(shares) | {"intents": model["n_intents"], "seconds": seconds}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--method", default="neighbors")
    options.add_argument("--params", type=json.loads, default={}, help="the method's parameters, as JSON")
    options.add_argument("--k-times", type=int, help="ask for this many times the true number of intents")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            setting = {"over_http": dataset} | {name: getattr(args, name) for name in SETTING}
            reporting.report(setting, args.seeds, partial(measure, args, service, dataset), args.results)


if __name__ == "__main__":
    main()
