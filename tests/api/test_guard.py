import json
import socket

import pytest

from app.settings import Settings
from app.store import Store
from app.store.schema import migrate
from tests.fixtures.client import Api, ok, refused
from tests.fixtures.topics import rows

FULL, CLASSIFY_ONLY = "full-key-0123456789", "classify-key-0123456789"


@pytest.fixture(scope="module")
def guarded(deploy):
    settings = {"api_keys": [FULL], "classify_keys": [CLASSIFY_ONLY], "max_upload_mb": 2, "max_json_mb": 1}
    with deploy(**settings, allowed_hosts=["intents.example"]) as deployment:
        yield deployment.serve()


def client(guarded, key=None):
    return Api(str(guarded.base_url), headers={"Authorization": f"Bearer {key}"} if key else {})


@pytest.mark.parametrize("key", [None, "wrong", FULL[:-1], FULL + "0"])
def test_without_the_right_key_only_health_and_the_console_answer(guarded, key):
    with client(guarded, key) as stranger:
        for path in ("/v1/corpora", "/v1/models/production", "/metrics"):
            assert "API key" in refused(stranger.get(path), 401)
        assert [stranger.get(path).status_code for path in ("/healthz", "/readyz", "/openapi.json")] == [200] * 3


def test_a_classify_key_can_only_classify(guarded):
    model = guarded.discover(guarded.upload(rows()))
    with client(guarded, CLASSIFY_ONLY) as bot:
        assert bot.classify(model, ["refund my money back", "zebra volcano"])[0]["intent"]["name"] == "refund"
        assert "only classify" in refused(bot.get(f"/v1/models/{model}/export"), 403)

    with client(guarded) as rasa:
        sent = {"token": CLASSIFY_ONLY, "text": "refund my money back", "message_id": "default"}
        assert ok(rasa.post(f"/v1/models/{model}/model/parse", json=sent))["intent"]["name"] == "refund"

    metrics = guarded.get("/metrics").text
    assert 'intentscope_classified_texts_total{outcome="none_of_these"} 1.0' in metrics
    assert 'intentscope_jobs{status="succeeded"} 1.0' in metrics
    assert 'intentscope_request_seconds_count{method="POST",route="classify",status="200"} 1.0' in metrics


@pytest.mark.parametrize(
    ("route", "body"),
    [
        *(
            ("model/parse", json.dumps({"text": "hi", "token": token}))
            for token in (None, "", "wrong", "\ud800", [FULL])
        ),
        *(("model/parse", body) for body in ("", "[]", "[" * 5000)),
        ("model/parse", json.dumps({"token": FULL, "text": "a" * 2**16})),
        ("classify", json.dumps({"token": FULL, "texts": ["hi"]})),
    ],
    ids=lambda value: value[:40],
)
def test_rasas_token_must_be_right_and_in_a_small_body_on_its_own_route(guarded, route, body):
    with client(guarded) as stranger:
        for content in (body, iter([body.encode()])):
            assert "API key" in refused(stranger.post(f"/v1/models/production/{route}", content=content), 401)


@pytest.mark.parametrize(("key", "status"), [("wrong", b"401"), (FULL, b"413")])
def test_a_refusal_comes_before_the_body_is_sent(guarded, key, status):
    head = f"POST /v1/corpora HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {key}\r\nContent-Length: 9999999\r\n\r\n"
    with socket.create_connection(("127.0.0.1", guarded.base_url.port), timeout=60) as connection:
        connection.sendall(head.encode())

        assert connection.recv(12) == b"HTTP/1.1 " + status


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(guarded):
    body = (b" " * 2**16 for _ in range(17))

    assert "1 MB" in refused(guarded.post("/v1/jobs", content=body, headers={"Content-Type": "application/json"}), 413)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:80", 200),
        ("Intents.example", 200),
        ("other.example", 400),
        ("127.0.0.1.other.example", 400),
    ],
)
def test_a_foreign_host_is_refused(guarded, host, status):
    assert guarded.get("/v1/corpora", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
    ],
)
def test_a_write_from_another_site_is_refused(guarded, headers):
    assert "another site" in refused(guarded.post("/v1/corpora", headers=headers), 403)
    ok(guarded.post("/v1/corpora", headers={"Origin": str(guarded.base_url).rstrip("/")}), 201)


def test_any_address_but_loopback_needs_a_key(deploy):
    result = deploy().run("serve", "--host", "0.0.0.0")

    assert result.returncode == 1
    assert "INTENTSCOPE_API_KEYS" in result.stderr


def test_other_accounts_cannot_read_an_open_data_directory(tmp_path):
    tmp_path.chmod(0o755)
    migrate(Store.open(Settings(data_dir=tmp_path)).database)

    assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077 and path.stat().st_size] == []
