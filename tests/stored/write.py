"""Writes the present format's data directory, when run by name: `pytest tests/stored/write.py`.

A released format's folder is never written again; a new format gets a new one.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from models.inference.persistence import FORMAT_VERSION
from tests.fixtures.client import ok
from tests.fixtures.topics import rows


def test_write(deploy, tiny_source, monkeypatch):
    target, encoder = Path(__file__).with_name(f"format-{FORMAT_VERSION}"), Path(tiny_source.location)
    monkeypatch.chdir(encoder.parent)  # So that the manifest names no absolute path.
    with deploy(encoders={"tiny": encoder.name}) as deployment:
        api = deployment.serve()
        model = api.discover(api.upload(rows(size=20)), n_intents=4)
        refund, delivery = (api.intents(model)[name]["id"] for name in ("refund", "delivery"))
        api.edit(model, "rename", intent_id=refund, name="money_back")
        api.edit(model, "split", intent_id=delivery)
        api.edit(model, "move", utterance_ids=[1], intent_id=delivery)
        ok(api.put("/v1/aliases/production", json={"model_id": model}))
        exported = api.export(model)

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(deployment.settings.data_dir / "artifacts", target / "artifacts")
    with closing(sqlite3.connect(deployment.settings.data_dir / "intentscope.db")) as database:
        database.execute("VACUUM INTO ?", [str(target / "intentscope.db")])
    (target / "expected.jsonl").write_text("".join(json.dumps(row) + "\n" for row in exported))
    assert len(exported) == 80
