"""`intentscope evaluate`: the papers' protocol on a user's own file, through the service."""

import sys
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from statistics import mean, pstdev
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table

from app.errors import InvalidError
from intentscope import Client, Corpus
from models.evaluation import hide_labels, score

HEADINGS = ("ACC", "ARI", "NMI", "Known ACC", "New ACC", "New found", "Intents")


@dataclass(frozen=True)
class Protocol:
    known_share: float
    labeled_share: float
    k_given: bool
    seeds: int


def evaluate(client: Client, corpus: Corpus, job: Mapping[str, Any], protocol: Protocol) -> None:
    texts, gold = _labeled_rows(corpus)
    job = {**job, "n_intents": len(set(gold)) if protocol.k_given else None}
    runs = []
    for seed in range(protocol.seeds):
        labels = hide_labels(gold, seed, protocol.known_share, protocol.labeled_share)
        if not (hidden := [row for row, label in enumerate(labels) if label is None]):
            raise InvalidError("Every row would keep its label, so none could be scored. Lower --labeled or --known.")
        predicted, n_intents = _run(client, texts, labels, {**job, "seed": seed})
        shares = astuple(score([gold[row] for row in hidden], [predicted[row] for row in hidden], set(labels)))
        runs.append([*(None if share is None else 100 * share for share in shares), n_intents])

    table = Table("Seed", *(Column(heading, justify="right") for heading in HEADINGS), box=SIMPLE_HEAD)
    for seed, run in enumerate(runs):
        table.add_row(str(seed), *("-" if value is None else f"{value:.1f}" for value in run[:-1]), str(run[-1]))
    for name, summary in (("mean", mean), ("sd", pstdev)):
        table.add_row(
            name,
            *("-" if None in column else f"{summary(column):.1f}" for column in zip(*runs, strict=True)),
            style="bold",
        )
    Console().print(
        f"{len(texts):,} utterances, {len(set(gold))} intents; each row whose label was hidden is scored.", table
    )


def _labeled_rows(corpus: Corpus) -> tuple[list[str], list[str]]:
    try:
        rows = corpus.utterances()
    finally:
        corpus.delete()
    labels = [row.label for row in rows if row.label]
    if unlabeled := len(rows) - len(labels):
        raise InvalidError(f"{unlabeled:,} rows have no label, so they cannot be scored. Label or remove them.")
    return [row.text for row in rows], labels


def _run(client: Client, texts: list[str], labels: list[str | None], job: Mapping[str, Any]) -> tuple[list[str], int]:
    """In a corpus of its own, which never sees the hidden labels."""
    corpus = client.upload(zip(texts, labels, strict=True), name="evaluation")
    try:
        model = corpus.discover(progress=sys.stderr.isatty(), **job)
        return [row.nearest_intent_id for row in model.assignments], model.info.n_intents
    finally:
        corpus.delete(cascade=True)
