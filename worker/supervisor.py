"""Runs each job in a fresh process and watches over it.

A process of its own gives cancelling, a limit on stalls, GPU memory that is freed, and no fork after torch.
"""

import logging
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from structlog.contextvars import bound_contextvars

from app.errors import UnavailableError
from app.runtime.processes import start_child
from app.settings import Settings
from app.store import Store, leases, purging
from app.store.leases import Lease, LeaseLostError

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
            with bound_contextvars(job_id=job_id, attempt=lease.attempt):
                log.info("Job started")
                with suppress(LeaseLostError):
                    self._supervise(lease)
                log.info("Attempt ended", extra={"status": leases.status_of(self.store, job_id) or "deleted"})
        finally:
            self.active.remove(lease)

    def run_waiting(self, queues: Collection[str]) -> None:
        """Run the oldest queued job, until there is none."""
        while not self.stopping.is_set() and (waiting := leases.queued(self.store, queues, limit=1)):
            self.run(waiting[0].id)

    def _supervise(self, lease: Lease) -> None:
        corpus_id = lease.job().corpus_id
        try:
            stalled, exit_code = self._run_process(lease)
            if stalled:
                lease.fail(f"The job made no progress for {self.settings.stall_seconds:g} seconds and was stopped.")
                log.warning("The job stalled")
            elif self.stopping.is_set():
                lease.hand_back()
            else:  # A job that ended by itself has given up its lease, so this is only reached after a crash.
                lease.crashed(_cause_of_death(exit_code), self.settings.max_attempts)
                log.warning("The job's process died", extra={"exit_code": exit_code})
        finally:
            purging.discard_staged_models(self.store, lease.job_id, lease.attempt)
            purging.remove_orphan_files(self.store, corpus_id)

    def _run_process(self, lease: Lease) -> tuple[bool, int]:
        """Gives whether it stalled, and its exit code."""
        for earlier in self.settings.scratch_dir.glob(f"{lease.job_id}.*"):  # The sweep may not have come by yet.
            shutil.rmtree(earlier, ignore_errors=True)
        child = start_child(self.settings, "worker.job", lease.job_id, str(lease.attempt))
        try:
            stalled = self._watch(lease, child)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.communicate()
            shutil.rmtree(workspace_of(lease, self.settings), ignore_errors=True)
        return stalled, child.returncode

    def _watch(self, lease: Lease, child: subprocess.Popen[bytes]) -> bool:
        """Keep the lease until the process ends or the worker stops. Gives whether the job stalled."""
        beat_seconds = min(HEARTBEAT_SECONDS, self.settings.lease_seconds / 10)
        # Counted in heartbeats, not by the clock, so that neither an outage nor a machine's sleep looks like a stall.
        progressed_at, idle_beats = None, 0
        while not self.stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                child.wait(beat_seconds)
                return False
            with suppress(UnavailableError):
                latest = lease.renew(self.settings.lease_seconds).progressed_at
                progressed_at, idle_beats = latest, idle_beats + 1 if latest == progressed_at else 0
            if idle_beats * beat_seconds > self.settings.stall_seconds:
                return True
        return False


def _cause_of_death(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return "Its process was killed, most likely for want of memory. Give the worker more, or use a smaller encoder."
    return f"Its process ended with code {exit_code}; the worker's log has the details."
