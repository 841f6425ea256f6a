"""Large bodies take another path than small ones, and must get the same answers."""

import asyncio
import json
import socket
import threading

import pytest
from fastapi import APIRouter, FastAPI
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError, field_validator

from app.api.bodies import SMALL_BODY, Room, with_large_bodies
from app.api.common import Body
from app.store import paging
from tests.fixtures.client import ok, refused
from tests.fixtures.servers import eventually
from tests.fixtures.topics import rows, sentences

JSON = {"Content-Type": "application/json"}


def padded(body):
    return json.dumps(body) + " " * SMALL_BODY


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/models/{}/classify", {"texts": ["refund my money"], "top_k": 2}),
        ("/v1/models/{}/classify", {"texts": ["refund", 5], "topk": 2}),
        ("/v1/models/{}/classify", {"texts": ["half a pair \ud83d"]}),
        ("/v1/models/{}/classify", ["refund"]),
        ("/v1/models/{}/model/parse", {"text": "refund my money", "metadata": {"channel": "web"}}),
        ("/v1/models/{}/edits", {"kind": "rename", "intent_id": "int_absent", "name": "other"}),
        ("/v1/models/{}/edits", {"kind": "unheard of"}),
        ("/v1/jobs", {"corpus_id": "cor_absent", "seed": None, "method": "cocoid", "params": {"epochs": 2}}),
        ("/v1/jobs", {"corpus_id": "cor_absent", "params": {"unheard of": 1}}),
    ],
)
def test_a_large_body_gets_the_answer_of_a_small_one(api, unedited_model, path, body):
    small, large = (
        api.post(path.format(unedited_model), content=content, headers=JSON | {"If-Match": "*"})
        for content in (json.dumps(body), padded(body))
    )

    assert (large.status_code, large.json()) == (small.status_code, small.json())


def test_a_large_body_must_say_that_it_is_json(api):
    assert "Content-Type" in refused(api.post("/v1/jobs", content=padded({}), headers={"Content-Type": "text/x"}), 422)


def test_a_flood_of_unknown_keys_is_refused_unread(api):
    assert "1,000 keys" in refused(api.post("/v1/jobs", json=dict.fromkeys(map(str, range(250_000)))), 422)


def test_a_large_answer_keeps_the_order_of_its_texts(api, unedited_model):
    texts = [sentences(topic, 1, seed=1)[0] for topic in ("refund", "delivery", "delivery")]
    results = ok(api.post(f"/v1/models/{unedited_model}/classify", json={"texts": texts * 1500}))["results"]

    assert [result["ranking"][0]["name"] for result in results] == ["refund", "delivery", "delivery"] * 1500


def counted(api, name, **labels):
    samples = (each for family in text_string_to_metric_families(api.get("/metrics").text) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_a_long_request_stops_when_its_client_leaves(api, unedited_model):
    def texts_and_requests():
        requests = counted(api, "intentscope_request_seconds_count", route="classify")
        return counted(api, "intentscope_classified_texts_total"), requests

    body = json.dumps({"texts": ["refund my money " * 200] * 10_000})
    head = f"POST /v1/models/{unedited_model}/classify HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    texts, requests = texts_and_requests()
    with socket.create_connection(("127.0.0.1", api.base_url.port)) as connection:
        connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        eventually(lambda: texts_and_requests()[0] > texts)
    eventually(lambda: texts_and_requests()[1] > requests)

    assert texts_and_requests()[0] < texts + 10_000


def test_a_payload_cannot_ask_for_an_answer_many_times_its_size(api, unedited_model):
    text = "/buy" + json.dumps({"k" * 2000: [0] * 101})

    assert "100 entities" in refused(api.post(f"/v1/models/{unedited_model}/model/parse", json={"text": text}), 422)


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ({"data": dict.fromkeys(map(str, range(65)), "a")}, "Too many fields"),
        ({"data": {"name": "a" * 70_000}}, "64KB"),
        ({"files": [("file", ("log.csv", b"text"))] * 9}, "Too many files"),
    ],
)
def test_a_form_holds_little_besides_its_file(api, form, reason):
    assert reason in refused(api.post("/v1/corpora", **form), 400)


def test_a_large_body_is_validated_once_and_not_on_the_event_loop():
    threads, router, app = [], APIRouter(), FastAPI()

    class Watched(Body):
        text: str

        @field_validator("text")
        @classmethod
        def note_thread(cls, text):
            threads.append(threading.current_thread())
            return text

    @router.post("/")
    async def handle(body: Watched):
        return [thread is threading.current_thread() for thread in threads]

    app.include_router(with_large_bodies(router))
    app.state.room = Room(2**20)

    assert TestClient(app).post("/", json={"text": "a" * SMALL_BODY}).json() == [False]


def test_every_list_stops_at_its_first_bad_item():
    class Inner(Body):
        numbers: list[int]

    class Outer(Body):
        groups: list[list[Inner]] | None = None

    with pytest.raises(ValidationError) as raised:
        Outer(groups=[[{"numbers": ["a", "b"]}] * 2] * 2)

    assert [error["loc"] for error in raised.value.errors()] == [("groups", 0, 0, "numbers", 0)]


def test_a_body_waits_for_room_while_a_smaller_one_passes():
    room, events = Room(10), []

    async def handle(name, size):
        async with room.taken(size):
            events.append(f"{name} starts")
            await asyncio.sleep(0)
            events.append(f"{name} ends")

    async def together():
        await asyncio.gather(handle("first", 6), handle("second", 6), handle("small", 4))

    asyncio.run(together())

    assert events == ["first starts", "small starts", "first ends", "small ends", "second starts", "second ends"]


def test_a_page_of_long_rows_ends_early_and_the_list_and_the_export_go_on(local, monkeypatch):
    monkeypatch.setattr(paging, "MAX_CHARACTERS", 1000)
    corpus = local.upload(rows())
    page = ok(local.get(f"/v1/corpora/{corpus['id']}/utterances", params={"limit": 1000}))
    lengths = [len(row["text"]) for row in page["items"]]

    assert sum(lengths[:-1]) < 1000 <= sum(lengths)
    assert [row["text"] for row in local.rows(corpus)] == [text for text, _ in rows()]
    assert [row["text"] for row in local.export(local.discover(corpus))] == [text for text, _ in rows()]
