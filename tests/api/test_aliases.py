import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.serving.batching import LONG_BATCH_COST, TEXT_COST
from tests.fixtures.client import ok, refused
from tests.fixtures.servers import eventually


@pytest.fixture(scope="session")
def other_model(api, corpus):
    return api.discover(corpus, n_intents=2, base_model_id=None)


def point(api, model, **options):
    return api.put("/v1/aliases/production", json={"model_id": model, **options})


def test_an_alias_stands_for_its_model_and_protects_it(api, model):
    ok(point(api, model))

    assert ok(api.get("/v1/models/production"))["id"] == model
    assert api.classify("production", ["refund my money"]) == api.classify(model, ["refund my money"])
    assert "production" in refused(api.delete(f"/v1/models/{model}"), 409)


def test_switching_and_rolling_back_drop_no_request(api, model, other_model):
    def keep_classifying():
        seen = set()
        while not done.is_set():
            seen.update(api.intent_ids("production", ["refund my money back"]))
        return seen

    ok(point(api, model))
    ok(point(api, other_model))
    done, expected = threading.Event(), set()
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_classifying) for _ in range(3)]
        try:
            for target in [model, other_model] * 3:
                assert ok(api.post("/v1/aliases/production/rollback"))["model_id"] == target
                answer = api.intent_ids("production", ["refund my money back"])
                assert answer == api.intent_ids(target, ["refund my money back"])
                expected.update(answer)
        finally:
            done.set()

    assert set().union(*(client.result() for client in clients)) == expected


def test_a_switch_that_would_lose_edits_needs_confirming(api, model, other_model):
    ok(point(api, model))
    api.edit("production", "rename", intent_id=api.intents(model)["refund"]["id"], name="money_back")

    assert "lacks 1 of the edits" in refused(point(api, other_model), 409)
    assert ok(point(api, other_model, confirm=True))["previous_model_id"] == model


def test_only_an_alias_that_opts_in_saves_its_unmatched_traffic(api, model):
    corpus = ok(api.post("/v1/corpora"), 201)
    ok(point(api, model))
    api.classify("production", ["glacier poetry"])
    ok(point(api, model, save_unmatched_to=corpus["id"]))
    api.classify(model, ["quantum banana"])
    api.classify("production", ["refund my money back"] * (LONG_BATCH_COST // TEXT_COST) + ["zebra volcano opera"])

    [saved] = eventually(lambda: api.items(f"/v1/corpora/{corpus['id']}/utterances"))
    assert (saved["text"], bool(saved["timestamp"])) == ("zebra volcano opera", True)
