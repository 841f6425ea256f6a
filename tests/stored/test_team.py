"""A team's work as the first release stored it, upgraded on each database."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from app.store.database import Database
from tests.conftest import ROOT
from tests.fixtures.client import as_csv, ok, refused
from tests.fixtures.deployments import Deployment, traces
from tests.fixtures.local import Local
from tests.fixtures.topics import topic_of

STORED = Path(__file__).with_name("format-1-team")
BEFORE = json.loads((STORED / "expected.json").read_text())
LOG, ORPHAN, TICKETS = ({"id": BEFORE["corpora"][name]} for name in ("log", "orphan", "tickets"))


def copy_to_postgresql(file, url):
    """The first schema is the same on both databases."""
    source, schema, target = sa.create_engine(f"sqlite:///{file}"), sa.MetaData(), Database.at(url).engine
    with source.connect() as stored, target.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(ROOT / "migrations"))
        command.upgrade(config, "0001")
        schema.reflect(stored, only=lambda name, _: name != "alembic_version")
        for table in schema.sorted_tables:
            if values := stored.execute(table.select()).mappings().all():
                connection.execute(sa.Table(table.name, sa.MetaData(), autoload_with=connection).insert(), values)
        connection.exec_driver_sql("SELECT setval('utterances_id_seq', max(id)) FROM utterances")
    source.dispose()
    file.unlink()


@pytest.fixture
def beforehand():
    """SQL that changes the copy before it is upgraded."""
    return ""


@pytest.fixture(params=["sqlite", "postgresql"])
def upgraded(request, tmp_path, tiny_source, beforehand):
    data, url = shutil.copytree(STORED, tmp_path / "data"), None
    with closing(sqlite3.connect(data / "intentscope.db")) as database:
        database.executescript(beforehand)
    if request.param == "postgresql":
        copy_to_postgresql(data / "intentscope.db", url := request.getfixturevalue("postgres").new_database())
    with Local(Deployment(tmp_path, database_url=url, encoders={"tiny": tiny_source.location})) as api:
        yield api


def test_models_answer_as_before(upgraded):
    for model, before in BEFORE["models"].items():
        exported = upgraded.export(model)
        listed = {
            row["external_id"]: row["id"]
            for row in upgraded.rows({"id": ok(upgraded.get(f"/v1/models/{model}"))["corpus_id"]})
        }

        assert {row["external_id"]: row["id"] for row in exported} == listed
        assert sorted([*(row | {"id": 0}).items()] for row in exported) == sorted(
            [*(row | {"id": 0, "is_request": True, "metadata": {}}).items()] for row in before["export"]
        )
        assert upgraded.intent_ids(model, [row["text"] for row in exported]) == [row["intent_id"] for row in exported]
        assert upgraded.intents(model) == {
            name: {"n_conversations": 0, "group": None, "description": f"Requests about “{name.replace('_', ' ')}”."}
            | each
            for name, each in before["intents"].items()
        }
        assert upgraded.items(f"/v1/models/{model}/edits") == [each | {"warning": None} for each in before["edits"]]


def test_rows_keep_their_ids_and_those_that_were_hidden_come_back(upgraded):
    assert upgraded.rows(LOG) == [row | {"metadata": {}} for row in BEFORE["rows"]["log"]]
    imports = upgraded.items(f"/v1/corpora/{LOG['id']}/imports")
    assert [(each["n_utterances"], each["n_added"], each["n_exclusive"]) for each in imports] == [
        (83, 83, 48),
        (35, 0, 0),
    ]

    rows, corpus = upgraded.rows(TICKETS), ok(upgraded.get(f"/v1/corpora/{TICKETS['id']}"))
    assert (len(BEFORE["rows"]["tickets"]), len(rows), corpus["n_utterances"]) == (11, 61, 61)
    assert {row["text"]: row["label"] for row in rows if row["label"]} == {
        "any news on 0": "status",
        "my card is X": "card",
    }
    assert {row["id"] for row in BEFORE["rows"]["tickets"]} < {row["id"] for row in rows}


AS_CONVERSATIONS = "UPDATE utterances SET conversation_id = '{}' || external_id WHERE external_id LIKE 't_'"
MESSAGES = [f"message {number} of 3" for number in range(5)]


@pytest.mark.parametrize(
    ("beforehand", "n_conversations", "turns"),
    [(AS_CONVERSATIONS.format("9"), 10, [*MESSAGES, "any news on 3"]), (AS_CONVERSATIONS.format(""), 20, MESSAGES)],
    ids=["ids that name a conversation", "ids that count from 0 in each file"],
)
def test_stored_rows_get_their_conversations(upgraded, n_conversations, turns):
    path = f"/v1/corpora/{TICKETS['id']}"
    [last] = [row for row in upgraded.rows(TICKETS) if row["text"] == MESSAGES[-1]]

    assert ok(upgraded.get(path))["n_conversations"] == n_conversations
    assert [turn["text"] for turn in upgraded.items(f"{path}/turns", utterance_id=last["id"])] == turns


def test_later_uploads_meet_the_stored_rows_and_keys(upgraded):
    again = [(row["external_id"], row["text"]) for row in BEFORE["rows"]["log"][:30]]
    files = {"file": ("other.csv", as_csv([("something else", "")]))}
    reused = upgraded.post(f"/v1/corpora/{LOG['id']}/files", files=files, headers={"Idempotency-Key": "overlap"})

    assert upgraded.append(LOG, [*again, ("new", "hello")], ("external_id", "text"))["n_utterances"] == 84
    assert "another upload" in refused(reused, 422)


def test_the_next_job_keeps_every_decision_and_takes_over_the_alias(upgraded):
    heir = upgraded.discover(LOG, n_intents=3)
    names = {row["external_id"]: row["intent_name"] for row in upgraded.export(heir)}

    assert [names[each] for each in ("m0", "m20", "m19", "m17")] == ["money_back", "shipping", "shipping", None]
    assert {names[each] for each in ("m40", "m60", "m18", "moved")} == {names["m41"]}
    ok(upgraded.put("/v1/aliases/production", json={"model_id": heir}))


def test_edits_from_a_model_that_was_deleted_live_on(upgraded):
    exported = upgraded.export(upgraded.discover(ORPHAN, n_intents=4))

    assert exported[0]["intent_name"] == "delivery"
    assert {row["intent_name"] for row in exported if topic_of(row["text"]) == "password"} == {None}


def test_a_stored_edit_can_be_undone(upgraded):
    [rename] = [
        each for each in upgraded.items(f"/v1/corpora/{LOG['id']}/decisions") if "to money_back" in each["summary"]
    ]
    ok(upgraded.undo(LOG, rename["number"]))

    assert "refund" in upgraded.intents(upgraded.discover(LOG, n_intents=3))


def test_an_erasure_reaches_the_names_in_the_first_formats_files(upgraded):
    for corpus in (LOG, ORPHAN):
        upgraded.erase(corpus, utterance_ids=[row["id"] for row in upgraded.rows(corpus) if "invoice" in row["text"]])

    assert set(traces(upgraded.deployment, "invoice")) <= {"expected.json", "tokenizer.json"}
