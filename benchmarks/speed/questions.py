"""The time of breakdowns, filtered first pages and the report, as a multiple of that of trends.

python -m benchmarks.speed.questions 1000000 --data DIR --data-dir DIR

Set INTENTSCOPE_DATABASE_URL to run it on PostgreSQL.
"""

import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import httpx2

from benchmarks import datasets
from benchmarks.service import parser, serving
from models.evaluation import hide_labels

START = datetime(2026, 1, 1, tzinfo=UTC)
REPEATS = 3


def log(texts: list[str], labels: list[str | None], size: int) -> Iterator[dict[str, Any]]:
    """The texts go round and round: these routes' cost lies in the rows."""
    rng = random.Random(0)
    for number in range(size):
        yield {
            "text": texts[number % len(texts)],
            "label": labels[number] if number < len(labels) else None,
            "timestamp": START + timedelta(days=90 * number / size),
            "channel": rng.choice(["web", "app", "email", "phone"]),
            "product": f"plan {rng.randrange(12)}",
            "country": rng.choice(["uk", "de", "fr"]),
            "csat": rng.randint(1, 5),
        }


def seconds(model_url: str, route: str, **query: Any) -> float:
    """The best of a few tries."""
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        httpx2.get(f"{model_url}/{route}", params=query, timeout=None, trust_env=False).raise_for_status()
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("size", type=int)
    options.add_argument("--dataset", default="banking")
    args = options.parse_args()
    train = datasets.load(args.data, args.dataset)
    with serving(args.data_dir) as service:
        rows = log(train.texts, hide_labels(train.labels, seed=0), args.size)
        model = service.discover(rows, encoder=args.encoder, progress=False)
        timed = partial(seconds, f"{service.url}/v1/models/{model.id}")
        print(f"trends: {(trends := timed('trends')):.2f} s")

        nothing = {"where": "channel=fax"}  # The worst case for a first page, since it reads every row.
        cases: list[tuple[str, dict[str, Any]]] = [
            ("breakdown", {"by": "product"}),
            ("means", {"of": "csat"}),
            ("intents", {"where": "channel=web"}),
            ("utterances", nothing),
            (f"intents/{model.intents[0].id}/utterances", nothing),
            ("unassigned", nothing),
            ("coverage", {}),
            ("report", {}),
            ("report", {"where": "channel=web"}),
        ]
        for route, query in cases:
            print(f"  {route} {query}: {timed(route, **query) / trends:.2f} times that", flush=True)
        model.corpus.delete(cascade=True)


if __name__ == "__main__":
    main()
