"""Several API processes and workers at once."""

import psutil

from app.runtime.queueing import DEFAULT_QUEUE, Broker
from tests.deployment.system import many_rows, outcome
from tests.fixtures.client import as_csv, ok
from tests.fixtures.deployments import stop
from tests.fixtures.servers import eventually
from tests.fixtures.topics import rows, sentences


def test_two_workers_run_two_jobs_at_once_and_each_only_once_however_often_it_is_delivered(cluster, start_worker, hub):
    api, broker = cluster.api, Broker(cluster.settings.broker_url)
    corpus = api.upload(rows())
    with hub.holding():
        jobs = [api.start_job(corpus, encoder="held") for _ in range(2)]
        assert all(broker.publish(job["id"], DEFAULT_QUEUE) for job in jobs * 3)
        start_worker(), start_worker()
        hub.await_jobs(2)

    assert [outcome(api, job) for job in jobs] == [("succeeded", 1)] * 2
    with broker.celery.connection() as connection:
        eventually(lambda: not connection.default_channel.client.llen(DEFAULT_QUEUE))
    started = [entry["job_id"] for entry in cluster.logged("Job started")]
    assert [started.count(job["id"]) for job in jobs] == [1, 1]
    cluster.assert_sound()


def test_a_fine_tuning_job_waits_for_a_gpu_worker_and_says_so(cluster, start_worker):
    api = cluster.api
    tuning, plain = (api.start_job(cluster.corpus, method=name, encoder="absent") for name in ("cocoid", "neighbors"))
    assert api.job_when(plain, lambda job: job["warning"])["warning"].endswith("Start one with `intentscope worker`.")

    start_worker()
    api.finished(plain)
    waiting = api.job_when(tuning, lambda job: job["warning"])
    assert waiting["status"] == "queued"
    assert waiting["warning"].endswith("Start one with `intentscope worker --gpu`.")

    start_worker("--gpu")
    assert api.finished(tuning)["attempt"] == 1


def test_two_api_processes_follow_each_others_edits_and_aliases(cluster):
    first, second, text = cluster.api, cluster.serve(), sentences("refund", 1)
    ok(first.put("/v1/aliases/live", json={"model_id": cluster.model}))
    (intent,) = second.intent_ids("live", text)

    edit = first.edit("live", "rename", intent_id=intent, name="money_back")
    eventually(lambda: second.classify("live", text)[0]["intent"]["name"] == "money_back")
    second.edit("live", "undo", revision=edit["revision"])
    eventually(lambda: first.classify("live", text)[0]["intent"]["name"] == "refund")
    ok(first.delete("/v1/aliases/live"), 204)
    eventually(lambda: second.post("/v1/models/live/classify", json={"texts": text}).status_code == 404)
    stop(second.process)


def test_an_api_process_that_classifies_has_not_loaded_torch(cluster):
    cluster.api.classify(cluster.model, ["where is my parcel"])
    libraries = " ".join(each.path for each in psutil.Process(cluster.api.process.pid).memory_maps())

    assert "libopenvino" in libraries
    assert "libtorch" not in libraries


def test_a_corpus_deleted_during_its_job_leaves_nothing(cluster, start_worker):
    start_worker()
    corpus = cluster.api.upload(rows())
    job = cluster.api.start_job(corpus)
    cluster.api.job_when(job, lambda now: now["progress"] >= 0.01)
    ok(cluster.api.delete(f"/v1/corpora/{corpus['id']}", params={"cascade": True}), 204)

    assert cluster.api.get(f"/v1/jobs/{job['id']}").status_code == 404
    cluster.assert_sound()


def test_a_job_is_unmoved_by_a_million_rows_that_arrive_during_it(cluster, start_worker, hub):
    start_worker()
    api, corpus = cluster.api, cluster.api.upload(rows())
    with hub.holding():
        job = api.start_job(corpus, encoder="held")
        hub.await_jobs()
        upload = {"file": ("large.csv", as_csv(many_rows(1_000_000)))}
        ok(api.post(f"/v1/corpora/{corpus['id']}/files", files=upload))

    assert outcome(api, job) == ("succeeded", 1)
    model = ok(api.get(f"/v1/models/{api.finished(job)['model_id']}"))
    assert (model["n_utterances"], model["n_utterances_since"]) == (160, 1_000_000)
    cluster.assert_sound()


def test_metrics_show_the_depth_and_the_age_of_the_queue(cluster):
    def queue():
        metrics = dict(line.rsplit(" ", 1) for line in cluster.api.get("/metrics").text.splitlines())
        return float(metrics['intentscope_jobs{status="queued"}']), float(metrics["intentscope_queue_age_seconds"])

    assert queue() == (0, 0)
    cluster.api.start_job(cluster.corpus)
    depth, age = queue()

    assert depth == 1
    assert 0 < age < queue()[1]
