"""The process of one attempt at a job. It records success or a failure itself; its supervisor records a crash."""

import errno
import logging
import os
import sys
import tempfile
from contextlib import suppress

from sqlalchemy.exc import OperationalError
from structlog.contextvars import bind_contextvars

from app.errors import RefusalError
from app.logs import configure_logging
from app.processes import when_parent_ends
from app.settings import Settings
from app.store import Store
from app.store.leases import Lease, LeaseLostError
from models.errors import ModelError
from worker.supervisor import workspace_of

log = logging.getLogger("worker.job")


def main() -> None:
    when_parent_ends(lambda: os._exit(1))
    settings = Settings()
    os.nice(settings.job_niceness)
    configure_logging(settings.log_level)
    lease = Lease(Store.open(settings), job_id=sys.argv[1], attempt=int(sys.argv[2]))
    bind_contextvars(job_id=lease.job_id, attempt=lease.attempt)
    with suppress(LeaseLostError):
        try:
            attempt(lease, settings)
        except OperationalError:
            log.exception("The database failed; the job will be tried again")
    os._exit(0)  # Unloading torch takes a second, during which the next job would wait.


def attempt(lease: Lease, settings: Settings) -> None:
    try:
        workspace = workspace_of(lease, settings)
        workspace.mkdir()
        tempfile.tempdir = str(workspace)  # So that nothing outlives a kill.
        from worker.pipeline import run

        run(lease, settings, workspace)
        log.info("Job succeeded")
    except (LeaseLostError, OperationalError):
        raise
    except Exception as error:
        log.exception("Job failed")
        lease.fail(explain(error))


def explain(error: Exception) -> str:
    if isinstance(error, ModelError | RefusalError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Give it more, or use a smaller encoder such as `fast`."
    # Libraries written in Rust or C++ pass on only the system's message.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return "The disk is full. Free some space, then start the job again."
    if isinstance(error, OSError):
        return f"The worker could not read or write a file: {error.strerror or type(error).__name__}."
    return f"The job met an unexpected {type(error).__name__}, a fault in intentscope. See the worker's log."


if __name__ == "__main__":
    main()
