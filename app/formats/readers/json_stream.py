"""The records of a JSON or JSONL file, one in memory at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from app.formats.errors import FormatError, TooLargeError
from app.formats.names import is_text
from app.formats.nested.values import DECODER, is_deeper
from app.formats.source import CHUNK, Source

_SPACE = re.compile(r"[\s\ufeff]*")
_LONGEST_TOKEN = 16
"""A value that ends or fails this near the buffer's end may only be cut short."""


def records(source: Source) -> Iterator[tuple[str, Any]]:
    """Yield each top-level value, or each item of a top-level array, with its place."""
    scanner = _Scanner(source)
    count = 0
    while opening := scanner.peek():
        for line, record in scanner.items() if opening == "[" else scanner.whole_or_in_pieces():
            count += 1
            yield f"line {line}" if line == count else f"record {count} (line {line})", record


class _Scanner:
    """Runs the standard decoder over a sliding buffer."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stream = source.text()
        self._buffer = ""
        self._position = 0
        self._line = 1
        self._at_end = False

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._advance(space.end() if space else self._position)
            if self._position < len(self._buffer) or self._at_end:
                return self._buffer[self._position : self._position + 1]
            self._read_more()

    def items(self) -> Iterator[tuple[int, Any]]:
        for _ in self._members("]"):
            yield self._line, self._value()

    def whole_or_in_pieces(self) -> Iterator[tuple[int, Any]]:
        """A value, or for a huge object such as `{"data": [...]}`, a copy of it for each object in its lists."""
        line = self._line
        try:
            value = self._value()
        except TooLargeError:
            if self.peek() != "{":
                raise
        else:
            yield line, value
            return
        fields: dict[str, str] = {}
        for _ in self._members("}"):
            key = self._value()
            if not isinstance(key, str) or self.peek() != ":":
                raise self._invalid("Expecting a key and ':'", self._position)
            self._position += 1
            if self.peek() == "[":
                for item_line, item in self.items():
                    if isinstance(item, dict):
                        yield item_line, {**fields, key: [item]}
                    elif is_text(key):  # A column of texts cannot be matched to its labels piece by piece.
                        raise self._source.record_too_large(f"line {line}")
            elif isinstance(value := self._value(), str) and len(key + value) < 1000 and len(fields) < 100:
                fields[key] = value

    def _members(self, closing: str) -> Iterator[None]:
        """Stop at each member of the array or object that opens here."""
        self._position += 1
        while self.peek() != closing:
            yield
            if self.peek() == ",":
                self._position += 1
            elif self.peek() != closing:
                raise self._invalid(f"Expecting ',' or '{closing}'", self._position)
        self._position += 1

    def _value(self) -> Any:
        limits = self._source.limits
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._position)
                if self._at_end or end + _LONGEST_TOKEN < len(self._buffer):
                    break
            except json.JSONDecodeError as error:
                is_cut = error.pos + _LONGEST_TOKEN >= len(self._buffer) or error.msg.startswith("Unterminated")
                if self._at_end or not is_cut:
                    raise self._invalid(error.msg.removesuffix(" at"), error.pos) from error
            except RecursionError:
                raise self._too_deep() from None
            if len(self._buffer) - self._position > limits.record_bytes + _LONGEST_TOKEN:
                raise self._source.record_too_large(f"line {self._line}")
            self._read_more()
        if end - self._position > limits.record_bytes:
            raise self._source.record_too_large(f"line {self._line}")
        brackets = self._buffer.count("{", self._position, end) + self._buffer.count("[", self._position, end)
        if brackets > limits.nesting and is_deeper(value, limits.nesting):
            raise self._too_deep()
        self._advance(end)
        return value

    def _read_more(self) -> None:
        rest = self._buffer[self._position :]
        # Doubling keeps the repeated attempts on a long record linear in all.
        more = self._stream.read(max(CHUNK, min(len(rest), self._source.limits.record_bytes - len(rest))))
        self._buffer, self._position, self._at_end = rest + more, 0, not more

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _invalid(self, problem: str, position: int) -> FormatError:
        line = self._line + self._buffer.count("\n", self._position, position)
        return FormatError(f"The JSON is not valid at line {line}: {problem}. Correct it, or export the file again.")

    def _too_deep(self) -> FormatError:
        return FormatError(
            f"The JSON at line {self._line} is nested over {self._source.limits.nesting} deep. Flatten it."
        )
