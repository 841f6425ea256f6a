"""A job with a language model: a real small one, and a stand-in that misbehaves."""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from pydantic import ValidationError

from app.settings import Settings
from app.store import Store, encoders
from models.encoding.source import BUILT_IN
from tests.fixtures.client import ok
from tests.fixtures.deployments import traces
from tests.fixtures.local import Local
from tests.fixtures.servers import Server, free_port
from tests.fixtures.support_questions import QUESTIONS
from tests.fixtures.topics import rows

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class Endpoint(ThreadingHTTPServer):
    """Answers with the status and the body that `respond` gives for a request, which it keeps."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.closing = [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        if answer := self.server.respond(request):
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())
        else:
            self.server.closing.wait()

    def log_message(self, *_):
        pass


def completion(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(scope="module")
def service(deploy, fast_folder):
    deployment = deploy()
    encoders.save(Store.open(deployment.settings), BUILT_IN["fast"].revision, fast_folder)
    with Local(deployment) as api:
        yield api


def discover(service, monkeypatch, corpus, url, encoder="tiny", n_intents=4, model="mock", timeout=300):
    for name, value in {"llm_url": url, "llm_model": model, "llm_timeout_seconds": timeout}.items():
        monkeypatch.setattr(service.deployment.settings, name, value)
    model_id = service.discover(corpus, encoder=encoder, n_intents=n_intents, base_model_id=None)
    return service.intents(model_id), ok(service.get(f"/v1/models/{model_id}"))["language_model"]


def test_it_gets_a_few_cleaned_examples_once_and_an_erasure_reaches_its_answers(service, endpoint, monkeypatch):
    def respond(request):
        words = request["messages"][-1]["content"].splitlines()[1].split()[2:6]
        if "edit" not in made:  # An edit and a classification go through while the job waits for this answer.
            made["edit"] = service.edit(other, "accept", intent_id=service.intents(other)["refund"]["id"])
            made["answer"] = service.classify(other, ["refund"])
        return completion(f"Name: {' '.join(words)}\nDescription: {' '.join(words * 3)} quokka.")

    made, other = {}, service.discover(service.upload(rows()))
    endpoint.respond = respond
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-endpoint")
    corpus = service.upload([(f"{text} anna@example.com", label) for text, label in rows()])
    intents, use = discover(service, monkeypatch, corpus, endpoint.url)

    assert use == {"model": "mock", "n_answered": 4, "n_cached": 0, "n_failed": 0}
    assert sorted(name.count("_") for name in intents) == [0, 0, 3, 3]
    assert all(each["description"].endswith("quokka.") for each in intents.values())
    assert [request["messages"][-1]["content"].count(" EMAIL") for request in endpoint.requests] == [5] * 4
    assert not re.search("anna@|another-endpoint", str(endpoint.requests))

    again, use = discover(service, monkeypatch, corpus, endpoint.url)
    assert (again.keys(), use["n_cached"], len(endpoint.requests)) == (intents.keys(), 4, 4)

    quoted = {text for each in intents.values() for text in each["examples"][:1]}
    service.erase(corpus, utterance_ids=[row["id"] for row in service.rows(corpus) if row["text"] in quoted])
    assert traces(service.deployment, "quokka") == []


def test_a_refusal_a_timeout_or_nonsense_leaves_our_own_names(service, endpoint, monkeypatch):
    corpus = service.upload(rows())
    ours, use = discover(service, monkeypatch, corpus, None)
    assert use is None

    faults = {
        "refusal": (completion(None), 0),
        "wrong key": ((401, {"error": {"message": "no"}}), 4),
        "other shape": ((200, {"choices": [7]}), 4),
        "silence": (None, 4),
    }
    for fault, (answer, n_failed) in faults.items():
        endpoint.respond = lambda _, answer=answer: answer
        intents, use = discover(
            service, monkeypatch, corpus, endpoint.url, model=fault, timeout=300 if answer else 0.05
        )
        assert {name: each["description"] for name, each in intents.items()} == {
            name: each["description"] for name, each in ours.items()
        }
        assert use["n_failed"] == n_failed
    assert sum(request["model"] == "wrong key" for request in endpoint.requests) == 3


def test_an_endpoint_needs_a_model():
    with pytest.raises(ValidationError, match="INTENTSCOPE_LLM_URL"):
        Settings(llm_url="http://localhost:11434/v1")


class TransformersServer(Server):
    def __init__(self):
        self.port, self.options = free_port(), {}
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL, "--device", "cpu"]
        self.command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(self.port)]

    def answers(self):
        assert self.process.poll() is None
        return httpx2.get(f"{self.url}/health", trust_env=False).is_success


def test_a_real_server_with_a_small_model_words_the_intents(service, monkeypatch):
    from huggingface_hub import snapshot_download

    snapshot_download(
        SMALL_MODEL, allow_patterns=["config.json", "generation_config.json", "token*", "model.safetensors"]
    )
    corpus = service.upload([(text, None) for topic in ("battery_fault", "opening_hours") for text in QUESTIONS[topic]])
    ours, _ = discover(service, monkeypatch, corpus, None, "fast", 2)
    with TransformersServer() as server:
        intents, use = discover(service, monkeypatch, corpus, f"{server.url}/v1", "fast", 2, SMALL_MODEL)

    assert (use["n_answered"], use["n_failed"]) == (2, 0)
    assert {each["description"] for each in intents.values()} != {each["description"] for each in ours.values()}
    assert all(re.fullmatch(r"\w+", name) for name in intents)
