"""The service as users run it. Benchmarks measure it over HTTP."""

import argparse
import hashlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from benchmarks import datasets
from intentscope import Client, Model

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
        super().__init__(f"http://127.0.0.1:{port}")
        self.port, self.pid = port, pid


@contextmanager
def serving(data_dir: Path, **environment: str) -> Iterator[Service]:
    """Other settings, such as the database, come from the environment."""
    command = [COMMAND, "serve", "--data-dir", str(data_dir)]
    with listening(command, **{"INTENTSCOPE_LOG_LEVEL": "WARNING", **environment}) as (port, pid):
        yield Service(port, pid)


class Uploaded:
    """A corpus whose jobs differ in their labels. It stays in the data directory, and so do its cached embeddings."""

    def __init__(self, service: Service, texts: Sequence[str], encoder: str) -> None:
        name = hashlib.sha256(repr(list(texts)).encode()).hexdigest()
        stored = {corpus.name: service.corpus(corpus) for corpus in service.corpora()}
        self.corpus, self.encoder = stored.get(name) or service.upload(texts, name=name), encoder
        self.rows = {row.id: number for number, row in enumerate(self.corpus.utterances())}
        """The number of each utterance, by its id."""

    def fit(self, labels: Sequence[str | None], seed: int, **options: Any) -> Model:
        """Run a job with these labels and no others."""
        rows = zip(self.corpus.utterances(), labels, strict=True)
        self.corpus.label({row.id: label for row, label in rows if label != row.label})
        job: dict[str, Any] = {"encoder": self.encoder, "seed": seed, "base_model_id": None}
        return self.corpus.discover(progress=sys.stderr.isatty(), **job | options)

    @contextmanager
    def fitted(self, labels: Sequence[str | None], seed: int, **options: Any) -> Iterator[Model]:
        """As `fit`, but the model is deleted after use."""
        yield (model := self.fit(labels, seed, **options))
        model.delete()


def ranked_first(model: Model, texts: Sequence[str]) -> list[str]:
    return [result.ranking[0].id for result in model.classify(texts, top_k=1)]


def show(name: str, figures: Mapping[str, Any]) -> None:
    shown = (f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items())
    print(f"{name}: {', '.join(shown)}", flush=True)
