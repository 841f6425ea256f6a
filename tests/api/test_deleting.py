import pytest
from sqlalchemy import delete

from app.store import Store
from app.store.tables import Delivery, Utterance
from tests.fixtures.client import ok, refused
from tests.fixtures.deployments import stored_paths, traces
from tests.fixtures.topics import rows


def test_erasing_and_deleting_leave_no_text_behind(api, deployment):
    chats = [(f"chat-{index}", f"{text} corpusword", label) for index, (text, label) in enumerate(rows())]
    secret = [("private", "refund my money erasedword", label) for label in ("refund", "delivery")]
    corpus = api.upload(chats + secret, ("conversation_id", "text", "label"))
    model, path = api.discover(corpus), f"/v1/corpora/{corpus['id']}"
    size = api.intents(model)["refund"]["size"]
    assert "utterances" in traces(deployment, "refund my money erasedword")

    assert api.erase(corpus, conversation_ids=["private"]) == 2
    assert (api.intents(model)["refund"]["size"], len(api.export(model))) == (size - 1, 160)
    assert traces(deployment, "refund my money erasedword") == []

    assert model in refused(api.delete(path), 409)
    ok(api.put("/v1/aliases/holder", json={"model_id": model}))
    assert "holder" in refused(api.delete(path, params={"cascade": True}), 409)
    ok(api.delete("/v1/aliases/holder"), 204)
    ok(api.delete(path, params={"cascade": True}), 204)
    assert traces(deployment, "corpusword") == []
    assert corpus["id"] not in [each.name for each in stored_paths(deployment)]
    refused(api.post(f"/v1/models/{model}/classify", json={"texts": ["refund"]}), 404)


def test_the_retry_of_an_erasure_that_was_cut_short_finishes_it(api, deployment):
    corpus = api.upload([("private", "a half erased text")], ("conversation_id", "text"))
    with Store.open(deployment.settings).database.writing() as session:
        session.execute(delete(Utterance).where(Utterance.corpus_id == corpus["id"]))
        session.execute(delete(Delivery).where(Delivery.import_id == corpus["import_id"]))

    assert api.erase(corpus, conversation_ids=["private"]) == 0
    assert traces(deployment, "a half erased text") == []
    ok(api.delete(f"/v1/corpora/{corpus['id']}"), 204)


def test_a_model_and_then_its_job_and_corpus_can_be_deleted_one_by_one(api, deployment):
    corpus = api.upload(rows())
    model = api.discover(corpus)
    [job] = api.items("/v1/jobs", corpus_id=corpus["id"])

    for path in (f"/v1/models/{model}", f"/v1/jobs/{job['id']}", f"/v1/corpora/{corpus['id']}"):
        ok(api.delete(path), 204)
        refused(api.get(path), 404)
        assert model not in [each.name for each in stored_paths(deployment)]


@pytest.mark.parametrize(
    "route",
    [
        "GET /v1/corpora/nope",
        "DELETE /v1/corpora/nope",
        "GET /v1/jobs/nope",
        "POST /v1/jobs/nope/cancel",
        "GET /v1/models/nope",
        "GET /v1/models/nope/export",
        "GET /v1/models/{model}/intents/nope/utterances",
        "GET /v1/aliases/nope",
        "GET /v1/nope",
    ],
)
def test_an_unknown_id_is_named_in_a_404(api, model, route):
    assert "nope" in refused(api.request(*route.format(model=model).split()), 404)
