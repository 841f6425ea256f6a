"""Finds the service that a command should call, and starts one if there is none."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from secrets import token_urlsafe

from app.cli.client import Client
from app.errors import InvalidError


@contextmanager
def connect(url: str | None, key: str | None, data_dir: Path | None) -> Iterator[Client]:
    """To `url`, or to the service that owns the data directory, or else to one that lasts as long as the block."""
    if url:
        if data_dir:
            raise InvalidError("Give --url or --data-dir, not both.")
        yield Client(url, key, local=False)
        return
    from app.cli import serving

    settings, own_key = serving.settings_with(data_dir=data_dir), token_urlsafe()
    private = settings.model_copy(
        update={"host": "127.0.0.1", "port": 0, "api_keys": [own_key], "log_level": "WARNING"}
    )
    with ExitStack() as stack:
        try:
            server, listener, url = stack.enter_context(serving.deployed(private))
        except serving.DataDirectoryOwnedError:
            if not (address := settings.data_dir / serving.ADDRESS_FILE).exists():
                raise
            url, key = address.read_text(), key or next(iter(settings.api_keys), None)
        else:
            thread, key = threading.Thread(target=server.run, args=([listener],)), own_key
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
        yield Client(url, key, local=True)
