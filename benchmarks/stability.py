"""Whether ids, names and edits outlast a rerun on more rows, some of them from intents never seen before.

python -m benchmarks.stability clinc --data DIR --data-dir DIR
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import datasets
from benchmarks.service import Service, parser, serving, show
from models.evaluation import hide_labels, score

FIRST_SHARE, LEFT_OUT = 0.7, 10
Rows = dict[int, Any]


def rows_of(service: Service, model_id: str) -> Rows:
    return {row["id"]: row for row in service.items(f"/models/{model_id}/utterances")}


def make_edits(service: Service, model_id: str) -> dict[str, Callable[[dict[str, Any], Rows], bool]]:
    """One edit of each kind, with a check that it holds in a later model's intents and rows."""
    renamed, accepted, dismissed, merged, into, parent = [
        intent["id"] for intent in service.items(f"/models/{model_id}/intents") if not intent["known"]
    ][:6]
    before = rows_of(service, model_id)
    moved = next(id_ for id_, row in before.items() if row["label"])
    service.edit(model_id, "rename", intent_id=renamed, name="my_own_name")
    service.edit(model_id, "accept", intent_id=accepted)
    service.edit(model_id, "dismiss", intent_id=dismissed)
    service.edit(model_id, "merge", intent_ids=[merged], into=into)
    [part] = service.edit(model_id, "split", intent_id=parent)["new_intent_ids"]
    service.edit(model_id, "move", utterance_ids=[moved], intent_id=renamed)
    after = rows_of(service, model_id)

    def mostly(members: Rows, former: str, rows: Rows, expected: str | None) -> bool:
        return bool(
            np.mean([rows[id_]["intent_id"] == expected for id_ in members if members[id_]["intent_id"] == former])
            > 0.8
        )

    return {
        "rename": lambda intents, rows: (
            intents[renamed]["name"] == "my_own_name" and mostly(after, renamed, rows, renamed)
        ),
        "accept": lambda intents, rows: intents[accepted]["known"] and mostly(after, accepted, rows, accepted),
        "dismiss": lambda _, rows: mostly(before, dismissed, rows, None),
        "merge": lambda _, rows: mostly(before, merged, rows, into) and mostly(before, into, rows, into),
        "split": lambda _, rows: mostly(after, parent, rows, parent) and mostly(after, part, rows, part),
        "move": lambda _, rows: rows[moved]["intent_id"] == renamed,
    }


def count_found(gold: list[str], rows: Rows, intents: set[str], among: set[str]) -> int:
    """How many of the gold `intents` match one of the clusters `among` with an F1 of 0.5 or more."""
    found = [row["intent_id"] for row in rows.values()]
    sizes, shared = Counter([*gold, *found]), Counter(zip(gold, found, strict=True))
    return sum(any(4 * shared[intent, id_] >= sizes[intent] + sizes[id_] for id_ in among) for intent in intents)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("dataset")
    options.add_argument("--seed", type=int, default=0)
    args = options.parse_args()
    train, rng = datasets.load(args.data, args.dataset), np.random.default_rng(args.seed)
    left_out = set(rng.choice(sorted(set(train.labels)), LEFT_OUT, replace=False).tolist())
    is_first = (rng.random(len(train.texts)) < FIRST_SHARE) & ~np.isin(train.labels, list(left_out))
    order, n_first = np.argsort(~is_first, kind="stable"), int(is_first.sum())
    texts, gold = [train.texts[row] for row in order], [train.labels[row] for row in order]
    labels = hide_labels(gold[:n_first], args.seed)

    with serving(args.data_dir) as service:
        corpus_id = service.corpus_of(texts[:n_first], labels)
        job = {"corpus_id": corpus_id, "encoder": args.encoder, "seed": args.seed}
        base = service.run_job(job)["id"]
        checks = make_edits(service, base)
        earlier = {(intent["id"], intent["name"]) for intent in service.items(f"/models/{base}/intents")}
        service.call(
            "POST",
            f"/corpora/{corpus_id}/utterances",
            json={"utterances": [{"text": text} for text in texts[n_first:]]},
        )
        heir, fresh = (service.run_job(job | {"base_model_id": base_id}) for base_id in (base, None))
        intents = {intent["id"]: intent for intent in service.items(f"/models/{heir['id']}/intents")}
        rows, fresh_rows = rows_of(service, heir["id"]), rows_of(service, fresh["id"])
        service.delete_corpus(corpus_id)

    def accuracy(members: Rows) -> float:
        return 100 * score(gold, [row["nearest_intent_id"] for row in members.values()], labels).acc

    figures = {
        "ids and names kept %": 100
        * len(earlier & {(id_, each["name"]) for id_, each in intents.items()})
        / len(earlier),
        "edits lost": [kind for kind, holds in checks.items() if not holds(intents, rows)],
        f"of {LEFT_OUT} reported as new": count_found(
            gold, rows, left_out, {each["id"] for each in heir["changes"]["new"]}
        ),
        "ACC": accuracy(rows),
        "ACC of a fresh run": accuracy(fresh_rows),
    }
    show(args.dataset, figures)


if __name__ == "__main__":
    main()
