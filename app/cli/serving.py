"""Starts the API and the workers."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import uvicorn
from filelock import FileLock, Timeout
from pydantic import ValidationError
from pydantic_settings import SettingsError

from app.errors import ConflictError, InvalidError, UnavailableError
from app.runtime.logs import configure_logging
from app.runtime.processes import child_command, child_environment, start_child
from app.runtime.queueing import Broker
from app.settings import PREFIX, Settings
from app.store import Store
from app.store.schema import migrate, pair
from app.store.upgrading import upgrade_models

ADDRESS_FILE = "address"
SHUTDOWN_SECONDS = 20
SWITCH_SECONDS = 0.0002
COLLECTIONS_PER_FULL_ONE = 100
"""Ten times Python's default, so that the objects of the largest request can come and go between two."""

log = logging.getLogger(__name__)


class DataDirectoryOwnedError(ConflictError):
    pass


def settings_with(**options: Any) -> Settings:
    """The environment's settings, overridden by the options that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"{PREFIX}{str(each['loc'][0]).upper()}: {each['msg']}." for each in error.errors())
        raise InvalidError(" ".join(faults)) from error
    except SettingsError as error:
        raise InvalidError(f"{error}. It must be JSON.") from error


def prepare(settings: Settings, *, owned: bool = False) -> None:
    if settings.broker_url:
        Broker(settings.broker_url)  # Refuses a URL that it cannot use.
    with _storage_errors():
        store = Store.open(settings)
        # An older server may still be using the data directory.
        migrate(store.database, upgrading=None if owned or settings.database_url else _owning(settings))
        pair(store)
        upgrade_models(store)
        store.database.engine.dispose()


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        raise ConflictError(str(error)) from error
    except OSError as error:
        raise ConflictError(f"The data directory or the artifact storage cannot be used: {error}") from error


def become_worker(settings: Settings, arguments: list[str], module: str = "worker") -> None:
    prepare(settings)
    os.execve(sys.executable, child_command(module, *arguments), child_environment(settings))


def serve(settings: Settings) -> None:
    if not settings.is_loopback and not settings.api_keys:
        raise InvalidError(
            f"Listening on {settings.host} would let anyone in. Set {PREFIX}API_KEYS to a long random key, "
            "or listen on 127.0.0.1."
        )
    with deployed(settings) as (server, listener, url):
        if not settings.database_url:
            (settings.data_dir / ADDRESS_FILE).write_text(url)  # For `discover` to find.
        print(f"intentscope is at {url}, with its data in {settings.data_dir}", flush=True)
        # Uvicorn raises the signal that stopped it once more, which by default would skip the worker's shutdown.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        _share_the_interpreter()
        server.run([listener])


def _share_the_interpreter() -> None:
    """Keep one request's work in Python from holding up the others."""
    # A classify takes the interpreter's lock dozens of times, and by default a busy thread keeps it 5 ms each time.
    sys.setswitchinterval(SWITCH_SECONDS)
    # A full collection stops every thread, and would spend most of its time on imported modules.
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], COLLECTIONS_PER_FULL_ONE)


@contextmanager
def deployed(settings: Settings) -> Iterator[tuple[uvicorn.Server, socket.socket, str]]:
    """A server that is ready to run, its socket and its URL. Without a broker, a worker runs meanwhile."""
    configure_logging(settings.log_level)
    with ExitStack() as stack:
        with _storage_errors():
            Store.open(settings)
            if not settings.database_url:
                stack.enter_context(_owning(settings))
        prepare(settings, owned=True)
        listener = stack.enter_context(_listen(settings))
        host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if not settings.database_url:
            (settings.data_dir / ADDRESS_FILE).unlink(missing_ok=True)
        if not settings.broker_url:
            stack.enter_context(_embedded_worker(settings))
        from app.api.application import create_app
        from app.api.connections import Connection

        config = uvicorn.Config(
            create_app(settings),
            http=partial(Connection, timeout=settings.client_timeout_seconds),  # type: ignore[arg-type]
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        yield uvicorn.Server(config), listener, url


@contextmanager
def _owning(settings: Settings) -> Iterator[None]:
    lock = FileLock(settings.data_dir / "owner.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise DataDirectoryOwnedError(
            f"Another intentscope is using {settings.data_dir}. Stop it, or choose another --data-dir."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise ConflictError(
            f"Cannot listen on {settings.host}:{settings.port}. Is it in use? Try another --port."
        ) from error


@contextmanager
def _embedded_worker(settings: Settings) -> Iterator[None]:
    """Keeps a worker alive. On the way out it hands its job back, at no cost to the job."""
    stopping = threading.Event()

    def keep_alive() -> None:
        while not stopping.is_set():
            with start_child(settings, "worker", "--embedded") as child:
                while not stopping.wait(0.5) and child.poll() is None:
                    pass
                if not stopping.is_set():
                    log.warning("The worker died, and is started again", extra={"exit_code": child.returncode})

    thread = threading.Thread(target=keep_alive)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
