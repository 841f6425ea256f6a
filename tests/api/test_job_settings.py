"""Jobs on a service whose built-in encoders are the tiny one, and which has no room for a cache."""

import pytest

from tests.fixtures.client import ok
from tests.fixtures.topics import rows

GERMAN = [(f"Wo bleibt eigentlich mein Paket mit der Nummer {number}?", None) for number in range(40)]
ENGLISH = [(f"Where is the parcel that I ordered {number} days ago?", None) for number in range(40)]


@pytest.fixture(scope="module")
def service(deploy, tiny_source):
    encoders = dict.fromkeys(["accurate", "multilingual"], tiny_source.location)
    with deploy(encoders=encoders, embedding_cache_mb=0) as deployment:
        yield deployment.serve()


def chosen_encoder(service, corpus, **options):
    job = service.finished(service.start_job(corpus, encoder="auto", **options))
    assert ok(service.get(f"/v1/models/{job['model_id']}"))["encoder"] == job["encoder"]
    return job["encoder"], job["model_id"]


def test_auto_goes_by_the_language_unless_there_is_a_base_model(service):
    corpus = service.upload(ENGLISH)
    first, english_model = chosen_encoder(service, corpus)
    service.add(corpus, GERMAN)

    assert first == "accurate"
    assert chosen_encoder(service, corpus)[0] == "multilingual"
    assert chosen_encoder(service, corpus, base_model_id=english_model)[0] == "accurate"


def test_embeddings_past_the_limit_are_not_kept(service):
    corpus = service.upload(rows())

    assert [ok(service.get(f"/v1/models/{service.discover(corpus)}"))["n_encoded"] for _ in range(2)] == [160, 160]
