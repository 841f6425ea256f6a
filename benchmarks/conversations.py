"""Scores the reasons for contact that are found in whole conversations, in percent.

python -m benchmarks.conversations bertopic star multidogo_finance de --data DIR --cache DIR
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks import baselines, chats, datasets, reporting
from benchmarks.cache import CachedEncoder
from benchmarks.chats import Chat
from models.evaluation import score


@dataclass(frozen=True)
class Found:
    """What a method made of one chat. Intents are named in any way."""

    main_reason: Hashable  # The nearest intent, even where none fits.
    is_request: Sequence[bool] = ()  # For each customer turn, if the method tells.
    turn_intents: Sequence[Hashable | None] = ()


def turn_labels(log: Sequence[Chat], share: float, seed: int) -> list[list[str | None]]:
    """A label or None for each customer turn. The request turns of that share of the chats keep theirs."""
    chosen = set(random.Random(seed).sample(range(len(log)), round(share * len(log))))
    labels: list[list[str | None]] = []
    for number, chat in enumerate(log):
        known = chat.turn_intents if number in chosen else None
        labels.append([intents[0] if intents else None for intents in known or [[] for _ in chat.customer_turns]])
    return labels


def figures(log: Sequence[Chat], found: Sequence[Found]) -> dict[str, float | None]:
    """ACC is over the chats that have a reason. The other figures need each turn's true intents."""
    judged = [(chat, each) for chat, each in zip(log, found, strict=True) if chat.reasons]
    quality = score([chat.reasons[0] for chat, _ in judged], [each.main_reason for _, each in judged], known=())
    shares = {"acc": quality.acc, "request_f1": None, "intents_of_requests": None}
    truth = [bool(intents) for chat in log for intents in chat.turn_intents or ()]
    is_request = [flag for each in found for flag in each.is_request]
    if truth and is_request:
        shares["request_f1"] = f1_score(truth, is_request)
        shares["intents_of_requests"] = _mostly_requests(truth, [one for each in found for one in each.turn_intents])
    return reporting.percents(shares)


def _mostly_requests(truth: Sequence[bool], intents: Sequence[Hashable | None]) -> float:
    """The share of intents in which most turns are true requests."""
    members = defaultdict(list)
    for is_request, intent in zip(truth, intents, strict=True):
        if intent is not None:
            members[intent].append(is_request)
    return float(np.mean([np.mean(flags) > 0.5 for flags in members.values()]))


def baseline(name: str, encoder: CachedEncoder, log: Sequence[Chat], seed: int) -> reporting.Figures:
    """On each chat's customer turns, joined."""
    texts = [" ".join(chat.customer_turns) for chat in log]
    joined = datasets.Split(texts, [chat.reasons[0] if chat.reasons else "" for chat in log])
    topics, n_intents = baselines.BASELINES[name](encoder, joined, joined, seed)
    return figures(log, [Found(topic) for topic in topics.tolist()]) | {"intents": int(n_intents)}


def main() -> None:
    options = datasets.parser(__doc__)
    reporting.add_options(options)
    options.add_argument("--cache", type=Path, required=True, help="a folder for encoders and embeddings")
    options.add_argument("--encoder", default="accurate", help="a built-in name, a hub id or a folder")
    options.add_argument("--split", default="test")
    options.add_argument("method", choices=baselines.BASELINES)
    options.add_argument("datasets", nargs="+", help="folders, or the languages of chats.toml")
    args = options.parse_args()
    encoder = CachedEncoder(args.encoder, args.cache)
    for dataset in args.datasets:
        log = chats.load(args.data, dataset, args.split)
        setting = {"dataset": dataset, "split": args.split, "encoder": args.encoder, "method": args.method}
        reporting.report(setting, args.seeds, partial(baseline, args.method, encoder, log), args.results)


if __name__ == "__main__":
    main()
