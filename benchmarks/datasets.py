"""Reads the public datasets: a folder for each, holding train.tsv and perhaps dev.tsv and test.tsv."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]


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
