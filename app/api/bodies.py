"""Reads, parses and validates large JSON bodies away from the event loop, where FastAPI would do all three."""

import asyncio
import gc
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response, params
from fastapi.routing import APIRoute

from app.api.errors import describe_faults
from app.api.parsing import Parser
from app.errors import InvalidError

SMALL_BODY = 8 * 1024
"""Whatever a body of this size holds, it is done with in a few milliseconds."""
HUGE_BODY = 2**20
"""A larger one waits on disk."""


class Room:
    """Bounds the bytes of the large bodies that are being handled at once. The others wait in their files."""

    def __init__(self, size: int) -> None:
        self._free, self._freed = size, asyncio.Event()

    @asynccontextmanager
    async def taken(self, size: int) -> AsyncIterator[None]:
        while size > self._free:
            self._freed.clear()
            await self._freed.wait()
        self._free -= size
        try:
            yield
        finally:
            self._free += size
            self._freed.set()


def with_large_bodies(router: APIRouter) -> APIRouter:
    """The same routes, with those that take JSON made anew as `_JsonRoute`s. So no router can forget to."""
    arguments = inspect.signature(APIRoute).parameters
    routes = [
        _JsonRoute(**{name: getattr(route, name) for name in arguments}) if _takes_json(route) else route
        for route in router.routes
    ]
    return APIRouter(routes=routes)


def _takes_json(route: object) -> bool:
    field = route.body_field if isinstance(route, APIRoute) else None
    return field is not None and not isinstance(field.field_info, params.Form)


class _JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_any_size(request: Request) -> Response:
            length = request.headers.get("content-length")
            if length and int(length) <= SMALL_BODY:
                return await handle(request)
            async with AsyncExitStack() as held:
                return await handle(_LargeRequest(request, self._validated, held))

        return handle_any_size

    def _validated(self, document: Any) -> Any:
        assert self.body_field
        body, faults = self.body_field.validate(document, loc=("body",))
        if faults:
            raise InvalidError(describe_faults(faults))
        return body


class _LargeRequest(Request):
    """Hands FastAPI a body that is a valid model already, which it does not validate again."""

    def __init__(self, request: Request, validated: Callable[[Any], Any], held: AsyncExitStack) -> None:
        super().__init__(request.scope, request.receive)
        self._validated, self._held = validated, held
        self._file = held.enter_context(SpooledTemporaryFile(HUGE_BODY))  # noqa: SIM115
        self._size = 0

    async def body(self) -> bytes:
        """Only its start, since FastAPI asks just to see that there is one."""
        async for chunk in self.stream():
            self._size += self._file.write(chunk)
        self._file.seek(0)
        return self._file.read(1)

    async def json(self) -> Any:
        await self._held.enter_async_context(self.app.state.room.taken(self._size))
        self._file.seek(0)
        return await asyncio.to_thread(self._read)

    def _read(self) -> Any:
        if self._size > HUGE_BODY:
            gc.collect()  # Cheaper now than amid this body's objects, and it frees those of one that failed.
        parser = Parser(self._file)
        try:
            return self._validated(parser.document())
        except InvalidError as refusal:
            detail = str(refusal)
        finally:
            parser.release()
        # FastAPI would turn any other error into a bare 400. Out here, no traceback keeps the parsed body alive.
        raise HTTPException(422, detail)
