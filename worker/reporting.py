"""Writes a job's stage, progress and time left, and keeps its checkpoints where another worker can find them."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import OperationalError

from app.errors import DamagedError
from app.store import keys
from app.store.leases import Lease
from app.store.tables import Job, now

REPORT_SECONDS = 0.5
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
        before = self.saved
        self.saved = {name: before.get(name) or self._put(path) for name, path in sorted(present.items())}
        self.lease.update(checkpoints=list(self.saved.values()))
        for name in before.keys() - present.keys():
            self.artifacts.remove(f"{self.key}/{before[name]['id']}")

    def _put(self, path: Path) -> dict[str, object]:
        checkpoint_id = f"{self.lease.attempt}-{path.stem}"  # An attempt that has lost its lease overwrites nothing.
        with TemporaryDirectory() as folder:
            (Path(folder) / path.name).hardlink_to(path)
            self.artifacts.put(Path(folder), f"{self.key}/{checkpoint_id}")
        return {"id": checkpoint_id, "name": path.name, "bytes": path.stat().st_size, "created_at": now().isoformat()}


class Reporter:
    """A listener for `Progress`."""

    def __init__(self, lease: Lease, job: Job, checkpoints: Checkpoints) -> None:
        self.lease, self.checkpoints = lease, checkpoints
        self.stage, self.progress = job.stage, job.progress
        self.reported_at = 0.0
        self.stage_start = (time.monotonic(), job.progress)
        self.start = self.stage_start

    def __call__(self, stage: str, progress: float) -> None:
        moment = time.monotonic()
        with suppress(OperationalError):  # Training goes on while the database restarts.
            self.checkpoints.mirror()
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
