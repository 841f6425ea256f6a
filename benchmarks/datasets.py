"""Reads the public datasets: a folder for each, holding train.tsv and perhaps dev.tsv and test.tsv."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]


def has_split(data: Path, dataset: str, split: str) -> bool:
    return (data / dataset / f"{split}.tsv").is_file()


def load(data: Path, dataset: str, split: str = "train") -> Split:
    """The rows in file order, as written."""
    with (data / dataset / f"{split}.tsv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return Split([row["text"] for row in rows], [row["label"] for row in rows])
