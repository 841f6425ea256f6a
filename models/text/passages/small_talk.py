"""Tells a corpus's kind of text from small talk."""

from collections.abc import Callable, Sequence
from importlib.resources import files

import numpy as np

from models.arrays import Floats, evenly
from models.text.requests.examples import PLEASANTRY, REQUEST, Examples
from models.text.requests.score import RequestScore

Embed = Callable[[Sequence[str]], Floats]
MAX_REQUESTS = 2000


def small_talk() -> list[str]:
    lines = files(__package__).joinpath("small_talk.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def against_small_talk(requests: Floats, talk: Floats) -> RequestScore:
    """A score that is positive for texts like these requests, and negative for small talk."""
    requests = requests[evenly(np.arange(len(requests)), MAX_REQUESTS)]
    kinds = np.repeat([REQUEST, PLEASANTRY], [len(requests), len(talk)])
    return RequestScore.fit(Examples(np.vstack([requests, talk]), kinds))


def embed_once(embed: Embed, texts: Sequence[str]) -> Floats:
    """Messages share many of their sentences."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return embed(list(places))[[places[text] for text in texts]]
