"""The model-written sentences from which every job first learns what a request looks like."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import numpy as np

from models.arrays import Floats, Ints

KINDS = ("requests", "answers", "pleasantries")
REQUEST, ANSWER, PLEASANTRY = range(len(KINDS))


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    embeddings: Floats
    kinds: Ints  # REQUEST, ANSWER or PLEASANTRY.

    @staticmethod
    @lru_cache(maxsize=1)  # Several steps of a job ask for them.
    def embedded_by(embed: Callable[[Sequence[str]], Floats]) -> "Examples":
        languages = tomllib.loads(files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
        kinds = {text: KINDS.index(kind) for each in languages.values() for kind in each for text in each[kind]}
        return Examples(list(kinds), embed(list(kinds)), np.array(list(kinds.values())))
