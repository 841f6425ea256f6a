"""How much one import may hold."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    unpacked_bytes: int = 2 * 2**30
    """A file after gzip or a workbook's own compression is undone."""
    in_memory_bytes: int = 64 * 2**20
    """What cannot be streamed, such as the shared strings of a workbook."""
    record_bytes: int = 8 * 2**20
    """One line, table row or JSON record."""
    rows: int = 5_000_000
    columns: int = 2_000
    nesting: int = 64
    text_length: int = 100_000
    label_length: int = 200
    id_length: int = 255
    labels: int = 5_000
