"""How much one import may hold."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    unpacked_bytes: int = 2 * 2**30
    """A file after gzip or its own compression is undone."""
    packing_ratio: int = 100
    """How many times its size a workbook, an archive or Parquet may unpack to, once that is over `record_bytes`."""
    archive_files: int = 20_000
    record_bytes: int = 8 * 2**20
    """One line, table row or JSON record."""
    workbook_string_bytes: int = 128 * 2**20
    """A workbook's table of strings, which cannot be streamed."""
    yaml_bytes: int = 32 * 2**20
    yaml_nodes: int = 250_000
    rows: int = 5_000_000
    """Kept or skipped."""
    columns: int = 2_000
    nesting: int = 64
    text_length: int = 100_000
    label_length: int = 200
    id_length: int = 255
    labels: int = 5_000


DEFAULT_LIMITS = Limits()
