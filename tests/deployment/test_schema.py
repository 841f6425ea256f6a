"""Migrations, and what a process refuses to start on."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from filelock import FileLock
from sqlalchemy import text

from app.cli.serving import prepare
from app.errors import ConflictError, InvalidError
from app.settings import Settings
from app.store import Store, schema
from app.store.tables import Table
from tests.conftest import ROOT

NEXT_MIGRATION = """
from alembic import op
revision, down_revision = "next", {!r}
def upgrade():
    op.execute("CREATE TABLE added (id INTEGER)")
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    url = request.getfixturevalue("own_postgres").new_database() if request.param == "postgresql" else None
    return Settings(data_dir=tmp_path / "data", database_url=url)


def test_the_migrations_match_the_tables_even_when_several_processes_start_at_once(settings):
    with ThreadPoolExecutor() as threads:
        list(threads.map(prepare, [settings] * 4))

    with Store.open(settings).database.reading() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Table.metadata) == []


def test_a_newer_schema_is_refused(settings):
    prepare(settings)
    with Store.open(settings).database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(ConflictError, match="schema 9999, from a newer intentscope"):
        prepare(settings)


def test_sqlite_is_migrated_only_by_its_owner_who_copies_it_first(tmp_path, monkeypatch):
    def read(name, query):
        with closing(sqlite3.connect(settings.data_dir / name)) as connection:
            return [value for (value,) in connection.execute(query)]

    prepare(settings := Settings(data_dir=tmp_path / "data"))
    (revision,) = read("intentscope.db", "SELECT * FROM alembic_version")
    newer = shutil.copytree(ROOT / "migrations", tmp_path / "migrations")
    (newer / "versions/next.py").write_text(NEXT_MIGRATION.format(revision))
    monkeypatch.setattr(schema, "files", lambda _: newer)
    with FileLock(settings.data_dir / "owner.lock"), pytest.raises(ConflictError, match="Another intentscope"):
        prepare(settings)
    prepare(settings)

    copy, tables = f"intentscope.db.schema-{revision}", "SELECT name FROM sqlite_schema WHERE type = 'table'"
    assert set(read("intentscope.db", tables)) - set(read(copy, tables)) == {"added"}
    assert read(copy, "SELECT * FROM alembic_version") == [revision]


def test_an_empty_database_is_kept_from_another_ones_artifacts(settings, tmp_path):
    prepare(settings)
    stranger = Settings(data_dir=tmp_path / "other", artifacts_url=str(settings.data_dir / "artifacts"))

    with pytest.raises(ConflictError, match="belongs to another database"):
        prepare(stranger)


def test_a_database_is_refused_without_its_artifacts_until_told_to_do_without(settings, tmp_path):
    prepare(settings)
    elsewhere = settings.model_copy(update={"artifacts_url": str(tmp_path)})
    with pytest.raises(ConflictError, match="files are not in the artifact storage") as refusal:
        prepare(elsewhere)

    (tmp_path / str(refusal.value).split()[-2]).touch()
    prepare(elsewhere)


@pytest.mark.parametrize("url", ["hunter2", "mysql://me:hunter2@127.0.0.1/x", "postgresql://me:a@hunter2@127.0.0.1/x"])
def test_a_malformed_database_url_is_refused_without_being_shown(tmp_path, url):
    with pytest.raises(InvalidError, match="INTENTSCOPE_DATABASE_URL") as refusal:
        Store.open(Settings(data_dir=tmp_path, database_url=url))

    assert "hunter2" not in str(refusal.value)
