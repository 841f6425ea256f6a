"""Backups, damaged files, and hosts that have no model hub."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from app.store import keys, models
from tests.conftest import ROOT
from tests.deployment.hub import MODEL
from tests.deployment.system import outcome, stored_rows
from tests.fixtures.client import ok, refused
from tests.fixtures.deployments import stop
from tests.fixtures.servers import free_port, program
from tests.fixtures.topics import rows, sentences

TEXTS = [*sentences("refund", 2, seed=1), *sentences("invoice", 2, seed=1), "zebra volcano"]


def documented(heading):
    """The commands that back up, and those that restore."""
    section = (ROOT / "docs/deployment.md").read_text().partition(f"### {heading}\n")[2].partition("\n#")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def run(commands, system, backup):
    subprocess.run(["sh", "-euc", commands], env=system.environment() | {"BACKUP": str(backup)}, check=True)


def flip_a_bit(file):
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


def cut_off_from_the_hub(system):
    system.variables["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"


@pytest.mark.parametrize(("database", "tool"), [("SQLite", "sqlite3"), ("PostgreSQL", "pg_dump")])
def test_a_backup_taken_during_a_job_is_restored_without_a_hub(
    request, make_system, hub, tiny_source, tmp_path, database, tool
):
    def place(name):
        if database == "SQLite":
            return {}
        url = request.getfixturevalue("own_postgres").new_database()
        return {"database_url": url, "artifacts_url": str(tmp_path / name)}

    program(tool)
    back_up, restore = documented(f"On {database}")
    with make_system(**place("old")) as old, hub.holding():
        api = old.serve()
        corpus = api.upload(rows())
        model = api.discover(corpus, n_intents=4)
        api.edit(model, "rename", intent_id=api.intents(model)["refund"]["id"], name="money_back")
        ok(api.put("/v1/aliases/production", json={"model_id": model}))
        answers, job = api.classify("production", TEXTS), api.start_job(corpus, encoder="held")
        hub.await_jobs()
        run(back_up, old, tmp_path / "backup")
        stop(api.process)
    shutil.rmtree(old.settings.artifacts_url or old.settings.data_dir)

    with make_system(**place("new"), exported=False, encoders={"held": f"{MODEL}@{tiny_source.revision}"}) as new:
        cut_off_from_the_hub(new)
        run(restore, new, tmp_path / "backup")
        api = new.serve()

        assert api.classify("production", TEXTS) == answers
        assert stored_rows(api, corpus) == rows()
        assert outcome(api, job) == ("succeeded", 2)
        new.assert_sound()


def test_a_downloaded_encoder_is_enough_to_fine_tune_without_a_hub(make_system, tiny_source):
    with make_system(exported=False, encoders={"pinned": f"{MODEL}@{tiny_source.revision}"}) as system:
        assert "Choose from fast," in system.run("download", "tiny").stderr
        downloaded = system.run("download", "pinned")
        assert f"pinned is stored at encoders/{tiny_source.revision}/" in downloaded.stdout, downloaded.stderr

        cut_off_from_the_hub(system)
        system.variables["HF_HUB_OFFLINE"] = "1"
        api = system.serve()
        model = api.discover(api.upload(rows()), encoder="pinned", method="cocoid", n_intents=4, params={"epochs": 1})
        assert api.classify(model, TEXTS)[0]["ranking"][0]["name"] == "refund"


def test_damaged_or_newer_files_are_refused_and_served_again_once_restored(cluster, tmp_path):
    row, api = models.get(cluster.store, cluster.model), cluster.serve()
    root, serving = Path(cluster.settings.data_dir, "artifacts"), keys.model(row, "serving")

    def classify():
        return api.post(f"/v1/models/{row.id}/classify", json={"texts": TEXTS})

    for file in (root / serving / "classifier.safetensors", root / row.encoder_key / "encoder.onnx"):
        flip_a_bit(file)
        assert "missing or damaged" in refused(classify(), 503)
        flip_a_bit(file)

    sound, newer = (shutil.copytree(root / serving, tmp_path / name) for name in ("sound", "newer"))
    manifest = json.loads((newer / "manifest.json").read_text())
    (newer / "manifest.json").write_text(json.dumps(manifest | {"format_version": manifest["format_version"] + 1}))
    cluster.store.artifacts.put(newer, serving)
    assert "newer intentscope" in refused(classify(), 422)

    cluster.store.artifacts.put(sound, serving)
    assert ok(classify())["results"] == cluster.api.classify(row.id, TEXTS)
    stop(api.process)


def test_a_job_replaces_a_damaged_cache_and_encoder_but_fails_on_a_damaged_base(make_system):
    with make_system() as system:
        api = system.serve()
        corpus = api.upload(rows())
        base = api.discover(corpus)
        for name in ("embeddings.safetensors", "encoder.onnx", "classifier.safetensors"):
            files = list((system.settings.data_dir / "artifacts").rglob(name))
            assert files  # The corpus and the example sentences each have a cache.
            for file in files:
                flip_a_bit(file)

        job = api.finished(api.start_job(corpus, base_model_id=base))
        assert (job["status"], job["attempt"]) == ("failed", 1)
        assert "base_model_id null" in job["error"]

        model = api.discover(corpus, base_model_id=None)
        assert ok(api.get(f"/v1/models/{model}"))["n_encoded"] == len(rows())
        assert api.classify(model, TEXTS)[0]["intent"]["name"] == "refund"
        system.assert_sound()
