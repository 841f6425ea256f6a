"""`intentscope evaluate`: the papers' protocol on a user's own file, through the service."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import mean, pstdev
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table

from app.cli.client import Client
from app.errors import InvalidError
from models.evaluation import hide_labels, score

HEADINGS = ("ACC", "ARI", "NMI", "Known ACC", "New ACC", "New found", "Intents")
POSTED_ROWS = 2000


@dataclass(frozen=True)
class Protocol:
    known_share: float
    labeled_share: float
    k_given: bool
    seeds: int


def evaluate(api: Client, file: Path, options: list[str], job: Mapping[str, Any], protocol: Protocol) -> None:
    texts, gold = _labeled_rows(api, file, options)
    job = {**job, "n_intents": len(set(gold)) if protocol.k_given else None}
    runs = []
    for seed in range(protocol.seeds):
        labels = hide_labels(gold, seed, protocol.known_share, protocol.labeled_share)
        if not (hidden := [row for row, label in enumerate(labels) if label is None]):
            raise InvalidError("Every row would keep its label, so none could be scored. Lower --labeled or --known.")
        predicted, n_intents = _run(api, texts, labels, {**job, "seed": seed})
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


def _labeled_rows(api: Client, file: Path, options: list[str]) -> tuple[list[str], list[str]]:
    corpus = api.upload(file, options)
    try:
        if unlabeled := corpus["n_utterances"] - corpus["n_labeled"]:
            raise InvalidError(f"{unlabeled:,} rows have no label, so they cannot be scored. Label or remove them.")
        rows = list(api.items(f"/corpora/{corpus['id']}/utterances"))
    finally:
        api.delete_corpus(corpus["id"])
    return [row["text"] for row in rows], [row["label"] for row in rows]


def _run(api: Client, texts: list[str], labels: list[str | None], job: Mapping[str, Any]) -> tuple[list[str], int]:
    """In a corpus of its own, which never sees the hidden labels."""
    corpus_id = api.call("POST", "/corpora", data={"name": "evaluation"}).json()["id"]
    try:
        rows = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=True)]
        for start in range(0, len(rows), POSTED_ROWS):
            api.call("POST", f"/corpora/{corpus_id}/utterances", json={"utterances": rows[start : start + POSTED_ROWS]})
        model = api.run_job({"corpus_id": corpus_id, **job})
        return [row["nearest_intent_id"] for row in api.items(f"/models/{model['id']}/utterances")], model["n_intents"]
    finally:
        api.delete_corpus(corpus_id)
