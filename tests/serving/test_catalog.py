import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.serving.catalog import Catalog
from app.serving.traffic import TrafficSaver
from app.store import Store
from tests.fixtures.client import ok, refused
from tests.fixtures.topics import rows


@pytest.fixture(scope="module")
def served(deploy):
    with deploy(max_loaded_models=2, max_waiting_texts=1, max_saved_utterances=2) as deployment:
        deployment.api = api = deployment.serve()
        corpus = api.upload(rows())
        deployment.models = [api.discover(corpus, seed=seed) for seed in range(3)]
        yield deployment


def test_models_share_an_encoder_and_the_aliased_one_stays_loaded(served):
    aliased, second, third = served.models
    ok(served.api.put("/v1/aliases/production", json={"model_id": aliased}))
    catalog = Catalog(Store.open(served.settings), served.settings)
    catalog.refresh()
    first_loads = [asyncio.run(catalog.get(model)) for model in (aliased, second, third)]

    assert len({id(loaded.batcher) for loaded in first_loads}) == 1
    assert asyncio.run(catalog.get("production")) is first_loads[0]
    assert asyncio.run(catalog.get(second)) is not first_loads[1]


def test_overload_gets_a_429_with_retry_after(served):
    def classify(_):
        return served.api.post(f"/v1/models/{served.models[0]}/classify", json={"texts": ["refund my money"] * 5000})

    with ThreadPoolExecutor(8) as pool:
        answers = {response.status_code: response for response in pool.map(classify, range(16))}

    assert set(answers) == {200, 429}
    assert "Too many texts" in refused(answers[429], 429)
    assert answers[429].headers["Retry-After"] == "1"


def test_saved_traffic_stops_at_its_cap(served):
    corpus = ok(served.api.post("/v1/corpora"), 201)
    saver = TrafficSaver(Store.open(served.settings), served.settings.max_saved_utterances)
    for texts in (["one"], ["two", "three"], ["four"]):
        saver.keep(corpus["id"], texts)
        saver.save()

    assert [row["text"] for row in served.api.items(f"/v1/corpora/{corpus['id']}/utterances")] == ["one", "two"]
    imports = served.api.items(f"/v1/corpora/{corpus['id']}/imports")
    assert [each["n_added"] for each in imports if each["source"] == "traffic"] == [2]


def test_the_fp32_setting_holds_for_jobs_and_for_serving(deploy):
    with deploy(fp32=True) as deployment:
        api = deployment.serve()
        model = api.discover(api.upload(rows()))
        catalog = Catalog(Store.open(deployment.settings), deployment.settings)

        assert ok(api.get(f"/v1/models/{model}"))["precision"] == "f32"
        assert asyncio.run(catalog.get(model)).batcher.encoder.precision == "f32"
