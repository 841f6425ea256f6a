"""The service of a data directory, through a child process that `app/cli/embedded.py` describes."""

import json
import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from intentscope.errors import UnavailableError

# -P keeps the working directory, which may have its own app.py or models/, off the import path.
COMMAND = (sys.executable, "-P", "-m", "app.cli.embedded")
DIED = "The service ended as it started. The cause is above, or in embedded.log in its data directory."


@dataclass(frozen=True)
class Address:
    url: str
    key: str | None = None
    """Only a service that a client started has one of its own."""
    spare_key: str | None = None
    """For `intentscope serve`, if the user gives none."""
    log: str | None = None


class Embedded:
    """Runs until it is stopped or collected, or this process ends."""

    def __init__(self, environment: dict[str, str]) -> None:
        # In a session of its own, Ctrl-C does not reach it: a notebook's results outlast an interrupted cell.
        self._child = subprocess.Popen(
            COMMAND,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self._child, os.getpid())
        self._address: Address | None = None
        self._reading = threading.Lock()
        self.users: weakref.WeakSet[object] = weakref.WeakSet()

    def address(self) -> Address:
        """Waits until the service has started."""
        with self._reading:
            if self._address is None:
                assert self._child.stdout
                answer = json.loads(self._child.stdout.readline() or "{}")
                if "url" not in answer:
                    self.stop()
                    raise UnavailableError(answer.get("error", DIED))
                self._address = Address(**answer)
            return self._address

    def cancel_on_exit(self, job_id: str) -> None:
        """So that a job that nobody waits for any more does not hold up the next one."""
        _tell(self._child, job_id)

    def release(self, user: object) -> None:
        self.users.discard(user)
        if not self.users:
            self.stop()


_running: weakref.WeakValueDictionary[tuple[tuple[str, str], ...], Embedded] = weakref.WeakValueDictionary()
_starting = threading.Lock()
_staying: list[subprocess.Popen[bytes]] = []
"""Children that serve other processes now. They are kept so that they can be reaped."""


def shared(user: object, environment: dict[str, str]) -> Embedded:
    """One child serves all of this process's clients that have the same settings."""
    settings = tuple(sorted(each for each in environment.items() if each[0].startswith("INTENTSCOPE_")))
    with _starting:
        service = _running.get(settings)
        if service is None or not service.stop.alive:
            service = _running[settings] = Embedded(environment)
        service.users.add(user)
        return service


def environment_for(data_dir: str | os.PathLike[str] | None) -> dict[str, str]:
    environment = dict(os.environ)
    if data_dir := data_dir or environment.get("INTENTSCOPE_DATA_DIR"):
        environment["INTENTSCOPE_DATA_DIR"] = str(Path(data_dir).expanduser().resolve())
    if search_path := environment.get("PYTHONPATH"):  # An IDE puts the user's project here, with its models.py.
        environment["PYTHONPATH"] = f"{Path(__file__).parent.parent}{os.pathsep}{search_path}"
    return environment


def _tell(child: subprocess.Popen[bytes], line: str) -> None:
    assert child.stdin
    with suppress(BrokenPipeError):
        child.stdin.write(f"{line}\n".encode())


def _stop(child: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:  # A forked copy of this process must not stop its parent's service.
        return
    assert child.stdin
    assert child.stdout
    _tell(child, "")  # Closing the pipe is not enough while a forked copy holds it open.
    with child.stdin, child.stdout:
        stays_for_others = b"staying\n" in child.stdout
    if stays_for_others:
        _staying[:] = [child, *(each for each in _staying if each.poll() is None)]
    else:
        child.wait()
