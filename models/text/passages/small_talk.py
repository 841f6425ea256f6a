"""Tells a corpus's kind of text from small talk, of which small_talk.txt holds model-written examples."""

from collections.abc import Callable, Sequence
from importlib.resources import files

import numpy as np

from models.arrays import Floats, evenly
from models.text.requests.regression import Score, ScoreFitter

Embed = Callable[[Sequence[str]], Floats]
MAX_REQUESTS = 2000


def small_talk_examples() -> list[str]:
    lines = files(__package__).joinpath("small_talk.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


class SmallTalk:
    def __init__(self, embed: Embed) -> None:
        self._texts = small_talk_examples()
        self._embeddings = embed(self._texts)

    def score_against(self, requests: Sequence[str], embeddings: Floats) -> Score:
        """Positive for texts like these requests, and negative for small talk."""
        chosen = evenly(np.arange(len(requests)), MAX_REQUESTS)
        texts = [*(requests[row] for row in chosen), *self._texts]
        rows = np.arange(len(texts))
        return ScoreFitter(texts, np.vstack([embeddings[chosen], self._embeddings])).fit(rows, rows < len(chosen))
