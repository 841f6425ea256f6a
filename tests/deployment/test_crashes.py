"""Processes of a cluster are killed, frozen and stopped."""

import signal
from contextlib import contextmanager

import psutil
import psycopg
import pytest

from tests.deployment.system import has_ended, outcome, process_of
from tests.fixtures.servers import eventually
from tests.fixtures.topics import rows


@contextmanager
def blocking_the_last_write(cluster):
    """Gives a function that waits until a job has stored its files and members, and is about to publish them."""
    with psycopg.connect(cluster.settings.database_url) as connection:
        connection.execute("LOCK TABLE intents IN SHARE MODE")
        waiting = "SELECT 1 FROM pg_locks WHERE relation = 'intents'::regclass AND NOT granted"
        yield lambda: eventually(lambda: connection.execute(waiting).fetchone())


def freeze(cluster, processes):
    """At a moment when they hold no lock, which PostgreSQL would take from them only after two minutes."""
    locks = "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid'"

    def frozen_outside_a_transaction():
        for process in processes:
            process.resume()
        for process in processes:
            process.suspend()
        with psycopg.connect(cluster.settings.database_url) as connection:
            return not connection.execute(locks).fetchone()

    eventually(frozen_outside_a_transaction)


def test_a_job_killed_as_it_starts_and_as_it_saves_gives_one_whole_model(cluster, start_worker):
    start_worker()
    with blocking_the_last_write(cluster) as await_saving:
        job = cluster.api.start_job(cluster.corpus)
        process_of(job, attempt=1).kill()
        await_saving()
        process_of(job, attempt=2).kill()

    assert outcome(cluster.api, job) == ("succeeded", 3)
    eventually(
        lambda: (job["id"], "succeeded") in {(e["job_id"], e["status"]) for e in cluster.logged("Attempt ended")}
    )
    assert [(row["text"], row["label"]) for row in cluster.api.export(cluster.api.finished(job)["model_id"])] == rows()
    cluster.assert_sound()


def test_another_worker_finishes_the_jobs_of_a_killed_one(cluster, start_worker, hub):
    worker = start_worker(worker_concurrency=2)
    with hub.holding(), blocking_the_last_write(cluster) as await_saving:
        jobs = [cluster.api.start_job(cluster.corpus, encoder=encoder) for encoder in ("held", "tiny")]
        hub.await_jobs()
        await_saving()
        orphans = [process_of(job, attempt=1) for job in jobs]
        worker.kill()
        eventually(lambda: all(map(has_ended, orphans)))
    start_worker(worker_concurrency=2)

    assert [outcome(cluster.api, job) for job in jobs] == [("succeeded", 2)] * 2
    cluster.assert_sound()


def test_a_worker_frozen_past_its_lease_changes_nothing_when_it_wakes(cluster, start_worker, hub):
    worker = psutil.Process(start_worker().pid)
    with hub.holding():
        job = cluster.api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        first = process_of(job, attempt=1)
        freeze(cluster, [worker, first])
        start_worker()
        hub.await_jobs(2)
        second = process_of(job, attempt=2)
        second.suspend()
    first.resume()  # It has the field to itself: its worker sleeps on, and so does its successor.
    eventually(lambda: has_ended(first))
    worker.resume()
    meanwhile = cluster.api.job_when(job, bool)
    second.resume()

    assert (meanwhile["status"], meanwhile["stage"]) == ("running", "preparing the encoder")
    assert outcome(cluster.api, job) == ("succeeded", 2)
    cluster.assert_sound()


def test_a_job_that_always_crashes_stops_at_the_attempt_cap(cluster, start_worker):
    start_worker()
    job = cluster.api.start_job(cluster.corpus)
    for attempt in (1, 2, 3):
        process_of(job, attempt).kill()

    assert outcome(cluster.api, job) == ("failed", 3)
    assert "given up after 3 attempts. Its process was killed" in cluster.api.finished(job)["error"]
    cluster.assert_sound()


def test_a_stalled_job_is_stopped(cluster, start_worker, hub):
    start_worker(stall_seconds=2)
    with hub.holding():
        job = cluster.api.finished(cluster.api.start_job(cluster.corpus, encoder="held"))

        assert (job["status"], job["error"]) == ("failed", "The job made no progress for 2 seconds and was stopped.")
        cluster.assert_sound()


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_a_graceful_shutdown_costs_no_attempt(cluster, start_worker, hub, stop_signal):
    worker = start_worker(max_attempts=1)
    with hub.holding():
        job = cluster.api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        process = process_of(job, attempt=1)
        process.terminate()  # As systemd does, which signals every process of a service.
        worker.send_signal(stop_signal)
        worker.wait()

    assert has_ended(process)
    assert cluster.api.job_when(job, bool)["status"] == "queued"
    assert cluster.leftovers() == [job["id"]]
