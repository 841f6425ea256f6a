"""`intentscope discover`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from app.cli.client import Client, OutageError

SHOWN_KEYWORDS, SHOWN_LENGTH, NAME_WIDTH = 4, 120, 32


def discover(api: Client, file: Path, options: list[str], job: Mapping[str, Any], sentences: list[str]) -> None:
    console, corpus = Console(highlight=False), api.upload(file, options)
    console.print(_plain(_what_was_read(corpus)))
    for note in corpus["report"]["notes"]:
        console.print(_plain(note))
    try:
        model = api.run_job({"corpus_id": corpus["id"], **job})
    except OutageError:
        raise
    except BaseException:  # Ctrl-C too: no job is left for the next server to pick up.
        api.delete_corpus(corpus["id"])
        raise
    console.print(_intents(list(api.items(f"/models/{model['id']}/intents"))))
    console.print(
        f"{model['n_intents']} intents ({model['n_known']} known, {model['n_new']} new); "
        f"{model['n_unassigned']:,} utterances fit none. Model {model['id']}, encoder {model['encoder']}.",
        markup=False,
    )
    if sentences:
        results = api.call("POST", f"/models/{model['id']}/classify", json={"texts": sentences}).json()["results"]
        console.print(_answers(sentences, results))


def _what_was_read(corpus: Mapping[str, Any]) -> str:
    skipped = "".join(f" Skipped {count:,}: {reason}." for reason, count in corpus["report"]["skipped"].items())
    labeled = f"{corpus['n_labeled']:,} of them under {corpus['n_labels']} labels"
    return f"Read {corpus['n_utterances']:,} utterances, {labeled}.{skipped}"


def _intents(intents: list[Any]) -> Table:
    longest_name = max(len(intent["name"]) for intent in intents)
    table = Table(
        Column("Intent", overflow="fold", width=min(NAME_WIDTH, longest_name)),
        "Kind",
        Column("Size", justify="right"),
        Column("Keywords", ratio=2),
        Column("Example", ratio=3),
        box=SIMPLE_HEAD,
        expand=True,
    )
    for intent in intents:
        keywords, example = ", ".join(intent["keywords"][:SHOWN_KEYWORDS]), next(iter(intent["examples"]), "")
        kind = Text("known", "dim") if intent["known"] else Text("new", "bold green")
        table.add_row(
            _plain(intent["name"]), kind, f"{intent['size']:,}", _plain(keywords), _plain(example[:SHOWN_LENGTH])
        )
    return table


def _answers(sentences: list[str], results: list[Any]) -> Table:
    table = Table("Sentence", Column("Intent", overflow="fold"), Column("Confidence", justify="right"), box=SIMPLE_HEAD)
    for sentence, result in zip(sentences, results, strict=True):
        match = result["intent"]
        answer = (_plain(match["name"]), f"{match['confidence']:.2f}") if match else (Text("none of these", "dim"), "")
        table.add_row(_plain(sentence), *answer)
    return table


def _plain(text: str) -> Text:
    """A user's text as text: neither Rich's markup nor the terminal's escape codes."""
    return Text("".join(character if character.isprintable() else " " for character in text))
