import pytest

from tests.fixtures.client import ok, refused
from tests.fixtures.topics import rows, topic_of

ENDLESS = {"method": "cocoid", "n_intents": 4, "params": {"epochs": 1000, "patience": 1000, "batch_size": 8}}


def test_a_job_finds_known_and_new_intents(api, model):
    intents = api.items(f"/v1/models/{model}/intents")

    assert {intent["name"] for intent in intents if intent["known"]} == {"refund", "delivery"}
    assert sorted(topic_of(intent["examples"][0]) for intent in intents) == [
        "delivery",
        "invoice",
        "password",
        "refund",
    ]
    assert [intent["size"] for intent in intents] == sorted((intent["size"] for intent in intents), reverse=True)
    assert all(intent["keywords"] and 36 <= intent["size"] <= 40 for intent in intents)


def test_a_model_reports_how_it_was_made(api, corpus, model):
    read = ok(api.get(f"/v1/models/{model}"))
    job = ok(api.get(f"/v1/jobs/{read['job_id']}"))

    assert (read["method"], read["encoder"], read["corpus_id"]) == ("neighbors", "tiny", corpus["id"])
    assert (read["n_intents"], read["n_known"], read["n_new"], read["n_utterances"]) == (4, 2, 2, 160)
    assert read["curves"]
    assert (job["status"], job["progress"], job["error"], job["model_id"]) == ("succeeded", 1, None, model)
    assert job in api.items("/v1/jobs", corpus_id=corpus["id"], limit=1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"n_intents": 1}, "already make 2"),
        ({"n_intents": 0}, "n_intents"),
        ({"method": "lda"}, "'neighbors', 'cocoid' or 'cdac_plus'"),
        ({"encoder": "/etc"}, "fast, accurate"),
        ({"seed": -1}, "seed"),
        ({"k": 3}, "k: Extra inputs"),
        ({"params": {"colour": 1}}, "params.colour"),
        ({"method": "cocoid", "params": {"epochs": 0}}, "params.epochs"),
        ({"corpus_id": "a\0b"}, "NUL"),
    ],
)
def test_an_impossible_job_is_refused_with_its_cause(api, corpus, change, cause):
    before = api.items("/v1/jobs")

    assert cause in refused(api.post("/v1/jobs", json={"corpus_id": corpus["id"], **change}), 422)
    assert api.items("/v1/jobs") == before


def test_an_empty_corpus_cannot_start_a_job(api):
    empty = ok(api.post("/v1/corpora"), 201)

    assert "no utterances" in refused(api.post("/v1/jobs", json={"corpus_id": empty["id"]}), 422)


def test_a_base_model_must_be_of_the_same_corpus(api, model):
    request = {"corpus_id": api.upload(rows())["id"], "base_model_id": model}

    assert "belongs to the corpus" in refused(api.post("/v1/jobs", json=request), 422)


def test_a_running_job_reports_progress_and_checkpoints_and_can_be_cancelled(api):
    corpus = api.upload(rows())
    running, waiting = api.start_job(corpus, **ENDLESS), api.start_job(corpus)
    seen = api.job_when(running, lambda job: job["checkpoints"] and job["eta_seconds"])

    assert (seen["status"], 0 < seen["progress"] < 1) == ("running", True)
    assert "Cancel it first" in refused(api.delete(f"/v1/jobs/{running['id']}"), 409)
    assert running["id"] in refused(api.delete(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}"), 409)
    for job in (waiting, running):
        assert ok(api.post(f"/v1/jobs/{job['id']}/cancel"))["status"] == "cancelled"
        ok(api.delete(f"/v1/jobs/{job['id']}"), 204)
    assert api.items("/v1/models", corpus_id=corpus["id"]) == []


def test_a_job_sees_the_corpus_as_it_was_at_submission(api):
    corpus = api.upload(rows())
    blocker, job = api.start_job(corpus, **ENDLESS), api.start_job(corpus)
    first, *_, last = api.items(f"/v1/corpora/{corpus['id']}/utterances")
    labels = [{"utterance_id": first["id"], "label": None}, {"utterance_id": last["id"], "label": "late"}]
    ok(api.put(f"/v1/corpora/{corpus['id']}/labels", json={"labels": labels}))
    api.add(corpus, [("fix my broken brake", "repair")])
    ok(api.post(f"/v1/jobs/{blocker['id']}/cancel"))
    model = api.finished(job)["model_id"]

    assert [(row["text"], row["label"]) for row in api.export(model)] == rows()
    assert ok(api.get(f"/v1/models/{model}"))["n_utterances_since"] == 1


def test_a_rerun_encodes_only_new_texts(api):
    corpus = api.upload(rows())
    first = api.discover(corpus)
    api.add(corpus, [*rows(topics=["repair"], size=8), *rows(size=2)])
    second = api.discover(corpus)

    assert [ok(api.get(f"/v1/models/{model}"))["n_encoded"] for model in (first, second)] == [160, 8]


def test_a_failed_job_says_why(api, corpus):
    job = api.finished(api.start_job(corpus, method="cocoid", params={"trainable_layers": 9}, base_model_id=None))

    assert (job["status"], job["model_id"]) == ("failed", None)
    assert "trainable_layers" in job["error"]


def test_a_retry_with_the_same_key_starts_no_second_job(api, corpus):
    request, headers = {"corpus_id": corpus["id"], "encoder": "tiny"}, {"Idempotency-Key": "job-1"}
    first, second = (ok(api.post("/v1/jobs", json=request, headers=headers), 202) for _ in range(2))
    ok(api.post(f"/v1/jobs/{first['id']}/cancel"))

    assert first["id"] == second["id"]
    assert "another job" in refused(api.post("/v1/jobs", json=request | {"seed": 1}, headers=headers), 422)
