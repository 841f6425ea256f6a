"""The child process through which the Python client uses a data directory, starting its service if there is none.

It prints the address as JSON, and then reads the ids of the jobs that its parent waits for, until an empty line or the
parent's death. Every such child holds a shared lock, and the one that serves stays until the others have let go.
"""

import fcntl
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from secrets import token_urlsafe
from typing import IO

from app.cli import serving
from app.errors import NotFoundError, RefusalError
from app.settings import Settings
from app.store import Store, jobs

LOG_FILE, PRIVATE_ADDRESS_FILE = "embedded.log", "embedded.json"


def attach(stack: ExitStack) -> None:
    settings = serving.settings_with()
    store, folder = Store.open(settings), settings.data_dir
    # The service may outlast its parent, so it must not hold on to the parent's terminal or pipe.
    os.dup2(stack.enter_context((folder / LOG_FILE).open("a")).fileno(), sys.stderr.fileno())
    users = stack.enter_context((folder / "users.lock").open("a"))
    fcntl.flock(users, fcntl.LOCK_SH)
    with (folder / "starting.lock").open("a") as starting:
        fcntl.flock(starting, fcntl.LOCK_EX)
        try:
            _say(stack.enter_context(_private_service(settings, users)))
        except serving.DataDirectoryOwnedError:
            if (public := folder / serving.ADDRESS_FILE).exists():
                _say(json.dumps({"url": public.read_text(), "spare_key": next(iter(settings.api_keys), None)}))
            elif (private := folder / PRIVATE_ADDRESS_FILE).exists():
                _say(private.read_text())
            else:
                raise
    for job_id in _abandoned_jobs():
        with suppress(NotFoundError):
            jobs.cancel(store, job_id)


@contextmanager
def _private_service(settings: Settings, users: IO[str]) -> Iterator[str]:
    """Gives its address, with a key that no other account can read."""
    key, folder = token_urlsafe(), settings.data_dir
    private = settings.model_copy(update={"host": "127.0.0.1", "port": 0, "api_keys": [key], "log_level": "WARNING"})
    with serving.deployed(private) as (server, listener, url), ExitStack() as stack:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        address = json.dumps({"url": url, "key": key, "log": str(folder / LOG_FILE)})
        if not settings.database_url:  # On PostgreSQL, each can have a service of its own.
            (folder / PRIVATE_ADDRESS_FILE).touch(mode=0o600)
            (folder / PRIVATE_ADDRESS_FILE).write_text(address)
            stack.callback((folder / PRIVATE_ADDRESS_FILE).unlink, missing_ok=True)
            stack.callback(_outstay, users)
        yield address


def _abandoned_jobs() -> list[str]:
    """Waits until the parent takes its leave, which abandons nothing, or dies."""
    awaited = []
    for line in sys.stdin:
        if not line.strip():
            return []
        awaited.append(line.strip())
    return awaited


def _outstay(users: IO[str]) -> None:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _say("staying")
        fcntl.flock(users, fcntl.LOCK_EX)


def _say(line: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def main() -> None:
    try:
        with ExitStack() as stack:
            attach(stack)
    except RefusalError as error:
        _say(json.dumps({"error": str(error)}))
    except OSError as error:
        _say(json.dumps({"error": f"The data directory or the artifact storage cannot be used: {error}"}))
    os._exit(0)  # All is closed by now, and the parent should not wait while Python takes its modules apart.


if __name__ == "__main__":
    main()
