"""Scores messages that hold two requests, or one request buried in small talk, in percent.

python -m benchmarks.messages clinc --data DIR --data-dir DIR
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import datasets, reporting
from benchmarks.datasets import Split
from benchmarks.service import Service, Uploaded, parser, serving
from intentscope import Model
from models.evaluation import KNOWN_SHARE, hide_labels

SMALL_TALK = Path(__file__).with_name("small_talk")
JOINERS = {"stop": ". ", "and": " and ", "also": ", also ", "space": " "}


@dataclass(frozen=True)
class Message:
    text: str
    labels: tuple[str, ...]


def singles(rows: Split) -> list[Message]:
    return [Message(text, (label,)) for text, label in zip(rows.texts, rows.labels, strict=True)]


def joined(rows: Split, joiner: str) -> list[Message]:
    """Each sentence, followed by one of another intent. Every joiner gets the same pairs."""
    rng, sentences = random.Random(0), singles(rows)
    messages = []
    for first in sentences:
        second = rng.choice([other for other in sentences if other.labels != first.labels])
        messages.append(Message(first.text.rstrip(".?! ") + joiner + second.text, first.labels + second.labels))
    return messages


def as_written(before: Sequence[str], request: str, after: Sequence[str]) -> str:
    sentence = request[:1].upper() + request[1:]
    return " ".join([*before, sentence if sentence.endswith((".", "?", "!")) else f"{sentence}.", *after])


def as_pasted(before: Sequence[str], request: str, after: Sequence[str]) -> str:
    """The request as the dataset has it, which may be with no capital and no final stop."""
    return " ".join([*before, request, *after])


def as_spoken(before: Sequence[str], request: str, after: Sequence[str]) -> str:
    return re.sub(r"[.,?!]+(?!\S)", "", as_pasted(before, request, after)).lower()


STYLES = {"written": as_written, "pasted": as_pasted, "spoken": as_spoken}


def small_talk(split: str = "dev") -> list[list[str]]:
    """Each speaker's sentences: about 300 words."""
    lines = (SMALL_TALK / f"{split}.txt").read_text(encoding="utf-8").splitlines()
    return [re.split(r"(?<=[.?!]) ", line) for line in lines if not line.startswith("#")]


def buried(rows: Split, style: str, speakers: Sequence[Sequence[str]]) -> list[Message]:
    """Each sentence at a random place among one speaker's sentences."""
    rng = random.Random(0)
    messages = []
    for request in singles(rows):
        talk = rng.choice(speakers)
        place = rng.randint(0, len(talk))
        messages.append(Message(STYLES[style](talk[:place], request.text, talk[place:]), request.labels))
    return messages


def drawn(rows: Split, count: int) -> Split:
    chosen = random.Random(0).sample(range(len(rows.texts)), min(count, len(rows.texts)))
    return Split([rows.texts[row] for row in chosen], [rows.labels[row] for row in chosen])


def meanings(model: Model, corpus: Uploaded, gold: Sequence[str]) -> dict[str, str]:
    """For each intent's id, the commonest true label of its members."""
    votes = defaultdict[str, Counter[str]](Counter)
    for row in model.assignments:
        votes[row.nearest_intent_id][gold[corpus.rows[row.id]]] += 1
    return {intent_id: counts.most_common(1)[0][0] for intent_id, counts in votes.items()}


def score(model: Model, meaning: dict[str, str], rows: Split, args: argparse.Namespace) -> dict[str, float]:
    def alone(name: str, messages: Sequence[Message]) -> dict[str, float]:
        results = model.classify([message.text for message in messages], top_k=1)
        right = [(meaning.get(a.ranking[0].id),) == b.labels for a, b in zip(results, messages, strict=True)]
        answered = [is_right and bool(result.intent) for is_right, result in zip(right, results, strict=True)]
        second = [len(result.intents) > 1 for result in results]
        return {f"{name}_ranked": mean(right), f"{name}_answered": mean(answered), f"{name}_second": mean(second)}

    def both_found(messages: Sequence[Message]) -> float:
        results = model.classify([message.text for message in messages], top_k=1)
        found = [{meaning.get(match.id) for match in result.intents} for result in results]
        return mean(labels == set(message.labels) for labels, message in zip(found, messages, strict=True))

    speakers, few = small_talk(args.split), drawn(rows, args.buried)
    shares = alone("single", singles(rows))
    shares |= {f"both_{name}": both_found(joined(drawn(rows, args.pairs), joiner)) for name, joiner in JOINERS.items()}
    shares |= alone("unburied", singles(few))
    for style in args.styles:
        shares |= alone(style, buried(few, style, speakers))
    idle = [" ".join(talk[start : start + 8]) for talk in speakers for start in range(len(talk) - 7)]
    return shares | {"small_talk_null": mean(not result.intent for result in model.classify(idle, top_k=1))}


def measure(args: argparse.Namespace, service: Service, seed: int) -> reporting.Figures:
    train = datasets.load(args.data, args.dataset)
    train = drawn(train, args.train) if args.train else train
    texts = train.texts
    if args.bury_training:
        texts = [message.text for message in buried(train, "written", small_talk("dev"))]
    corpus = Uploaded(service, texts, args.encoder)
    with corpus.fitted(hide_labels(train.labels, seed, args.known), seed) as model:
        rows = datasets.load(args.data, args.dataset, args.split)
        shares = score(model, meanings(model, corpus, train.labels), rows, args)
        return reporting.percents(shares) | {"seconds": model.info.seconds}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("dataset")
    options.add_argument("--split", choices=("dev", "test"), default="test", help="the rows and the small talk")
    options.add_argument("--known", type=float, default=KNOWN_SHARE, help="the share of known intents")
    options.add_argument("--train", type=int, default=0, help="train on only this many rows")
    options.add_argument("--bury-training", action="store_true", help="put the training rows in small talk too")
    options.add_argument("--pairs", type=int, default=500, help="messages for each way of joining")
    options.add_argument("--buried", type=int, default=300, help="messages for each style")
    options.add_argument("--styles", choices=STYLES, nargs="*", default=list(STYLES))
    args = options.parse_args()
    unlisted = ("data", "data_dir", "results", "seeds")
    setting = {"benchmark": "messages"} | {name: value for name, value in vars(args).items() if name not in unlisted}
    with serving(args.data_dir) as service:
        reporting.report(setting, args.seeds, partial(measure, args, service), args.results)


if __name__ == "__main__":
    main()
