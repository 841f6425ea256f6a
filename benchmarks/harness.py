"""What the quality benchmarks share: their options, a run of the product's own code, and a file of results."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.cache import CachedEncoder
from models.arrays import Floats
from models.cleaning import clean
from models.discovery import Discovery, discover
from models.methods import DEFAULT_METHOD, METHODS
from models.methods.interface import UNLABELED, Task
from models.texts import Corpus

Figures = Mapping[str, float | None]


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, required=True, help="the folder of datasets")
    options.add_argument("--cache", type=Path, required=True, help="a folder for encoders and embeddings")
    options.add_argument("--results", type=Path, help="a JSONL file of finished runs, which are not run again")
    options.add_argument("--encoder", default="accurate", help="a built-in name, a hub id or a folder")
    options.add_argument("--seeds", type=int, nargs="+", default=range(5))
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


def percents(shares: Figures) -> dict[str, float | None]:
    return {name: None if share is None else 100 * float(share) for name, share in shares.items()}


def report(
    setting: Mapping[str, Any], seeds: Sequence[int], measure: Callable[[int], Figures], results: Path | None
) -> None:
    """Print each figure's mean and standard deviation over the seeds, measuring those that `results` lacks."""
    saved = map(json.loads, results.read_text().splitlines()) if results and results.exists() else ()
    runs = {run["seed"]: run["figures"] for run in saved if run["setting"] == setting}
    for seed in seeds:
        if seed not in runs:
            runs[seed] = measure(seed)
            if results:
                with results.open("a") as file:
                    print(json.dumps({"setting": setting, "seed": seed, "figures": runs[seed]}), file=file)
    print(json.dumps(setting))
    for name in runs[seeds[0]]:
        if values := [runs[seed][name] for seed in seeds if runs[seed][name] is not None]:
            print(f"  {name:<20}{statistics.mean(values):8.1f} ± {statistics.pstdev(values):.1f}", flush=True)
