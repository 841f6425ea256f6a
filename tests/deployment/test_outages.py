"""What a cluster depends on goes away."""

import time
from contextlib import contextmanager
from unittest.mock import Mock

from app.errors import UnavailableError
from app.store import leases
from tests.deployment.system import LEASE_SECONDS, outcome
from tests.fixtures.client import ok, refused
from tests.fixtures.servers import eventually
from tests.fixtures.topics import sentences
from worker.reporting import Reporter

TEXTS = [*sentences("refund", 2, seed=1), *sentences("invoice", 2, seed=1)]


@contextmanager
def down(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def test_redis_restarted_empty_loses_no_job_and_classifying_goes_on(cluster, start_worker, redis, hub):
    api, answers = cluster.api, cluster.api.classify(cluster.model, TEXTS)
    start_worker(worker_concurrency=2)
    with hub.holding():
        running = api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        with down(redis):
            unsent = api.start_job(cluster.corpus)

            assert api.classify(cluster.model, TEXTS) == answers
            assert "No worker" in api.job_when(unsent, lambda job: job["warning"])["warning"]
        assert outcome(api, unsent) == ("succeeded", 1)

    assert outcome(api, running) == ("succeeded", 1)
    cluster.assert_sound()


def test_a_worker_stops_when_asked_while_redis_is_down(cluster, start_worker, redis, hub):
    worker = start_worker(max_attempts=1)
    with hub.holding():
        job = cluster.api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        with down(redis):
            worker.terminate()
            worker.wait(60)

    assert cluster.api.job_when(job, bool)["status"] == "queued"


def test_a_database_outage_longer_than_the_lease_stops_neither_a_job_nor_classifying(
    cluster, start_worker, own_postgres, hub
):
    api, answers = cluster.api, cluster.api.classify(cluster.model, TEXTS)
    start_worker(max_attempts=1)
    with hub.holding():
        job = api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        with down(own_postgres):
            time.sleep(LEASE_SECONDS + 1)

            assert api.classify(cluster.model, TEXTS) == answers
            assert "not available" in refused(api.post("/v1/corpora"), 503)
            assert [api.get(path).status_code for path in ("/healthz", "/metrics", "/readyz")] == [200, 200, 503]
        ok(api.get("/readyz"))

    assert outcome(api, job) == ("succeeded", 1)
    cluster.assert_sound()


def test_a_job_that_needs_the_database_during_an_outage_runs_again_after_it(cluster, start_worker, own_postgres, hub):
    start_worker()
    with hub.holding():
        job = cluster.api.start_job(cluster.corpus, encoder="held")
        hub.await_jobs()
        with down(own_postgres):
            hub.open.set()
            eventually(lambda: cluster.logged("An outage stopped the job"))

    assert outcome(cluster.api, job) == ("succeeded", 2)
    cluster.assert_sound()


def test_an_encoder_that_cannot_be_downloaded_fails_the_job_with_that_reason(cluster, start_worker):
    start_worker()
    job = cluster.api.finished(cluster.api.start_job(cluster.corpus, encoder="absent"))

    assert (job["status"], job["attempt"]) == ("failed", 1)
    assert "example/absent could not be loaded" in job["error"]
    cluster.assert_sound()


def test_a_job_that_cannot_save_checkpoints_still_shows_progress_and_is_not_taken_for_stalled(cluster):
    job = cluster.api.start_job(cluster.corpus)
    lease, checkpoints = leases.claim(cluster.store, job["id"], 600), Mock()
    checkpoints.mirror.side_effect = UnavailableError("The artifact storage is not available.")
    report = Reporter(lease, lease.job(), checkpoints)
    report("embedding", 0.1)
    report("training", 0.5)

    assert ok(cluster.api.get(f"/v1/jobs/{job['id']}"))["progress"] == 0.5
