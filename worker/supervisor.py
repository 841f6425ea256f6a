"""Runs each job in a fresh process and watches over it.

A process of its own gives cancelling, a limit on stalls, GPU memory that is freed, and no fork after torch.
"""

import logging
import os
import shutil
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from sqlalchemy.exc import OperationalError
from structlog.contextvars import bound_contextvars

from app.processes import start_child
from app.settings import Settings
from app.store import Store, leases, purging
from app.store.leases import Lease, LeaseLostError
from app.store.tables import now

HEARTBEAT_SECONDS = 1

log = logging.getLogger(__name__)


def workspace_of(lease: Lease, settings: Settings) -> Path:
    return settings.scratch_dir / f"{lease.job_id}.{lease.attempt}"


class Supervisor:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.stopping = threading.Event()
        self.active: set[Lease] = set()

    @property
    def free_slots(self) -> int:
        return self.settings.worker_concurrency - len(self.active)

    def run(self, job_id: str) -> None:
        """Returns at once if the job is not queued, so a message may arrive any number of times."""
        if self.stopping.is_set() or not (lease := leases.claim(self.store, job_id, self.settings.lease_seconds)):
            return
        self.active.add(lease)
        try:
            with bound_contextvars(job_id=job_id, attempt=lease.attempt), suppress(LeaseLostError):
                log.info("Job started")
                self._supervise(lease)
        finally:
            self.active.remove(lease)

    def _supervise(self, lease: Lease) -> None:
        corpus_id, workspace = lease.job().corpus_id, workspace_of(lease, self.settings)
        try:
            with start_child(self.settings, "worker.job", lease.job_id, str(lease.attempt)) as child:
                try:
                    stalled = self._watch(lease, child)
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(child.pid, signal.SIGKILL)
            if stalled:
                lease.fail(f"The job made no progress for {self.settings.stall_seconds:g} seconds and was stopped.")
            elif self.stopping.is_set():
                lease.hand_back()
            else:  # A job that ended by itself has given up its lease, so this is only reached after a crash.
                lease.crashed(_cause_of_death(child.returncode), self.settings.max_attempts)
                log.warning("The job's process died", extra={"exit_code": child.returncode})
        finally:
            shutil.rmtree(workspace, ignore_errors=True)
            purging.discard_staged_models(self.store, lease.job_id, lease.attempt)
            purging.remove_orphan_files(self.store, corpus_id)

    def _watch(self, lease: Lease, child: subprocess.Popen[bytes]) -> bool:
        """Keep the lease until the process ends or the worker stops. Gives whether the job stalled."""
        while not self.stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                child.wait(min(HEARTBEAT_SECONDS, self.settings.lease_seconds / 4))
                return False
            with suppress(OperationalError):  # The database may be back before the lease runs out.
                job = lease.renew(self.settings.lease_seconds)
                if job.progressed_at and (now() - job.progressed_at).total_seconds() > self.settings.stall_seconds:
                    return True
        return False


def _cause_of_death(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return "Its process was killed, most likely for want of memory. Give the worker more, or use a smaller encoder."
    return f"Its process ended with code {exit_code}; the worker's log has the details."
