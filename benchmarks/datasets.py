"""Reads the public datasets: a folder for each, holding train.tsv and perhaps dev.tsv and test.tsv."""

import argparse
import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]

    def at(self, rows: Iterable[int]) -> "Split":
        chosen = list(rows)
        return Split([self.texts[row] for row in chosen], [self.labels[row] for row in chosen])

    def sample(self, count: int, seed: int) -> "Split":
        return self.at(np.random.default_rng(seed).permutation(len(self.texts))[:count])

    def few_shot(self, shots: int, seed: int) -> "Split":
        """So many rows of each intent."""
        rng, labels = np.random.default_rng(seed), np.array(self.labels)
        pools = (np.flatnonzero(labels == intent) for intent in sorted(set(self.labels)))
        return self.at(row for pool in pools for row in rng.permutation(pool)[:shots])


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, required=True, help="the folder of datasets")
    return options


def load(data: Path, dataset: str, split: str = "train") -> Split:
    """The rows in file order, as written."""
    with (data / dataset / f"{split}.tsv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return Split([row["text"] for row in rows], [row["label"] for row in rows])


def scored(data: Path, dataset: str, split: str = "test") -> Split:
    """That split, or the training rows of a dataset that lacks it."""
    return load(data, dataset, split if (data / dataset / f"{split}.tsv").is_file() else "train")
