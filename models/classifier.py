"""Scores texts against a model's clusters. NumPy only, so that the API process can serve it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from models.arrays import Floats, unit
from models.head import Head
from models.lexicon import Lexicon

PARTS = {"head": Head, "lexicon": Lexicon}


def project(texts: Sequence[str], embeddings: Floats, head: Head | None, lexicon: Lexicon | None) -> Floats:
    """Unit vectors in a method's learned space."""
    inputs = np.hstack([embeddings, lexicon(texts)]) if lexicon else embeddings
    return head(inputs) if head else unit(inputs)


@dataclass(frozen=True)
class Scores:
    confidences: Floats
    """(texts, clusters). What a row lacks of 1 is the chance of "none of these"."""
    points: Floats
    """(texts, dims), unit vectors in the learned space."""


@dataclass(frozen=True)
class Classifier:
    head: Head | None
    lexicon: Lexicon | None
    centroids: Floats
    anchors: Floats
    familiar: float
    threshold: float
    """The intent is null exactly when the top confidence is under this."""

    @property
    def n_clusters(self) -> int:
        return len(self.centroids)

    def score(self, texts: Sequence[str], embeddings: Floats) -> Scores:
        points = project(texts, embeddings, self.head, self.lexicon)
        odds = np.exp(30 * (points @ self.centroids.T - 1))
        closeness = (embeddings @ self.anchors.T).max(axis=1, keepdims=True)
        in_scope = 1 / (1 + np.exp(12 * (self.familiar - closeness)))
        return Scores((in_scope * odds / odds.sum(axis=1, keepdims=True)).astype(np.float32), points)

    def save(self, path: Path) -> None:
        arrays = {name: value for name, value in vars(self).items() if name not in PARTS}
        for part in filter(vars(self).get, PARTS):
            arrays |= {f"{part}.{name}": value for name, value in vars(getattr(self, part)).items()}
        save_file({name: np.array(value, order="C") for name, value in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        values: dict[str, Any] = {
            name: array if array.ndim else array.item() for name, array in load_file(path).items()
        }
        for part, kind in PARTS.items():
            names = [name for name in values if name.startswith(f"{part}.")]
            values[part] = kind(**{name.partition(".")[2]: values.pop(name) for name in names}) if names else None
        return cls(**values)
