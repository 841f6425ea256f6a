"""The only errors that reading a file raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.formats.text import quoted, storable


class FormatError(ValueError):
    """A file cannot be read. The message names the cause, the place and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(storable(message))  # Messages quote the file.


class TooLargeError(FormatError):
    """A file is past a limit on its size."""


@contextmanager
def damage_reported(kind: str, remedy: str) -> Iterator[None]:
    """For a library with no error of its own, where damage surfaces as nearly any built-in one."""
    try:
        yield
    except FormatError:
        raise
    except Exception as error:
        raise FormatError(f"The file is not a readable {kind}: {quoted(error, 100)}. {remedy}.") from error
