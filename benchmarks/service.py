"""The service as users run it, for the benchmarks that go through HTTP."""

import argparse
import csv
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

from app.cli.client import Client

COMMAND = str(Path(sys.executable).with_name("intentscope"))


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, required=True, help="the folder of datasets")
    options.add_argument("--data-dir", type=Path, required=True, help="the service's; it keeps encoders between runs")
    options.add_argument("--encoder", default="fast")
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
            yield port, server.pid
        finally:
            server.terminate()


class Service(Client):
    def __init__(self, port: int, pid: int) -> None:
        super().__init__(f"http://127.0.0.1:{port}", None, local=True)
        self.port, self.pid = port, pid

    def corpus_of(self, texts: Iterable[str], labels: Iterable[str | None]) -> str:
        file = io.StringIO()
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        return str(self.call("POST", "/corpora", files={"file": ("log.csv", file.getvalue())}).json()["id"])

    def classify(self, model_id: str, texts: Sequence[str]) -> list[Any]:
        return list(self.call("POST", f"/models/{model_id}/classify", json={"texts": texts}).json()["results"])

    def edit(self, model_id: str, kind: str, **change: Any) -> Any:
        body = {"kind": kind, **change}
        return self.call("POST", f"/models/{model_id}/edits", json=body, headers={"If-Match": "*"}).json()


@contextmanager
def serving(data_dir: Path, **environment: str) -> Iterator[Service]:
    """Other settings, such as the database, come from the environment."""
    command = [COMMAND, "serve", "--data-dir", str(data_dir)]
    with listening(command, **{"INTENTSCOPE_LOG_LEVEL": "WARNING", **environment}) as (port, pid):
        yield Service(port, pid)


def show(name: str, figures: Mapping[str, Any]) -> None:
    shown = (f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items())
    print(f"{name}: {', '.join(shown)}", flush=True)
