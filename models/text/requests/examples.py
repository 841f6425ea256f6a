"""The model-written sentences from which every job first learns what a request looks like."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from models.arrays import Floats, Ints
from models.text.requests.regression import Score, ScoreFitter

KINDS = ("requests", "answers", "pleasantries")
REQUEST, ANSWER, PLEASANTRY = range(len(KINDS))


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    embeddings: Floats
    kinds: Ints  # REQUEST, ANSWER or PLEASANTRY.

    @classmethod
    def embedded_by(cls, embed: Callable[[Sequence[str]], Floats]) -> "Examples":
        kinds = example_kinds()
        return cls(list(kinds), embed(list(kinds)), np.array(list(kinds.values())))

    def score_for(self, kind: int) -> Score:
        """Tells one kind from the others, by the examples alone."""
        return ScoreFitter(self.texts, self.embeddings).fit(np.arange(len(self.texts)), self.kinds == kind)


def example_kinds() -> dict[str, int]:
    languages = tomllib.loads(files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
    return {text: KINDS.index(kind) for each in languages.values() for kind in each for text in each[kind]}
