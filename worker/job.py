"""The process of one attempt at a job. It records success or a failure itself; its supervisor records a crash."""

import errno
import logging
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

from structlog.contextvars import bind_contextvars

from app.errors import RefusalError, UnavailableError, is_disk_full
from app.runtime.logs import configure_logging
from app.runtime.processes import when_parent_ends
from app.settings import Settings
from app.store import Store
from app.store.leases import Lease, LeaseLostError
from models.errors import ModelError
from worker.supervisor import workspace_of

RETRY_SECONDS = 0.5

log = logging.getLogger("worker.job")


def main() -> None:
    when_parent_ends(lambda: os._exit(1))
    # A service manager signals every process at once. This one waits for its supervisor, which hands the job back.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    settings = Settings()
    os.nice(settings.job_niceness)
    configure_logging(settings.log_level)
    lease = Lease(Store.open(settings), job_id=sys.argv[1], attempt=int(sys.argv[2]))
    bind_contextvars(job_id=lease.job_id, attempt=lease.attempt)
    with suppress(LeaseLostError):
        attempt(lease, settings)
    os._exit(0)  # Unloading torch takes a second, during which the next job would wait.


def attempt(lease: Lease, settings: Settings) -> None:
    workspace = workspace_of(lease, settings)
    try:
        workspace.mkdir(parents=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(workspace)  # So that nothing outlives a kill.
        from worker.pipeline import run

        run(lease, settings, workspace)
    except LeaseLostError:
        raise
    except Exception as error:
        shutil.rmtree(workspace, ignore_errors=True)  # On a full disk, this makes room for the reason.
        reason = explain(error)
        if isinstance(error, UnavailableError) and not is_disk_full(error):
            log.exception("An outage stopped the job")
            # Waiting here keeps one long outage from using up every attempt.
            patiently(lambda: lease.store.artifacts.children(""))
            patiently(lambda: lease.crashed(reason, settings.max_attempts))
        else:
            log.exception("Job failed")
            patiently(lambda: lease.fail(reason))


def patiently(action: Callable[[], object]) -> None:
    """Try until it works. The supervisor ends the wait if the job stalls or is cancelled."""
    while True:
        with suppress(UnavailableError):
            action()
            return
        time.sleep(RETRY_SECONDS)


def explain(error: Exception) -> str:
    # Libraries written in Rust or C++ pass on only the system's message.
    if is_disk_full(error) or any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return "The disk is full. Free some space, then start the job again."
    if isinstance(error, ModelError | RefusalError | UnavailableError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Give it more, or use a smaller encoder such as `fast`."
    if type(error).__name__ == "OutOfMemoryError":  # By name, since not every failed job has loaded torch.
        return "The GPU ran out of memory. Free it of other work, or set INTENTSCOPE_DEVICE=cpu on the worker."
    if isinstance(error, OSError):
        return f"The worker could not read or write a file: {error.strerror or type(error).__name__}."
    return f"The job met an unexpected {type(error).__name__}, a fault in intentscope. See the worker's log."


if __name__ == "__main__":
    main()
