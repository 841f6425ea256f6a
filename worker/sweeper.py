"""Each worker's housekeeping: recovers jobs from dead workers, and clears away what they left."""

import logging
import shutil
from collections.abc import Callable, Collection

from app.store import keys, leases, purging
from worker.supervisor import Supervisor, workspace_of

MAX_INTERVAL_SECONDS = 5
SWEEPS_PER_FILE_CHECK = 720

log = logging.getLogger(__name__)


def keep_sweeping(supervisor: Supervisor, queues: Collection[str], also: Callable[[], None] = lambda: None) -> None:
    settings, store = supervisor.settings, supervisor.store
    sweeps = 0
    while True:
        try:
            leases.announce_worker(store, queues, settings.lease_seconds)
            leases.reclaim_expired(store, settings.max_attempts)
            also()
            purging.sweep(store, grace_seconds=2 * settings.lease_seconds)
            _remove_dead_workspaces(supervisor)
            if sweeps % SWEEPS_PER_FILE_CHECK == 0:
                for corpus_id in store.artifacts.children(keys.CORPORA):
                    purging.remove_orphan_files(store, corpus_id)
            sweeps += 1
        except Exception:
            log.exception("A sweep failed; the next will try again")
        if supervisor.stopping.wait(min(MAX_INTERVAL_SECONDS, settings.lease_seconds / 3)):
            return


def _remove_dead_workspaces(supervisor: Supervisor) -> None:
    found = set(supervisor.settings.scratch_dir.glob("job_*"))
    for folder in found - {workspace_of(lease, supervisor.settings) for lease in leases.running(supervisor.store)}:
        shutil.rmtree(folder, ignore_errors=True)
