"""Whether ids, names and edits outlast a rerun on more rows, some of them from intents never seen before.

python -m benchmarks.stability clinc --data DIR --data-dir DIR
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import datasets
from benchmarks.service import parser, serving, show
from intentscope import Model
from models.evaluation import KNOWN_SHARE, hide_labels, score

FIRST_SHARE, LEFT_OUT = 0.7, 10
Rows = dict[int, Any]


def rows_of(model: Model) -> Rows:
    return {row.id: row for row in model.assignments}


def make_edits(model: Model) -> dict[str, Callable[[dict[str, Any], Rows], bool]]:
    """One edit of each kind, with a check that it holds in a later model's intents and rows."""
    renamed, accepted, dismissed, merged, into, parent = [each.id for each in model.intents if not each.known][:6]
    before = rows_of(model)
    moved = next(id_ for id_, row in before.items() if row["label"])
    model.rename(renamed, "my_own_name")
    model.accept(accepted)
    model.dismiss(dismissed)
    model.merge(merged, into=into)
    [part] = model.split(parent).new_intent_ids
    model.move(moved, to=renamed)
    after = rows_of(model)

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
    options.add_argument("--known", type=float, default=KNOWN_SHARE, help="the share of known intents")
    args = options.parse_args()
    train, rng = datasets.load(args.data, args.dataset), np.random.default_rng(args.seed)
    left_out = set(rng.choice(sorted(set(train.labels)), LEFT_OUT, replace=False).tolist())
    is_first = (rng.random(len(train.texts)) < FIRST_SHARE) & ~np.isin(train.labels, list(left_out))
    order, n_first = np.argsort(~is_first, kind="stable"), int(is_first.sum())
    texts, gold = [train.texts[row] for row in order], [train.labels[row] for row in order]
    labels = hide_labels(gold[:n_first], args.seed, args.known)

    with serving(args.data_dir) as service:
        corpus = service.upload(zip(texts[:n_first], labels, strict=True))
        discover = partial(corpus.discover, encoder=args.encoder, seed=args.seed, progress=False)
        checks = make_edits(base := discover())
        earlier = {(intent.id, intent.name) for intent in base.intents}
        corpus.append(texts[n_first:])
        heir, fresh = discover(base_model_id=base.id), discover(base_model_id=None)
        intents, rows, fresh_rows = {intent.id: intent for intent in heir.intents}, rows_of(heir), rows_of(fresh)
        reported = {intent["id"] for intent in heir.info["changes"]["new"]}
        corpus.delete(cascade=True)

    def accuracy(members: Rows) -> float:
        return 100 * score(gold, [row["nearest_intent_id"] for row in members.values()], labels).acc

    figures = {
        "ids and names kept %": 100
        * len(earlier & {(id_, each["name"]) for id_, each in intents.items()})
        / len(earlier),
        "edits lost": [kind for kind, holds in checks.items() if not holds(intents, rows)],
        f"of {LEFT_OUT} reported as new": count_found(gold, rows, left_out, reported),
        "ACC": accuracy(rows),
        "ACC of a fresh run": accuracy(fresh_rows),
    }
    show(args.dataset, figures)


if __name__ == "__main__":
    main()
