"""Parquet. Its rows are read like JSON records, since a column may hold a list of turns."""

from collections.abc import Iterator
from typing import Any

from app.formats.errors import TooLargeError, damage_reported
from app.formats.nested import read_records
from app.formats.rows import Row
from app.formats.source import Source

_BATCH_BYTES = 2**28
_FEWEST_ROWS, _MOST_ROWS = 8, 1024


def recognise(source: Source) -> bool:
    return source.magic.startswith(b"PAR1\x15")


def read(source: Source) -> Iterator[Row]:
    return read_records(lambda: _records(source), source)


def _records(source: Source) -> Iterator[tuple[str, Any]]:
    import pyarrow.parquet  # Slow to import, and most processes never see such a file.

    with source.seekable() as file, damage_reported("Parquet file", "Write it again, or save it as CSV"):
        table = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        wanted = [field.name for field in table.schema_arrow if _is_wanted(field)]
        n_rows = n_bytes = 0
        for batch in table.iter_batches(_batch_size(table.metadata, source), columns=wanted, use_threads=False):
            n_bytes += batch.nbytes
            if n_bytes > source.limits.unpacked_bytes or batch.nbytes > _BATCH_BYTES:
                raise TooLargeError("The Parquet file's rows are over the limit when unpacked. Split it.")
            for record in _with_plain_times(batch).to_pylist():
                n_rows += 1
                yield f"row {n_rows}", _as_written(record)


def _is_wanted(field: Any) -> bool:
    """Not pandas' row numbers, nor embeddings, which would take most of the time."""
    import pyarrow

    is_vector = hasattr(field.type, "value_field") and pyarrow.types.is_floating(field.type.value_type)
    return not is_vector and not field.name.startswith("__index_level_")


def _batch_size(metadata: Any, source: Source) -> int:
    """A value is stored once for all the rows that have it, so each row may be as large as its group."""
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = (group.column(number) for group in groups for number in range(group.num_columns))
    if sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks) > source.allowance:
        raise source.unpacks_too_far("Parquet file")
    largest: int = max((group.total_byte_size for group in groups), default=0)
    return min(max(_BATCH_BYTES // max(largest, 1), _FEWEST_ROWS), _MOST_ROWS)


def _with_plain_times(batch: Any) -> Any:
    """In UTC and to the microsecond, which is all that Python's own times hold."""
    import pyarrow

    plain = pyarrow.timestamp("us")
    columns = [
        each.cast(plain, safe=False) if pyarrow.types.is_timestamp(each.type) else each for each in batch.columns
    ]
    return pyarrow.record_batch(columns, names=batch.schema.names)


def _as_written(value: Any) -> Any:
    """As JSON would give it. One missing value makes floats of a whole column of ids."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, dict):
        return {key: _as_written(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_written, value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    return str(value)
