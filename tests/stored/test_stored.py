import json
import shutil
from pathlib import Path

import pytest

from models.inference.persistence import FORMAT_VERSION
from tests.fixtures.client import ok
from tests.fixtures.deployments import Deployment


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_data_directory_opens_whole(version, tmp_path, tiny_source):
    stored = shutil.copytree(Path(__file__).with_name(f"format-{version}"), tmp_path / "data")
    expected = [json.loads(line) for line in (stored / "expected.jsonl").read_text().splitlines()]
    with Deployment(tmp_path, encoders={"tiny": tiny_source.location}) as deployment:
        api = deployment.serve()
        model = ok(api.get("/v1/models/production"))

        for row, now in zip(expected, api.export("production"), strict=True):
            assert row.items() <= now.items()
        assert api.intent_ids("production", [row["text"] for row in expected]) == [row["intent_id"] for row in expected]
        assert [edit["kind"] for edit in api.items("/v1/models/production/edits")] == ["move", "split", "rename"]
        assert "money_back" in api.intents(api.discover({"id": model["corpus_id"]}))
