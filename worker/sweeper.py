"""Each worker's housekeeping: recovers jobs from dead workers, and clears away what they left."""

import shutil
from collections.abc import Collection
from contextlib import AbstractContextManager

from app.runtime.chores import repeating
from app.runtime.queueing import Broker
from app.store import leases, purging
from worker.supervisor import Supervisor, workspace_of

MAX_INTERVAL_SECONDS = 5
FILE_SWEEP_SECONDS = 3600


class Sweeper:
    def __init__(self, supervisor: Supervisor, queues: Collection[str], broker: Broker | None) -> None:
        self.supervisor, self.queues, self.broker = supervisor, queues, broker
        self.store, self.settings = supervisor.store, supervisor.settings
        self.overdue: leases.Overdue = {}

    def running(self) -> AbstractContextManager[None]:
        interval = min(MAX_INTERVAL_SECONDS, self.settings.lease_seconds / 3)
        chores = [(chore, interval) for chore in (self.ask_for_jobs, self.reclaim, self.purge, self.clear_scratch)]
        # Any of them can be cut short and taken up by the next worker.
        return repeating(*chores, (self.sweep_files, FILE_SWEEP_SECONDS), wait_seconds=0)

    def ask_for_jobs(self) -> None:
        """Republishes only for slots that stand idle, or busy workers would pile up messages."""
        if self.broker:
            waiting = leases.queued(self.store, self.queues, limit=self.supervisor.free_slots)
            if not all(self.broker.publish(job.id, job.queue) for job in waiting):
                return  # No job can reach this worker, so it does not count as present.
        leases.announce_worker(self.store, self.queues, self.settings.lease_seconds)

    def reclaim(self) -> None:
        before, self.overdue = self.overdue, {}  # After an outage, the count starts again.
        self.overdue = leases.reclaim_expired(self.store, self.settings.max_attempts, before)

    def purge(self) -> None:
        purging.sweep(self.store, grace_seconds=2 * self.settings.lease_seconds)

    def clear_scratch(self) -> None:
        found = set(self.settings.scratch_dir.glob("job_*"))
        for folder in found - {workspace_of(lease, self.settings) for lease in leases.running(self.store)}:
            shutil.rmtree(folder, ignore_errors=True)

    def sweep_files(self) -> None:
        purging.sweep_files(self.store, idle_seconds=self.settings.stall_seconds)
