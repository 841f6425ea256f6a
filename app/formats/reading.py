"""From a file to its utterances: find the format, read the rows, then date, choose and check them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, BinaryIO

from app.formats.checking import checked, counted, without_spreadsheet_errors
from app.formats.errors import FormatError
from app.formats.limits import DEFAULT_LIMITS, Limits
from app.formats.metadata import with_metadata
from app.formats.openings import openings
from app.formats.options import ReaderOptions
from app.formats.readers import find_reader
from app.formats.report import Report
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.speakers import AGENTS_TURN
from app.formats.times import dated


def read(
    file: BinaryIO,
    filename: str,
    options: ReaderOptions,
    report: Report,
    limits: Limits = DEFAULT_LIMITS,
    familiar_fields: Collection[str] = (),
) -> Iterator[Row]:
    """Stream the utterances and agents' turns of a seekable file, filling `report` on the way.

    The `familiar_fields` are those of the corpus's metadata, which a file keeps however few rows it has.
    A `FormatError` can come after any number of utterances, so keep none until the last has arrived.
    """
    source = Source(file, options, report, limits)
    with source.decoding():
        yield from checked(_rows(source, filename, familiar_fields), report, limits)
    if not report.n_utterances:
        unused = Counter(report.skipped) + Counter({AGENTS_TURN: report.n_agent_turns})
        skipped = ", ".join(f"{count:,} × {reason}" for reason, count in unused.items())
        raise FormatError(
            f"The file holds no utterances (skipped: {skipped}). Check `text_column` and `customer`."
            if skipped
            else "The file holds no utterances. Check that it is the right file, with at least one row of text."
        )


def accept(given: Iterable[Mapping[str, Any]], report: Report, limits: Limits = DEFAULT_LIMITS) -> Iterator[Row]:
    """Give utterances that came in no file, each as its fields by name, the same last step as `read`."""
    rows = (Row(record=f"utterance {number}", **fields) for number, fields in enumerate(given, 1))
    return checked(counted(rows, limits), report, limits)


def _rows(source: Source, filename: str, familiar_fields: Collection[str]) -> Iterator[Row]:
    reader = find_reader(source, filename)

    def undated(source: Source) -> Iterator[Row]:
        return counted(reader(source), source.limits)

    def rows(source: Source) -> Iterator[Row]:
        return dated(undated(source), source, look_ahead=lambda: undated(source.unreported()))

    chosen = without_spreadsheet_errors(rows(source), source.report)
    if source.options.turns == "first":
        chosen = openings(chosen, look_ahead=rows(source.unreported()))
    return with_metadata(chosen, source, lambda: undated(source.unreported()), familiar_fields)
