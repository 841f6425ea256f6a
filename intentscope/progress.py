"""A job's progress on standard error: a line that is redrawn, or in a log file a line for each stage."""

import math
import shutil
import sys

from intentscope.records import JobInfo

BAR_WIDTH = 30


class Progress:
    def __init__(self) -> None:
        # A notebook is no terminal, but it does obey a carriage return.
        self._redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._line = ""

    def show(self, job: JobInfo) -> None:
        if self._redraws:
            done = round(BAR_WIDTH * job.progress)
            bar = f"{'━' * done:·<{BAR_WIDTH}} {job.progress:4.0%}"
            left = f"{math.ceil(job.eta_seconds)} s left" if job.eta_seconds else ""
            self._redraw(f"{job.stage:<24} {job.warning or f'{bar} {left}'}")
        elif (line := f"{job.stage}: {job.warning}" if job.warning else job.stage) != self._line:
            self._line = line
            print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._redraws:
            self._redraw("")

    def _redraw(self, line: str) -> None:
        line = line[: shutil.get_terminal_size((120, 24)).columns - 1]  # One that wrapped could not be overwritten.
        if line != self._line:
            print(f"\r{line:<{len(self._line)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._line = line
