"""An uploaded file as bytes and as text, unpacked within limits."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, BinaryIO, Self

from app.formats.encoding import find_encoding
from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.options import ReaderOptions
from app.formats.report import Report

CHUNK = 2**16
_HEAD_CHARACTERS = 2**14
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Source:
    """Each stream opened from a source has its own position, so one reader can look ahead of another."""

    file: BinaryIO
    options: ReaderOptions
    report: Report
    limits: Limits

    def unreported(self) -> Self:
        """The same file, for a pass that must leave the report alone."""
        options = self.options.model_copy(update={"encoding": self.report.encoding or self.options.encoding})
        return replace(self, options=options, report=Report(format=self.report.format))

    def binary(self) -> io.BufferedReader:
        packed = io.BufferedReader(_Cursor(self.file), CHUNK)
        stream = gzip.GzipFile(fileobj=packed) if packed.peek().startswith(_GZIP_MAGIC) else packed
        return io.BufferedReader(_Bounded(stream, self.limits.unpacked_bytes), CHUNK)

    @contextmanager
    def seekable(self) -> Iterator[BinaryIO]:
        """For a format that is read from its end. Its reader seeks before each read, so the file can be shared."""
        if _Cursor(self.file).read(2) != _GZIP_MAGIC:
            yield self.file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.binary(), copy)
            yield copy

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Says where bytes did not fit the encoding, or else which code page they were taken to be in."""
        try:
            yield
        except UnicodeError as error:
            raise FormatError(
                f"The file is not {self.encoding} text{self._undecodable_place()}. "
                "Save it as UTF-8, or name its encoding in `encoding`."
            ) from error
        found = self.report.encoding
        if found and not found.startswith(("utf", "ascii")) and not self.options.encoding:
            self.report.note(f"The file is not Unicode and was read as {found}. Set `encoding` if letters look wrong.")

    def _undecodable_place(self) -> str:
        """A decoder reports only an offset into its buffer, so find the line by reading again."""
        try:
            lines = enumerate(iter(partial(self.text("replace").readline, self.limits.record_bytes), ""), 1)
            return next((f" at line {number}" for number, line in lines if "\N{REPLACEMENT CHARACTER}" in line), "")
        except UnicodeError:  # UTF-16 without its mark fails whatever the error handler.
            return ""

    def text(self, errors: str = "strict") -> io.TextIOWrapper:
        encoding, binary = self.encoding, self.binary()
        try:
            stream = io.TextIOWrapper(binary, encoding, errors, newline="")
        except (LookupError, ValueError) as error:
            raise FormatError("`encoding` names no text encoding. Use one such as utf-8 or cp1252.") from error
        self.report.encoding = encoding
        return stream

    def lines(self) -> Iterator[str]:
        """The lines with their ends."""
        limit = self.limits.record_bytes
        for number, line in enumerate(iter(partial(self.text().readline, limit + 1), ""), 1):
            if len(line) > limit:
                raise self.record_too_large(f"line {number}")
            yield line

    def record_too_large(self, place: str) -> TooLargeError:
        return TooLargeError(
            f"The record at {place} is over the limit of {self.limits.record_bytes:,} bytes. "
            "Look there for a quote or bracket that is never closed, or split the record."
        )

    @property
    def packed_bytes(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    @property
    def allowance(self) -> int:
        """The bytes that a format with its own compression may unpack to."""
        limits = self.limits
        return min(limits.unpacked_bytes, max(limits.record_bytes, limits.packing_ratio * self.packed_bytes))

    def unpacks_too_far(self, kind: str) -> TooLargeError:
        return TooLargeError(
            f"The unpacked {kind} is over the limit of {self.allowance:,} bytes for an upload of "
            f"{self.packed_bytes:,}. Save its rows as CSV, or split it."
        )

    @cached_property
    def magic(self) -> bytes:
        return self.binary().read(8)

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""
        return self.text("replace").read(_HEAD_CHARACTERS).removeprefix("\N{BYTE ORDER MARK}")

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or find_encoding(self.binary())


class _Cursor(io.RawIOBase):
    """Reads a shared file from its start, and never closes it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class _Bounded(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, limit: int) -> None:
        self._stream = stream
        self._limit = limit
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise FormatError(f"The gzip file is damaged or cut short ({error}). Compress it again.") from error
        self._size += size
        if self._size > self._limit:
            raise TooLargeError(f"The file is over the limit of {self._limit:,} bytes when unpacked. Split it.")
        return size
