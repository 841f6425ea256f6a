"""The papers' protocol through a running service: upload, run a job, classify the test rows.

python -m benchmarks.over_http banking --data DIR --data-dir DIR --encoder fast --method neighbors --k-given
"""

import time

from benchmarks import datasets
from benchmarks.service import parser, serving, show
from models.evaluation import hide_labels, score


def main() -> None:
    options = parser(__doc__)
    options.add_argument("dataset")
    options.add_argument("--method", default="neighbors")
    options.add_argument("--k-given", action="store_true")
    options.add_argument("--seed", type=int, default=0)
    args = options.parse_args()
    train, test = (datasets.load(args.data, args.dataset, split) for split in ("train", "test"))
    labels = hide_labels(train.labels, args.seed)
    job = {"method": args.method, "encoder": args.encoder, "seed": args.seed}

    with serving(args.data_dir) as service:
        started = time.perf_counter()
        corpus_id = service.corpus_of(train.texts, labels)
        model = service.run_job(
            job | {"corpus_id": corpus_id, "n_intents": len(set(train.labels)) if args.k_given else None}
        )
        service.classify(model["id"], test.texts[:1])
        seconds = time.perf_counter() - started
        ranked_first = [result["ranking"][0]["id"] for result in service.classify(model["id"], test.texts)]
        members = [row for row in service.items(f"/models/{model['id']}/utterances") if not row["label"]][::5]
        live = service.classify(model["id"], [row["text"] for row in members])
        agreeing = sum(
            (now["intent"] or {}).get("id") == row["intent_id"] for row, now in zip(members, live, strict=True)
        )
        service.delete_corpus(corpus_id)

    quality = score(test.labels, ranked_first, labels)
    figures = {
        "ACC": 100 * quality.acc,
        "ARI": 100 * quality.ari,
        "NMI": 100 * quality.nmi,
        "intents": model["n_intents"],
    }
    show(
        args.dataset,
        figures
        | {"seconds to first classification": seconds, "members classified alike %": 100 * agreeing / len(members)},
    )


if __name__ == "__main__":
    main()
