"""The URLs of the database and the broker, as teams' own servers need them."""

import psycopg
import pytest
from sqlalchemy import text

from app.cli.serving import prepare
from app.errors import InvalidError
from app.runtime.queueing import DEFAULT_QUEUE, Broker
from app.settings import Settings
from app.store.database import Database
from app.store.schema import migrate
from tests.fixtures.local import Local
from tests.fixtures.servers import PgBouncer, Redis
from tests.fixtures.topics import rows


@pytest.fixture
def pooled_url(postgres):
    with PgBouncer(postgres) as pgbouncer:
        yield pgbouncer.url(postgres.new_database().rpartition("/")[2])


def test_the_whole_loop_works_through_pgbouncer(deploy, pooled_url):
    with Local(deploy(database_url=pooled_url)) as api:
        corpus = api.upload(rows())
        model = api.discover(corpus)
        api.edit(model, "rename", intent_id=api.intents(model)["refund"]["id"], name="money_back")

        assert api.classify(model, ["refund my money back"])[0]["intent"]["name"] == "money_back"
        assert len(api.export(model)) == corpus["n_utterances"]
        assert api.erase(corpus, utterance_ids=[api.rows(corpus)[0]["id"]]) == 1


def test_settings_hold_in_each_transaction_and_nothing_is_left_on_a_shared_server(pooled_url):
    database = Database.at(pooled_url)
    for _ in range(10):  # The driver prepares a statement on its sixth use.
        with database.reading() as session:
            assert session.scalar(text("SELECT current_setting('idle_in_transaction_session_timeout')")) == "2min"
            session.commit()
    with psycopg.connect(pooled_url) as neighbour:
        assert neighbour.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("0",)
        assert neighbour.execute("SELECT name FROM pg_prepared_statements").fetchall() == []


def test_a_urls_own_options_choose_the_schema(postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE SCHEMA bots")
        migrate(Database.at(f"{url}?options=-csearch_path%3Dbots"))
        schemas = connection.execute("SELECT schemaname FROM pg_tables WHERE tablename = 'utterances'").fetchall()

    assert schemas == [("bots",)]


def test_a_valkey_url_reaches_a_server_of_that_protocol():
    with Redis() as server:
        assert Broker(server.url().replace("redis:", "valkey:")).publish("job_1", DEFAULT_QUEUE)


@pytest.mark.parametrize(
    "url",
    [
        "sentinel://:secret@127.0.0.1:26379/0",
        "127.0.0.1:6379",
        "redis://:secret@127.0.0.1:port/0",
        "redis://:secret@127.0.0.1/jobs",
        "redis://:secret@127.0.0.1/0?colour=red",
        "redis://127.0.0.1/0;memory://",
    ],
)
def test_a_broker_url_that_cannot_be_used_is_refused_at_start(tmp_path, url):
    with pytest.raises(InvalidError, match="INTENTSCOPE_BROKER_URL") as refusal:
        prepare(Settings(data_dir=tmp_path, broker_url=url))
    assert "secret" not in str(refusal.value)
