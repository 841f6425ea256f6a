"""Scores texts against a model's clusters. NumPy only, so that the API process can serve it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from models.arrays import Floats, unit
from models.head import Head


@dataclass(frozen=True)
class Scores:
    confidences: Floats
    """(texts, clusters). What a row lacks of 1 is the chance of "none of these"."""
    points: Floats
    """(texts, dims), unit vectors in the learned space."""


@dataclass(frozen=True)
class Classifier:
    head: Head | None
    centroids: Floats
    anchors: Floats
    familiar: float
    threshold: float
    """The intent is null exactly when the top confidence is under this."""

    @property
    def n_clusters(self) -> int:
        return len(self.centroids)

    def score(self, texts: Sequence[str], embeddings: Floats) -> Scores:
        points = self.head(embeddings) if self.head else unit(embeddings)
        odds = np.exp(30 * (points @ self.centroids.T - 1))
        closeness = (embeddings @ self.anchors.T).max(axis=1, keepdims=True)
        in_scope = 1 / (1 + np.exp(12 * (self.familiar - closeness)))
        return Scores((in_scope * odds / odds.sum(axis=1, keepdims=True)).astype(np.float32), points)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        arrays |= {f"head.{name}": array for name, array in vars(self.head).items()} if self.head else {}
        save_file({name: np.array(array, order="C") for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        arrays = {name: array if array.ndim else array.item() for name, array in load_file(path).items()}
        head = {name.removeprefix("head."): arrays.pop(name) for name in list(arrays) if name.startswith("head.")}
        return cls(Head(**head) if head else None, **arrays)
