"""Scores messages that hold two requests, or one request buried in small talk, in percent.

python -m benchmarks.messages clinc --data DIR --data-dir DIR
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.datasets import Split

SMALL_TALK = Path(__file__).with_name("small_talk.txt")
JOINERS = {
    "stop": ". ",
    "question": "? ",
    "and": " and ",
    "also": ", also ",
    "and_also": " and also ",
    "line": "\n",
    "space": " ",
}

Predict = Callable[[Sequence[str]], list[list[str]]]
"""From messages to the labels of the requests in each, the main one first."""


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


def small_talk(path: Path = SMALL_TALK) -> list[list[str]]:
    """Each speaker's sentences: about 300 words."""
    lines = path.read_text(encoding="utf-8").splitlines()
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
