"""Whole chats with their true reasons: read from a public dataset, or drawn from the turns in chats.toml."""

import json
import random
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Message = dict[str, str]
WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WRITTEN_CHATS = 200
SECOND_REASON_SHARE = 0.15


@dataclass(frozen=True)
class Chat:
    id: str
    messages: list[Message]  # Each has a `role`, `user` or `assistant`, and a `content`.
    reasons: list[str]  # The main one first. Some chats have none.
    turn_intents: list[list[str]] | None  # For each customer turn, where the dataset gives them.

    @property
    def customer_turns(self) -> list[str]:
        return [message["content"] for message in self.messages if message["role"] == "user"]


def load(data: Path, dataset: str, split: str) -> list[Chat]:
    """A dataset's folder holds SPLIT.jsonl and SPLIT.gold.jsonl. A language of chats.toml needs no folder."""
    if dataset in WRITTEN:
        return written(dataset)
    logs, golds = (_records(data / dataset / f"{split}{ending}") for ending in (".jsonl", ".gold.jsonl"))
    pairs = zip(logs, golds, strict=True)
    return [Chat(log["id"], log["messages"], gold["reasons"], gold.get("turns")) for log, gold in pairs]


def written(language: str, count: int = WRITTEN_CHATS) -> list[Chat]:
    """The customer's side only."""
    rng = random.Random(0)
    return [_draw(f"{language}-{number}", language, rng) for number in range(count)]


def _records(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _draw(chat_id: str, language: str, rng: random.Random) -> Chat:
    lines = WRITTEN[language]

    def filler(kind: str, most: int) -> list[tuple[str, list[str]]]:
        chosen = rng.sample(lines[kind], rng.randint(most - 1, most))
        return [(line.format(name=rng.choice(lines["names"]), number=rng.randint(100, 9999)), []) for line in chosen]

    reasons = rng.sample(list(lines["reasons"]), 2 if rng.random() < SECOND_REASON_SHARE else 1)
    turns = filler("greetings", 1)
    for reason in reasons:
        request = rng.choice(lines["prefixes"]) + rng.choice(lines["reasons"][reason]) + rng.choice(lines["suffixes"])
        turns += [(request, [reason]), *filler("answers", 2), *filler("assents", 1)]
    turns += filler("goodbyes", 2)
    messages = [{"role": "user", "content": text} for text, _ in turns]
    return Chat(chat_id, messages, reasons, [intents for _, intents in turns])
