"""What the quality benchmarks share: their options, and a run of the product's own code."""

import argparse
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import reporting
from benchmarks.cache import CachedEncoder
from models.arrays import Floats
from models.cleaning import clean
from models.discovery import Discovery, discover
from models.methods import DEFAULT_METHOD, METHODS
from models.methods.interface import UNLABELED, Task
from models.texts import Corpus


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, required=True, help="the folder of datasets")
    options.add_argument("--cache", type=Path, required=True, help="a folder for encoders and embeddings")
    options.add_argument("--encoder", default="accurate", help="a built-in name, a hub id or a folder")
    reporting.add_options(options)
    return options


@dataclass(frozen=True)
class Model:
    discovery: Discovery
    label_names: Sequence[str]
    embed: Callable[[Sequence[str]], Floats]

    def confidences(self, texts: Sequence[str]) -> Floats:
        cleaned = [clean(text) for text in texts]
        return self.discovery.classifier.score(cleaned, self.embed(cleaned)).confidences


@dataclass(frozen=True)
class Trainer:
    encoder: CachedEncoder
    method: str = DEFAULT_METHOD
    params: Mapping[str, Any] = field(default_factory=dict)

    def fit(self, texts: Sequence[str], labels: Sequence[str | None], seed: int, **options: Any) -> Model:
        """Train as a job does: on cleaned, distinct, sorted texts, each with its commonest label."""
        corpus = Corpus.of(zip(texts, labels, strict=True))
        trained = np.setdiff1d(text_labels := corpus.text_labels(), [UNLABELED])
        names = [corpus.label_names[label] for label in trained]
        with tempfile.TemporaryDirectory() as workspace:
            task = Task(
                corpus.texts,
                self.encoder.embed(corpus.texts),
                np.where(text_labels == UNLABELED, UNLABELED, trained.searchsorted(text_labels)),
                names,
                self.encoder.encoder,
                self.encoder.source,
                Path(workspace),
                seed=seed,
                device="cuda" if torch.cuda.is_available() else "cpu",
                **options,
            )
            found = discover(task, self.method, METHODS[self.method](**self.params))
        return Model(found, names, found.encoder.embed if found.tuned_encoder else self.encoder.embed)
