"""From a path, a DataFrame or a list to a file that the service reads. Neither pandas nor NumPy is imported."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from intentscope.errors import InvalidError

Source = str | PathLike[str] | Iterable[Any]
"""A file's path, a DataFrame, or any number of texts, of (text, label) pairs or of dicts."""

LARGEST_EXACT_FLOAT = 2**53


@contextmanager
def opened(source: Source) -> Iterator[tuple[str, IO[bytes]]]:
    """A file's name and content. Rows go as JSON lines, so that columns are found as in any other upload."""
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        with path.open("rb") as file:
            yield path.name, file
        return
    with TemporaryFile() as file:
        for row in _rows(source):
            file.write(json.dumps(row).encode() + b"\n")
        if not file.tell():
            raise InvalidError("There are no rows to upload.")
        file.seek(0)
        yield "rows.jsonl", file


def plain(value: Any) -> Any:
    """A value as JSON can hold it. Every kind of missing value becomes None."""
    if value is None or isinstance(value, str | int):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return _number(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def as_text(value: Any) -> str | None:
    """A text, or None for a missing one. Any other object is refused, lest its printed form pass for an utterance."""
    text = plain(value)
    if text is None:
        return None
    if isinstance(value, str | bytes) or isinstance(text, int | float):  # A spreadsheet makes a number of the reply 42.
        return str(text)
    raise InvalidError(f"An object of type {type(value).__name__} stands where a text should be.")


def _number(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    # One missing value makes floats of a whole column of ids, and 7.0 must still be the id 7.
    return int(value) if value.is_integer() and abs(value) <= LARGEST_EXACT_FLOAT else value


def implied_options(source: Source) -> dict[str, Any]:
    """`pandas.DataFrame(texts)` names its one column 0."""
    return {"text_column": "0"} if list(getattr(source, "columns", ())) == [0] else {}


def _rows(source: Any) -> Iterator[dict[str, Any]]:
    if hasattr(source, "itertuples"):
        source = _pandas_rows(source)
    elif hasattr(source, "iter_rows"):  # Polars.
        source = source.iter_rows(named=True)
    elif isinstance(source, bytes | Mapping) or hasattr(source, "read") or not isinstance(source, Iterable):
        raise InvalidError(f"Give a path, a DataFrame or a list, not an object of type {type(source).__name__}.")
    for item in source:
        if isinstance(item, Mapping):
            yield {str(name): plain(cell) for name, cell in item.items() if not _is_vector(cell)}
        elif hasattr(item, "_asdict"):
            yield plain(item._asdict())
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield {"text": as_text(item[0]), "label": plain(item[1])}
        else:
            yield {"text": as_text(item)}


def _is_vector(cell: Any) -> bool:
    """Embeddings would be most of the upload, and the service has no use for them."""
    is_sequence = isinstance(cell, list) or getattr(cell, "ndim", 0) > 0
    return is_sequence and len(cell) > 0 and hasattr(cell[0], "real")


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    names = [".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidError(f"The DataFrame has several columns named {repeated[0]!r}. Rename or drop all but one.")
    levels = _index_columns(frame.index, names)
    for cells in zip(*levels.values(), *(column for _, column in frame.items()), strict=True):
        yield dict(zip([*levels, *names], cells, strict=True))


def _index_columns(index: Any, taken: list[str]) -> dict[str, Any]:
    """The levels that are data: those with a name, or of times. Any other only numbers the rows."""
    columns = {}
    for position, name in enumerate(index.names):
        level = index.get_level_values(position)
        if name is None and level.dtype.kind == "M":
            name = "timestamp"
        if name is not None and str(name) not in taken:
            columns[str(name)] = level
    return columns
