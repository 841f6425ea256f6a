"""Writes a job's stage, progress and time left, and keeps its checkpoints where another worker can find them."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from app.errors import DamagedError, UnavailableError
from app.store import keys
from app.store.leases import Lease
from app.store.tables import Job, now

REPORT_SECONDS, MIN_PAUSE_SECONDS, PAUSE_PER_WAIT = 0.5, 5, 5
MIN_PROGRESS_FOR_ETA = 0.02


class Checkpoints:
    """Mirrors the folder in which a method keeps its checkpoints."""

    def __init__(self, lease: Lease, job: Job, workspace: Path) -> None:
        self.lease, self.artifacts = lease, lease.store.artifacts
        self.folder, self.key = workspace / "checkpoints", keys.checkpoints(job.corpus_id, job.id)
        self.saved: dict[str, dict[str, object]] = {}
        self.folder.mkdir()
        for checkpoint in job.checkpoints:
            with suppress(DamagedError), self.artifacts.opened(f"{self.key}/{checkpoint['id']}") as stored:
                shutil.copy(stored / checkpoint["name"], self.folder)
                self.saved[checkpoint["name"]] = checkpoint

    def mirror(self) -> None:
        present = {path.name: path for path in self.folder.glob("*.safetensors")}
        if present.keys() == self.saved.keys():
            return
        saved = {name: self.saved.get(name) or self._put(path) for name, path in sorted(present.items())}
        stored = self.artifacts.children(self.key)  # Listed while the lease holds, so none is a later attempt's.
        self.lease.update(checkpoints=list(saved.values()))
        self.saved = saved
        for checkpoint_id in set(stored) - {checkpoint["id"] for checkpoint in saved.values()}:
            self.artifacts.remove(f"{self.key}/{checkpoint_id}")

    def _put(self, path: Path) -> dict[str, object]:
        checkpoint_id = f"{self.lease.attempt}-{path.stem}"  # An attempt that has lost its lease overwrites nothing.
        with TemporaryDirectory() as folder:
            (Path(folder) / path.name).hardlink_to(path)
            self.artifacts.put(Path(folder), f"{self.key}/{checkpoint_id}")
        return {"id": checkpoint_id, "name": path.name, "bytes": path.stat().st_size, "created_at": now().isoformat()}


class Backoff:
    """Lets training go on during an outage, and spend little of its time waiting for timeouts."""

    paused_until = 0.0

    def attempt(self, action: Callable[[], None]) -> None:
        if (started := time.monotonic()) >= self.paused_until:
            try:
                action()
            except UnavailableError:
                failed = time.monotonic()
                self.paused_until = failed + max(MIN_PAUSE_SECONDS, PAUSE_PER_WAIT * (failed - started))


class Reporter:
    """A listener for `Progress`."""

    def __init__(self, lease: Lease, job: Job, checkpoints: Checkpoints) -> None:
        self.lease, self.checkpoints = lease, checkpoints
        self.stage, self.progress = job.stage, job.progress
        self.reported_at = 0.0
        self.mirroring, self.writing = Backoff(), Backoff()  # The storage can be down while the database is up.
        self.stage_start = (time.monotonic(), job.progress)
        self.start = self.stage_start

    def __call__(self, stage: str, progress: float) -> None:
        self.mirroring.attempt(self.checkpoints.mirror)
        self.writing.attempt(lambda: self._write(stage, progress))

    def _write(self, stage: str, progress: float) -> None:
        moment = time.monotonic()
        if stage == self.stage and moment - self.reported_at < REPORT_SECONDS:
            return
        self.progress = min(max(self.progress, float(progress)), 1)
        if stage != self.stage:
            self.stage, self.stage_start = stage, (moment, self.progress)
        self.reported_at = moment
        self.lease.update(stage=stage, progress=self.progress, eta_seconds=self._eta(moment), progressed_at=now())

    def _eta(self, moment: float) -> float | None:
        """By the pace of this stage, or of the whole attempt while the stage is young."""
        for since, progress_then in (self.stage_start, self.start):
            if (gained := self.progress - progress_then) >= MIN_PROGRESS_FOR_ETA:
                return round((moment - since) / gained * (1 - self.progress), 1)
        return None
