"""Parses a large JSON body in small steps and in bounded memory.

`json.loads` holds the interpreter from the first byte to the last, and makes a gigabyte of objects out of 32 MB.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import IO, Any

from app.errors import InvalidError
from app.formats.limits import DEFAULT_LIMITS

MAX_VALUES, MAX_CONTAINERS = 1_500_000, 400_000
MAX_KEYS, MAX_KEY_LENGTH = 1000, 2048
MAX_SCALAR_LENGTH = 2**21
"""As spelled. The longest text takes 1.2 million characters if each is an escaped surrogate pair."""
READ_BYTES = 2**16
SMALL_CONTAINER = 2048
"""An array or an object within this many characters goes to the standard decoder whole."""

_SPACE = re.compile(r"[ \t\n\r]*")
_LONGEST_TOKEN = len("-Infinity")


class _LargeArray(list[Any]):
    def __repr__(self) -> str:
        """Pydantic spells out a value that it refuses as a tag or a choice, in one step however large it is."""
        return "[…]"


class _LargeObject(dict[str, Any]):
    def __repr__(self) -> str:
        return "{…}"


class Parser:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decode = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))("surrogatepass").decode
        file.seek(0)
        shared = lru_cache(MAX_KEYS)(str)  # A list's objects repeat their keys, and copies would outweigh the values.
        self._decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {shared(key): value for key, value in pairs})
        self._pieces: list[Any] = []
        self._buffer = ""
        self._position = 0
        self._discarded = 0
        self._at_end = False
        self._n_values = 0
        self._n_containers = 0

    def document(self) -> Any:
        """What `json.loads` gives, or an InvalidError."""
        try:
            value = self._value(depth=0)
            if self._peek():
                raise self._invalid("Extra data", self._position)
        except ValueError as error:  # A wrong encoding, or an integer of thousands of digits.
            raise InvalidError("The body is not valid JSON: a character or a number in it cannot be read.") from error
        return value

    def release(self) -> None:
        """Once the document is dropped, free it a piece at a time. All at once, that too would hold up others."""
        while self._pieces:
            self._pieces.pop()

    def _value(self, depth: int) -> Any:
        opening = self._peek()
        if opening not in ("[", "{"):
            return self._counted(self._scalar(), depth)
        with suppress(json.JSONDecodeError, RecursionError):
            value, length = self._decoder.raw_decode(self._buffer[self._position : self._position + SMALL_CONTAINER])
            self._position += length
            self._pieces.append(value)
            return self._counted(value, depth)
        return self._array(depth) if opening == "[" else self._object(depth)

    def _array(self, depth: int) -> list[Any]:
        items: list[Any] = self._counted(_LargeArray(), depth)
        items.extend(self._value(depth + 1) for _ in self._members("]"))
        return items

    def _object(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = self._counted(_LargeObject(), depth)
        for number in self._members("}"):
            if number > MAX_KEYS:
                raise InvalidError(f"An object in the body has over {MAX_KEYS:,} keys. /openapi.json has the fields.")
            if self._peek() != '"':
                raise self._invalid("Expecting property name enclosed in double quotes", self._position)
            if len(key := self._scalar()) > MAX_KEY_LENGTH:
                raise InvalidError(f"A key in the body has over {MAX_KEY_LENGTH:,} characters. Shorten it.")
            self._skip(":")
            fields[key] = self._value(depth + 1)
        return fields

    def _members(self, closing: str) -> Iterator[int]:
        """Stop at each member of the container that opens here, and give its number from 1."""
        self._position += 1
        number = 0
        while self._peek() != closing:
            if number:
                self._skip(",")
            yield (number := number + 1)
        self._position += 1

    def _scalar(self) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
                if self._is_clear_of_the_cut(end):
                    self._position = end
                    return value
            except json.JSONDecodeError as error:
                if self._is_clear_of_the_cut(len(self._buffer) if "Unterminated" in error.msg else error.pos):
                    raise self._invalid(error.msg.removesuffix(" at"), error.pos) from error
            if (length := len(self._buffer) - self._position) > MAX_SCALAR_LENGTH:
                raise InvalidError(f"A value in the body has over {MAX_SCALAR_LENGTH:,} characters. Shorten it.")
            self._read(max(length, READ_BYTES))  # Doubling keeps the repeated attempts linear in all.

    def _is_clear_of_the_cut(self, position: int) -> bool:
        """Near the end of the buffer, a number may only seem to be over, or a word to be wrong."""
        return self._at_end or position + _LONGEST_TOKEN < len(self._buffer)

    def _counted(self, value: Any, depth: int) -> Any:
        self._n_values += 1
        if isinstance(value, list | dict):
            self._n_containers += 1
            if depth >= DEFAULT_LIMITS.nesting:
                raise InvalidError(f"The body is nested over {DEFAULT_LIMITS.nesting} deep. Flatten it.")
            for member in value.values() if isinstance(value, dict) else value:
                self._counted(member, depth + 1)
        if self._n_values > MAX_VALUES or self._n_containers > MAX_CONTAINERS:
            raise InvalidError(
                f"The body holds over {MAX_VALUES:,} values, or over {MAX_CONTAINERS:,} arrays and objects. Split it."
            )
        return value

    def _skip(self, delimiter: str) -> None:
        if self._peek() != delimiter:
            raise self._invalid(f"Expecting '{delimiter}' delimiter", self._position)
        self._position += 1

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self._position = _SPACE.match(self._buffer, self._position).end()  # type: ignore[union-attr]
            if self._position < len(self._buffer) or self._at_end:
                return self._buffer[self._position : self._position + 1]
            self._read(READ_BYTES)

    def _read(self, size: int) -> None:
        more = self._file.read(size)
        self._at_end = not more
        self._buffer = self._buffer[self._position :] + self._decode(more, self._at_end)
        self._discarded += self._position
        self._position = 0

    def _invalid(self, problem: str, position: int) -> InvalidError:
        return InvalidError(f"The body is not valid JSON: {problem} at character {self._discarded + position}.")
