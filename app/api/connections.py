"""What Uvicorn leaves undone: closing stalled connections, bounding a request's head, and taking turns to parse."""

import asyncio
import fcntl
import sys
import termios
import time
from collections.abc import Sized
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.flow_control import HIGH_WATER_LIMIT, FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES, MAX_URL_BYTES = 64 * 1024, 8 * 1024
CHECKS_PER_TIMEOUT = 4
SLICE_BYTES, TURN_SECONDS = 4096, 0.001


class _Flow(FlowControl):
    """Reads no more while what has been read is still waiting."""

    def __init__(self, transport: asyncio.Transport, pipeline: Sized) -> None:
        super().__init__(transport)
        self.unparsed, self._pipeline = b"", pipeline

    def resume_reading(self) -> None:
        if not self.unparsed and not self._pipeline:
            super().resume_reading()


class Connection(HttpToolsProtocol):
    """Only time spent waiting for the client counts against it, so a handler may take as long as it needs.

    A request's head must arrive whole within the timeout. A body or a response need only keep moving.
    """

    flow: _Flow

    def __init__(self, *arguments: Any, timeout: float, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._check_seconds = timeout / CHECKS_PER_TIMEOUT
        self._idle_checks = 0
        self._unread_before = 0
        self._head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _Flow(transport, self.pipeline)
        self._next_check = self.loop.call_later(self._check_seconds, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """Parse for one turn. A single read can hold 40,000 chunks of a byte, or 10,000 requests."""
        turn_ends = time.monotonic() + TURN_SECONDS
        for start in range(0, len(data), SLICE_BYTES):
            if self.transport.is_closing():
                return
            if start and time.monotonic() > turn_ends:
                self._end_turn(data[start:])
                return
            self._parse(data[start : start + SLICE_BYTES])
        if len(data) > HIGH_WATER_LIMIT:  # The loop would go on to read megabytes more.
            self._end_turn(b"")

    def _end_turn(self, unparsed: bytes) -> None:
        self.flow.unparsed = unparsed
        self.flow.pause_reading()
        self.loop.call_soon(self._parse_on)

    def _parse_on(self) -> None:
        data, self.flow.unparsed = self.flow.unparsed, b""
        self.data_received(data)
        if not self.transport.is_closing() and not (self.cycle and len(self.cycle.body) > HIGH_WATER_LIMIT):
            self.flow.resume_reading()

    def _parse(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response(f"The request's headers are over {MAX_HEAD_BYTES // 1024} KB.")

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        if len(self.url) > MAX_URL_BYTES:
            raise ValueError  # Uvicorn answers with a 400.

    def on_headers_complete(self) -> None:
        self._head_bytes = self._idle_checks = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = self._idle_checks = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._idle_checks = 0
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._idle_checks = 0
        super().resume_writing()

    def _check(self) -> None:
        unread = self._unread_bytes()
        is_stalled = unread == self._unread_before if self.transport.get_write_buffer_size() else self._awaits_input()
        self._idle_checks = self._idle_checks + 1 if is_stalled else 0
        self._unread_before = unread
        if self._idle_checks > CHECKS_PER_TIMEOUT:
            self.transport.abort()  # `close` would wait for the client to read what is left.
        else:
            self._next_check = self.loop.call_later(self._check_seconds, self._check)

    def _awaits_input(self) -> bool:
        if self.cycle is None or self.cycle.response_complete:
            return True
        return self.cycle.more_body and not self.flow.read_paused and not self.cycle.waiting_for_100_continue

    def _unread_bytes(self) -> int:
        """The kernel's share counts too: it holds megabytes, and takes more from us only when many have gone."""
        unread = self.transport.get_write_buffer_size()
        with suppress(OSError):  # Only Linux tells.
            descriptor = self.transport.get_extra_info("socket").fileno()
            unread += int.from_bytes(fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)), sys.byteorder)
        return unread
