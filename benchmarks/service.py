"""The service as users run it. Benchmarks measure it over HTTP."""

import argparse
import csv
import hashlib
import io
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from app.api.common import MAX_BATCH
from app.cli.client import Client
from app.store.database import chunks
from benchmarks import datasets

COMMAND = str(Path(sys.executable).with_name("intentscope"))


def parser(description: str | None, encoder: str = "accurate") -> argparse.ArgumentParser:
    options = datasets.parser(description)
    options.add_argument("--data-dir", type=Path, required=True, help="the service's; a later run reuses its contents")
    options.add_argument("--encoder", default=encoder)
    return options


@contextmanager
def listening(command: Sequence[str], **environment: str) -> Iterator[tuple[int, int]]:
    """Run a server that takes `--port` and answers /healthz. Gives its port and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [*command, "--port", str(port)], env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with suppress(httpx2.TransportError):
                    httpx2.get(f"http://127.0.0.1:{port}/healthz", trust_env=False)
                    break
                time.sleep(0.1)
            else:
                raise subprocess.CalledProcessError(server.returncode, command)
            yield port, server.pid
        finally:
            server.terminate()


class Service(Client):
    def __init__(self, port: int, pid: int) -> None:
        super().__init__(f"http://127.0.0.1:{port}", None, local=True)
        self.port, self.pid = port, pid

    def corpus_of(self, texts: Iterable[str], labels: Iterable[str | None], name: str = "log") -> str:
        file = io.StringIO()
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        corpus = self.call("POST", "/corpora", files={"file": ("log.csv", file.getvalue())}, data={"name": name})
        return str(corpus.json()["id"])

    def classify(self, model_id: str, texts: Sequence[str]) -> list[Any]:
        bodies = ({"texts": batch, "top_k": 1} for batch in chunks(texts, MAX_BATCH))
        answers = (self.call("POST", f"/models/{model_id}/classify", json=body) for body in bodies)
        return [result for answer in answers for result in answer.json()["results"]]

    def ranked_first(self, model_id: str, texts: Sequence[str]) -> list[str]:
        return [result["ranking"][0]["id"] for result in self.classify(model_id, texts)]

    def edit(self, model_id: str, kind: str, **change: Any) -> Any:
        body = {"kind": kind, **change}
        return self.call("POST", f"/models/{model_id}/edits", json=body, headers={"If-Match": "*"}).json()


@contextmanager
def serving(data_dir: Path, **environment: str) -> Iterator[Service]:
    """Other settings, such as the database, come from the environment."""
    command = [COMMAND, "serve", "--data-dir", str(data_dir)]
    with listening(command, **{"INTENTSCOPE_LOG_LEVEL": "WARNING", **environment}) as (port, pid):
        yield Service(port, pid)


class Uploaded:
    """A corpus whose jobs differ in their labels. It stays in the data directory, and so do its cached embeddings."""

    def __init__(self, service: Service, texts: Sequence[str], encoder: str) -> None:
        self.service, self.encoder = service, encoder
        name = hashlib.sha256(repr(list(texts)).encode()).hexdigest()
        stored = {corpus["name"]: corpus["id"] for corpus in service.items("/corpora")}
        self.id = stored.get(name) or service.corpus_of(texts, [None] * len(texts), name)
        self.rows = {row["id"]: number for number, row in enumerate(service.items(f"/corpora/{self.id}/utterances"))}
        """The number of each utterance, by its id."""

    def fit(self, labels: Sequence[str | None], seed: int, **options: Any) -> Any:
        """Run a job with these labels and no others, and give its model."""
        rows = zip(self.service.items(f"/corpora/{self.id}/utterances"), labels, strict=True)
        changes = ({"utterance_id": row["id"], "label": label} for row, label in rows if label != row["label"])
        for chunk in chunks(changes, MAX_BATCH):
            self.service.call("PUT", f"/corpora/{self.id}/labels", json={"labels": chunk})
        job = {"corpus_id": self.id, "encoder": self.encoder, "seed": seed, "base_model_id": None}
        return self.service.run_job(job | options)

    @contextmanager
    def fitted(self, labels: Sequence[str | None], seed: int, **options: Any) -> Iterator[Any]:
        """As `fit`, but the model is deleted after use."""
        yield (model := self.fit(labels, seed, **options))
        self.service.call("DELETE", f"/models/{model['id']}")


def show(name: str, figures: Mapping[str, Any]) -> None:
    shown = (f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items())
    print(f"{name}: {', '.join(shown)}", flush=True)
