import re

from fastapi.testclient import TestClient

from app.api.application import create_app
from app.settings import Settings
from app.store import Store
from app.store.schema import migrate
from tests.fixtures.client import refused
from tests.fixtures.servers import eventually


def test_a_request_keeps_its_id_in_the_answer_and_the_log(api, deployment):
    answer = api.get("/v1/jobs/nope", headers={"X-Request-ID": "bot-7.a"})

    assert answer.headers["X-Request-ID"] == "bot-7.a"
    eventually(lambda: '"request_id": "bot-7.a"' in deployment.log.read_text())


def test_an_id_that_could_hold_anything_is_replaced(api):
    assert re.fullmatch("[0-9a-f]{16}", api.get("/healthz", headers={"X-Request-ID": "a b"}).headers["X-Request-ID"])


def test_an_unexpected_error_carries_the_id_to_look_for(tmp_path):
    settings = Settings(data_dir=tmp_path)
    migrate(Store.open(settings).database)
    app = create_app(settings)
    app.get("/v1/faulty")(lambda: 1 / 0)
    client = TestClient(app, "http://localhost", raise_server_exceptions=False)
    answer = client.get("/v1/faulty", headers={"X-Request-ID": "bot-8"})

    assert "X-Request-ID" in refused(answer, 500)
    assert answer.headers["X-Request-ID"] == "bot-8"
