"""Writes the present format's data directories, when run by name: `pytest tests/stored/write.py`.

A released format's folders are never written again; a new format gets new ones.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from models.inference.persistence import FORMAT_VERSION
from tests.fixtures.client import as_csv, ok
from tests.fixtures.topics import rows

HEADER = ("external_id", "text", "label")
RECLEANED = [
    ("moved", "refund money back,\n\nparcel courier tracking", ""),
    ("labeled", "@shop invoice receipt vat", "refund"),
    ("plain", "@shop parcel courier delivery arrive", ""),
]
"""The second cleaner gives each of these another text than the first did."""


def keep(deployment, name):
    target = Path(__file__).with_name(name)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(deployment.settings.data_dir / "artifacts", target / "artifacts")
    with closing(sqlite3.connect(deployment.settings.data_dir / "intentscope.db")) as database:
        database.execute("VACUUM INTO ?", [str(target / "intentscope.db")])
    return target


@pytest.fixture
def writing(deploy, tiny_source, monkeypatch):
    encoder = Path(tiny_source.location)
    monkeypatch.chdir(encoder.parent)  # So that the manifest names no absolute path.
    return deploy(encoders={"tiny": encoder.name})


def test_write(writing):
    with writing:
        api = writing.serve()
        model = api.discover(api.upload(rows(size=20)), n_intents=4)
        refund, delivery = (api.intents(model)[name]["id"] for name in ("refund", "delivery"))
        api.edit(model, "rename", intent_id=refund, name="money_back")
        api.edit(model, "split", intent_id=delivery)
        api.edit(model, "move", utterance_ids=[1], intent_id=delivery)
        ok(api.put("/v1/aliases/production", json={"model_id": model}))
        exported = api.export(model)

    expected = keep(writing, f"format-{FORMAT_VERSION}") / "expected.jsonl"
    expected.write_text("".join(json.dumps(row) + "\n" for row in exported))
    assert len(exported) == 80


def work_as_a_team(api):
    """Overlaps, labels, edits to three generations of models, and an alias. Gives what the service then answers."""

    def append(corpus, lines, **headers):
        files = {"file": ("more.csv", as_csv(lines, HEADER))}
        ok(api.post(f"/v1/corpora/{corpus['id']}/files", files=files, headers=headers))

    def row(corpus, external_id):
        found = api.items(f"/v1/corpora/{corpus['id']}/utterances")
        return next(each["id"] for each in found if each["external_id"] == external_id)

    def label(corpus, external_id, name):
        labels = [{"utterance_id": row(corpus, external_id), "label": name}]
        ok(api.put(f"/v1/corpora/{corpus['id']}/labels", json={"labels": labels}))

    def intent(model, external_id):
        return next(each["intent_id"] for each in api.export(model) if each["external_id"] == external_id)

    log = [(f"m{number}", text, name) for number, (text, name) in enumerate(rows(size=20))] + RECLEANED
    corpus = api.upload(log, HEADER, name="log")
    first = api.discover(corpus, n_intents=4)
    refund, delivery, password, invoice = (intent(first, f"m{number}") for number in (0, 20, 40, 60))
    api.edit(first, "undo", revision=api.edit(first, "dismiss", intent_id=refund)["revision"])
    api.edit(first, "rename", intent_id=refund, name="money_back")
    api.edit(first, "merge", intent_ids=[invoice], into=password)
    api.edit(first, "move", utterance_ids=[row(corpus, each) for each in ("moved", "m18", "m19")], intent_id=password)
    label(corpus, "m19", "delivery")
    append(corpus, [(id_, text, "") for id_, text, _ in log[15:50]], **{"Idempotency-Key": "overlap"})
    second = api.discover(corpus, n_intents=3)
    api.edit(second, "move", utterance_ids=[row(corpus, "m17")], intent_id=None)
    api.edit(first, "rename", intent_id=delivery, name="shipping")
    ok(api.put("/v1/aliases/production", json={"model_id": second}))

    orphan = api.upload(log, HEADER, name="orphan")
    gone = api.discover(orphan, n_intents=4)
    api.edit(gone, "dismiss", intent_id=intent(gone, "m40"))
    api.edit(gone, "move", utterance_ids=[row(orphan, "m0")], intent_id=intent(gone, "m20"))
    heir = api.discover(orphan, n_intents=4)
    ok(api.delete(f"/v1/models/{gone}"), 204)

    messages = [(f"t{ticket}", f"message {turn} of {ticket}", "") for ticket in range(10) for turn in range(5)]
    tickets = api.upload([*messages, ("card", "my card is 4111", "card")], HEADER, name="tickets")
    append(tickets, [(f"t{ticket}", f"any news on {ticket}", "") for ticket in range(10)])
    append(tickets, [("card", "my card is X", "")])
    label(tickets, "t0", "status")

    return {
        "corpora": {each["name"]: each["id"] for each in (corpus, orphan, tickets)},
        "rows": {each["name"]: api.items(f"/v1/corpora/{each['id']}/utterances") for each in (corpus, tickets)},
        "models": {
            model: {
                "export": api.export(model),
                "intents": api.intents(model),
                "edits": api.items(f"/v1/models/{model}/edits"),
            }
            for model in (first, second, heir)
        },
    }


def test_write_a_teams_work(writing):
    with writing:
        answers = work_as_a_team(writing.serve())

    (keep(writing, f"format-{FORMAT_VERSION}-team") / "expected.json").write_text(json.dumps(answers) + "\n")
    assert len(answers["models"]) == 3
