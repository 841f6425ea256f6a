"""The only errors that reading a file raises."""

from app.formats.text import storable


class FormatError(ValueError):
    """A file cannot be read. The message names the cause, the place and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(storable(message))  # Messages quote the file.


class TooLargeError(FormatError):
    """A file is past a limit on its size."""
