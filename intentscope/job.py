"""A run of discovery, which ends in a model."""

import time
from contextlib import closing, suppress

from intentscope.connection import Connection, segment
from intentscope.errors import JobError, UnavailableError
from intentscope.model import Model
from intentscope.progress import Progress
from intentscope.records import JobInfo

POLL_SECONDS = 0.1
OUTAGE_SECONDS = 120


class Job:
    def __init__(self, connection: Connection, id: str) -> None:
        self._connection, self._path = connection, f"/jobs/{segment(id)}"
        self.id = id

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    @property
    def info(self) -> JobInfo:
        """As it is now."""
        return JobInfo(self._connection.call("GET", self._path))

    def wait(self, *, progress: bool = True) -> Model:
        """Give the job's model once it has ended. The job goes on if the waiting is interrupted."""
        with closing(Progress()) as line:
            while not (info := self._poll()).finished_at:
                if progress:
                    line.show(info)
                time.sleep(POLL_SECONDS)
        if info.status != "succeeded":
            raise JobError(self._connection.with_log(info.error or "The job was cancelled."))
        if not info.model_id:
            raise JobError("The job succeeded, but its model has since been deleted.")
        return Model(self._connection, info.model_id)

    def cancel(self) -> None:
        self._connection.call("POST", f"{self._path}/cancel")

    def _poll(self) -> JobInfo:
        """A job outlasts a restart of the API, so waiting for it should too."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while time.monotonic() < deadline:
            with suppress(UnavailableError):
                return JobInfo(self._connection.call("GET", self._path, take_over=False))
            time.sleep(1)
        raise UnavailableError(f"The service has stopped answering. The job {self.id} may still finish.")
