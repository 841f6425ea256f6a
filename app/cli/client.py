"""The commands' client of the HTTP API."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from app.errors import InvalidError, RefusalError

POLL_SECONDS, OUTAGE_SECONDS = 0.1, 120


class OutageError(RefusalError):
    """The service did not answer, or failed."""


class Client:
    def __init__(self, url: str, key: str | None, *, local: bool) -> None:
        self.url, headers = url, {"Authorization": f"Bearer {key}"} if key else {}
        # A proxy from the environment has no business seeing the traffic to a local service.
        self._http = httpx2.Client(
            base_url=url, headers=headers, timeout=httpx2.Timeout(10, read=None, write=None), trust_env=not local
        )

    def call(self, method: str, path: str, **arguments: Any) -> httpx2.Response:
        try:
            response = self._http.request(method, f"/v1{path}", **arguments)
        except httpx2.TransportError as error:
            raise OutageError(f"Cannot reach the service at {self.url}: {error}") from error
        if not response.is_success:
            is_problem = "problem+json" in response.headers.get("content-type", "")
            raise (OutageError if response.is_server_error else RefusalError)(
                response.json()["detail"] if is_problem else f"{self.url} answered {response.status_code}."
            )
        return response

    def items(self, path: str) -> Iterator[Any]:
        cursor = ""
        while cursor is not None:
            page = self.call("GET", path, params={"limit": 10_000, "cursor": cursor}).json()
            yield from page["items"]
            cursor = page["next_cursor"]

    def upload(self, file: Path, options: list[str]) -> Any:
        if malformed := [option for option in options if "=" not in option]:
            raise InvalidError(f"A reader option is NAME=VALUE, such as text_column=body, not {malformed[0]!r}.")
        with file.open("rb") as content:
            form = dict(option.split("=", 1) for option in options)
            return self.call("POST", "/corpora", files={"file": (file.name, content)}, data=form).json()

    def delete_corpus(self, corpus_id: str) -> None:
        with suppress(RefusalError):  # Whatever went wrong before this matters more.
            self.call("DELETE", f"/corpora/{corpus_id}", params={"cascade": True})

    def run_job(self, request: Mapping[str, Any]) -> Any:
        return self.wait_for(self.call("POST", "/jobs", json=request).json())

    def wait_for(self, job: Any) -> Any:
        """Show the job's progress, and give its model."""
        columns = (
            TextColumn("{task.description:<24}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[note]}", markup=False),
        )
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(job["stage"], total=1, note="")
            while job["status"] in ("queued", "running"):
                time.sleep(POLL_SECONDS)
                job = self._poll(job["id"])
                left = f"{job['eta_seconds']:.0f} s left" if job["eta_seconds"] else ""
                bar.update(task, description=job["stage"], completed=job["progress"], note=job["warning"] or left)
        if job["status"] != "succeeded":
            raise RefusalError(job["error"] or "The job was cancelled.")
        return self.call("GET", f"/models/{job['model_id']}").json()

    def _poll(self, job_id: str) -> Any:
        """A job outlasts a restart of the API, so waiting for it should too."""
        for _ in range(OUTAGE_SECONDS):
            with suppress(OutageError):
                return self.call("GET", f"/jobs/{job_id}").json()
            time.sleep(1)
        raise OutageError(f"The service at {self.url} has stopped answering. The job {job_id} may still finish.")


def parse_params(params: str | None) -> Any:
    try:
        return json.loads(params or "{}", parse_constant=str)
    except ValueError as error:
        raise InvalidError(f"""--params must be JSON, such as '{{"epochs": 10}}': {error}.""") from error
