"""The input formats. A new one is a module here and a line in `FORMATS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.formats.errors import FormatError
from app.formats.readers import delimited, json_records, plain, rasa, workbook
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import quoted

Reader = Callable[[Source], Iterator[Row]]


@dataclass(frozen=True)
class Format:
    read: Reader
    extensions: tuple[str, ...]
    recognise: Callable[[Source], bool] = lambda source: False
    """Whether the content is surely of this format, whatever the file is called."""


FORMATS = {
    "xlsx": Format(workbook.read, ("xlsx", "xlsm"), workbook.recognise),
    "json": Format(json_records.read, ("json",), json_records.recognise),
    "jsonl": Format(json_records.read, ("jsonl", "ndjson")),
    "rasa": Format(rasa.read, ("yml", "yaml"), rasa.recognise),
    "csv": Format(delimited.read, ("csv",), delimited.recognise),
    "tsv": Format(delimited.read, ("tsv", "tab")),
    "text": Format(plain.read, ("txt", "text", "log", "")),
}


def find_format(source: Source, filename: str) -> tuple[str, Reader]:
    """Go by the `format` option, else by the content, else by the file's extension."""
    remedy = f"Set `format` to one of {', '.join(FORMATS)}"
    if source.options.format:
        name = source.options.format.casefold()
        if name not in FORMATS:
            raise FormatError(f"There is no format {quoted(name)}. {remedy}.")
        return name, FORMATS[name].read

    _, dot, extension = filename.casefold().removesuffix(".gz").rpartition(".")
    by_name = next((name for name, known in FORMATS.items() if (dot and extension) in known.extensions), None)
    by_content = next((name for name, known in FORMATS.items() if known.recognise(source)), None)
    agree = by_name and by_content and FORMATS[by_name].read is FORMATS[by_content].read
    found = by_name if agree else by_content or by_name
    if found is None:
        raise FormatError(f"Cannot tell the format of {quoted(filename)}. {remedy}, or save the file as one of them.")
    return found, FORMATS[found].read
