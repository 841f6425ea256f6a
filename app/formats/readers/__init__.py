"""The input formats. A new one is a module here and a line in `FORMATS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.formats.errors import FormatError
from app.formats.lookalikes import refusing_lookalikes
from app.formats.readers import archive, delimited, dialogues, json_records, mail, parquet, plain, rasa, workbook
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import quoted

Reader = Callable[[Source], Iterator[Row]]


@dataclass(frozen=True)
class Format:
    read: Reader
    extensions: tuple[str, ...] = ()
    recognise: Callable[[Source], bool] = lambda source: False
    """Whether the content is of this format. With no `extensions`, that is asked only of what is otherwise text."""


def _read_member(source: Source, filename: str) -> Iterator[Row] | None:
    """An archive also holds pictures and the like, so only a known extension is read. Another archive is not."""
    if _by_extension(filename) in (None, "zip") or archive.recognise(source):
        return None
    return find_reader(source, filename)(source)


FORMATS = {
    "zip": Format(lambda source: archive.read(source, _read_member), ("zip",)),
    "xlsx": Format(workbook.read, ("xlsx", "xlsm"), workbook.recognise),
    "parquet": Format(parquet.read, ("parquet",), parquet.recognise),
    "mail": Format(mail.read, ("eml", "mbox"), mail.recognise),
    "json": Format(json_records.read, ("json",), json_records.recognise),
    "jsonl": Format(json_records.read, ("jsonl", "ndjson")),
    "json_log": Format(json_records.read_log, (), json_records.recognise_log),
    "rasa": Format(rasa.read, ("yml", "yaml"), rasa.recognise),
    "rasa_markdown": Format(rasa.read_markdown, (), rasa.recognise_markdown),
    "captions": Format(dialogues.read_captions, ("vtt", "srt"), dialogues.recognise_captions),
    "csv": Format(delimited.read, ("csv",), delimited.recognise),
    "tsv": Format(delimited.read, ("tsv", "tab")),
    "whatsapp": Format(dialogues.read_whatsapp, (), dialogues.recognise_whatsapp),
    "transcript": Format(dialogues.read_transcript, (), dialogues.recognise_transcript),
    "text": Format(plain.read, ("txt", "text", "log", "")),
}
_REMEDY = f"Set `format` to one of {', '.join(FORMATS)}"


def find_reader(source: Source, filename: str) -> Reader:
    """Also names the format in the report."""
    source.report.format = name = _find_format(source, filename)
    read = FORMATS[name].read
    return read if name == "zip" else lambda source: refusing_lookalikes(read(source), source)


def _find_format(source: Source, filename: str) -> str:
    """Go by the `format` option, else by the content, else by the extension. For a zip, the option is its files'."""
    name = (source.options.format or "").casefold()
    if name and name not in FORMATS:
        raise FormatError(f"There is no format {quoted(name)}. {_REMEDY}.")
    if archive.recognise(source):
        return "zip"
    if name and name != "zip":
        return name
    by_name = _by_extension(filename)
    possible = (name for name, known in FORMATS.items() if known.extensions or by_name in (None, "text"))
    by_content = next((name for name in possible if FORMATS[name].recognise(source)), None)
    agree = by_name and by_content and FORMATS[by_name].read is FORMATS[by_content].read
    found = by_name if agree else by_content or by_name
    if found is None:
        raise FormatError(f"Cannot tell the format of {quoted(filename)}. {_REMEDY}, or save the file as one of them.")
    return found


def _by_extension(filename: str) -> str | None:
    _, dot, extension = filename.casefold().removesuffix(".gz").rpartition("/")[2].rpartition(".")
    return next((name for name, known in FORMATS.items() if (dot and extension) in known.extensions), None)
