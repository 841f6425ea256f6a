"""Requests to the service: its address and key, pages, batches, retries, and errors by their names."""

import json
import os
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlsplit

from intentscope import embedded, errors
from intentscope.sources import plain

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")
MAX_ITEMS = 10_000
"""The most that the service puts in a page, or takes in a request."""
CONNECT_SECONDS = 10
IDLE_SECONDS = 2
"""Well under the service's 5, so that no request is sent on a connection that it is just closing."""
OVERLOAD_RETRIES = 60
ERRORS: dict[int, type[errors.IntentscopeError]] = {
    401: errors.AccessError,
    403: errors.AccessError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    412: errors.StaleError,
    429: errors.UnavailableError,
}
REMEDIES = {
    401: "In Python, pass api_key= or set INTENTSCOPE_API_KEY.",
    412: "In Python, call the model's refresh(), or read the corpus's info.revision again.",
}


class Connection:
    def __init__(self, url: str | None, api_key: str | None, data_dir: str | os.PathLike[str] | None) -> None:
        if url and data_dir:
            raise errors.InvalidError("Give a URL or a data directory, not both.")
        if url and urlsplit(url).scheme not in ("http", "https"):
            raise errors.InvalidError(f"A URL begins with http:// or https://, which {url!r} does not.")
        self._url = url and url.rstrip("/").removesuffix("/v1")
        self._key = (api_key or os.environ.get("INTENTSCOPE_API_KEY", "")).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise errors.AccessError("An API key has only ASCII letters, digits and punctuation, and this one has not.")
        self._environment = embedded.environment_for(data_dir)
        self._embedded: embedded.Embedded | None = None
        self._pools: dict[int, httpx2.Client] = {}
        self.n_changes = 0
        """Rises with each request that changes something, which tells when a copy of an answer is out of date."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle opens its own connection. It does not hold the key."""
        data_dir = None if self._url else self._environment.get("INTENTSCOPE_DATA_DIR")
        return Connection, (self._url, None, data_dir), {"n_changes": self.n_changes}

    @property
    def url(self) -> str:
        return self._address().url

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        """The answer to a request, or None if it has no body."""
        with self.response(method, path, **arguments) as response:
            content = response.read()
        try:
            return json.loads(content) if content else None
        except ValueError as error:
            raise errors.UnavailableError(f"{self._shown_url} did not answer as intentscope does.") from error

    def change(self, method: str, path: str, **arguments: Any) -> Any:
        try:
            return self.call(method, path, **arguments)
        finally:
            self.n_changes += 1

    def items(self, path: str, limit: int | None = None, **query: Any) -> Iterator[Any]:
        """The first `limit` items of a list, or all of them."""
        return islice(self._pages(path, {**query, "limit": min(limit or MAX_ITEMS, MAX_ITEMS)}), limit)

    @contextmanager
    def response(
        self, method: str, path: str, *, take_over: bool = True, **arguments: Any
    ) -> Iterator["httpx2.Response"]:
        """A successful response, whose body is still to be read.

        If the data directory's service has gone, another is started. Without `take_over`, not if that was
        `intentscope serve`, which may only be restarting.
        """
        self._start()  # The service starts up while httpx2 is imported.
        import httpx2

        if "json" in arguments:
            # In ASCII, a broken character reaches the service, which says where it is.
            arguments["content"] = json.dumps(plain(arguments.pop("json")))
            arguments["headers"] = {"Content-Type": "application/json", **arguments.get("headers", {})}
        if "params" in arguments:
            arguments["params"] = {name: each for name, each in plain(arguments["params"]).items() if each is not None}
        try:
            with closing(self._send_patiently(method, path, arguments, take_over)) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx2.InvalidURL as error:
            raise errors.InvalidError(f"The URL cannot be used. {error}") from None
        except httpx2.TransportError as error:
            raise errors.UnavailableError(f"Cannot reach the service at {self._shown_url}: {error}") from None

    def cancel_on_exit(self, job_id: str) -> None:
        if self._embedded:
            self._embedded.cancel_on_exit(job_id)

    def with_log(self, message: str) -> str:
        """Say where the log is, if the message refers to it."""
        log = self._address().log
        return f"{message} The log is {log}." if log and "log has the details" in message else message

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.close()
        if self._embedded:
            self._embedded.release(self)
            self._embedded = None

    @property
    def _shown_url(self) -> str:
        """Without the password that it may hold."""
        parts = urlsplit(self.url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    def _start(self) -> None:
        if not self._url and not (self._embedded and self._embedded.stop.alive):
            self._embedded = embedded.shared(self, self._environment)

    def _address(self) -> embedded.Address:
        self._start()
        return self._embedded.address() if self._embedded else embedded.Address(str(self._url))

    def _pool(self) -> "httpx2.Client":
        """One for each process, since a forked copy would read the answers that are meant for its parent."""
        import httpx2

        if os.getpid() not in self._pools:
            is_local = not self._url or urlsplit(self._url).hostname in ("localhost", "127.0.0.1", "::1")
            self._pools[os.getpid()] = httpx2.Client(
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                limits=httpx2.Limits(keepalive_expiry=IDLE_SECONDS),
                trust_env=not is_local,  # A proxy has no business seeing the traffic to a local service.
            )
            weakref.finalize(self, self._pools[os.getpid()].close)
        return self._pools[os.getpid()]

    def _send_patiently(self, method: str, path: str, arguments: dict[str, Any], take_over: bool) -> "httpx2.Response":
        """Tries again only where the service has certainly not acted."""
        import httpx2

        try:
            response = self._send(method, path, **arguments)
        except httpx2.ConnectError:
            if not self._embedded or not (take_over or self._address().key):
                raise
            self._embedded.stop()
            response = self._send(method, path, **arguments)
        for _ in range(OVERLOAD_RETRIES):
            if response.status_code != 429:
                break
            response.close()
            time.sleep(1)
            response = self._send(method, path, **arguments)
        return response

    def _send(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **arguments: Any
    ) -> "httpx2.Response":
        pool, address = self._pool(), self._address()
        if key := address.key or self._key or address.spare_key:
            headers = {"Authorization": f"Bearer {key}", **(headers or {})}
        request = pool.build_request(method, f"{address.url}/v1{path}", headers=headers, **arguments)
        return pool.send(request, stream=True)

    def _refusal(self, response: "httpx2.Response") -> errors.IntentscopeError:
        status = response.status_code
        if "problem+json" not in response.headers.get("content-type", ""):
            kind = errors.UnavailableError if response.is_server_error else errors.IntentscopeError
            return kind(f"{self._shown_url} answered {status} {response.reason_phrase}, and not as intentscope does.")
        message = f"{json.loads(response.read())['detail']} {REMEDIES.get(status, '')}".strip()
        if response.is_server_error:
            return errors.UnavailableError(self.with_log(message))
        return ERRORS.get(status, errors.InvalidError)(message)

    def _pages(self, path: str, query: dict[str, Any]) -> Iterator[Any]:
        while True:
            page = self.call("GET", path, params=query)
            yield from page["items"]
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]


def segment(name: str) -> str:
    """An id or a name as one part of a path, whatever characters it has."""
    if not name or "/" in name or name in (".", ".."):
        raise errors.InvalidError(f"{name!r} cannot be an id or an alias.")
    return quote(name, safe="")


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, MAX_ITEMS)):
        yield batch


def several(items: Any) -> list[Any]:
    """One text, id or record stands for a list of one."""
    if hasattr(items, "columns"):
        raise errors.InvalidError("Give one column of the DataFrame, not all of it.")
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | Mapping) else [items]
