"""Zip archives: a vendor's export, or any files that can be read one by one."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import IO, Any, BinaryIO, cast
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from app.formats.errors import FormatError, TooLargeError, damage_reported
from app.formats.nested import read_records
from app.formats.nested.values import as_text
from app.formats.readers.json_stream import records
from app.formats.report import Report
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import listed, quoted

ZIP_MAGIC = b"PK\x03\x04"
ReadFile = Callable[[Source, str], Iterator[Row] | None]
"""Gives the rows of a file with this name, or None if its format is not known."""

_DOCUMENTS = {"[Content_Types].xml", "mimetype"}
"""Office's files are zips too."""
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/)")
_NO_DATA = re.compile(r"(?:.*/)?(?:readme|licen[cs]e|manifest)[^/]*", re.IGNORECASE)


@dataclass(frozen=True)
class _Export:
    """Where a vendor's archive keeps its utterances. The rest is settings, or a second copy."""

    members: str
    marker: str = ".*"
    """A file that such an archive has."""
    completed: Callable[[Any, str], Any] = lambda record, name: record
    """A record with the `name` that its path gives it."""
    describer: str | None = None
    """The file that has that name as it was typed."""


_EXPORTS = [
    _Export(
        r"(?P<folder>(?:.*/)?intents/)(?P<name>[^/]+)_usersays_[\w-]+\.json",
        completed=lambda record, name: {"name": name, "userSays": [record]},
        describer=r"\g<folder>\g<name>.json",
    ),
    _Export(
        r"(?P<folder>(?:.*/)?intents/(?P<name>[^/]+)/)trainingPhrases/[\w-]+\.json",
        completed=lambda record, name: record | {"displayName": name},
        describer=r"\g<folder>\g<name>.json",
    ),
    _Export(r"(?:.*/)?Intents/(?P<name>[^/]+)/Intent\.json"),
    _Export(
        r"(?:.*/)?(?P<name>[^/]+)/\d{4}-\d\d-\d\d\.json",
        marker=r"(?:.*/)?channels\.json",
        completed=lambda record, name: record | {"channel": name},
    ),
    _Export(r"(?:.*/)?(?P<name>conversations)(?:-\d+)?\.json", marker=r"(?:.*/)?(?:chat\.html|users?\.json)"),
]


def recognise(source: Source) -> bool:
    if source.magic.startswith(ZIP_MAGIC):
        with source.seekable() as file, suppress(FormatError), _damage_reported():
            return _DOCUMENTS.isdisjoint(ZipFile(file).namelist())
    return False


def read(source: Source, read_file: ReadFile) -> Iterator[Row]:
    with source.seekable() as file:
        archive = _Archive(file, source)
        for export in _EXPORTS:
            found = [match for name in archive.members if (match := re.fullmatch(export.members, name))]
            if found and any(re.fullmatch(export.marker, name) for name in archive.members):
                yield from read_records(partial(archive.records, export, found), source)
                return
        yield from _read_each(archive, source, read_file)


def open_zip(file: IO[bytes]) -> ZipFile:
    """With bzip2 or LZMA, the library would unpack a piece of any size before it looks at the declared one."""
    archive = ZipFile(file)
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise FormatError("The zip is packed by a method other than Deflate. Pack it again with the usual settings.")
    return archive


class _Archive:
    def __init__(self, file: BinaryIO, source: Source) -> None:
        with _damage_reported():
            self._zip = open_zip(file)
        self._source = source
        by_name = {member.filename.replace("\\", "/")[-300:]: member for member in self._zip.infolist()}
        is_data = {name: not name.endswith("/") and not _HIDDEN.search(name) for name in by_name}
        self.members: dict[str, ZipInfo] = {name: by_name[name] for name in sorted(by_name) if is_data[name]}
        if len(self.members) > source.limits.archive_files:
            raise TooLargeError(f"The archive has over {source.limits.archive_files:,} files. Split it.")
        # A member never unpacks to more than it declares.
        self._size = sum(member.file_size for member in self.members.values())
        if self._size > source.allowance:
            raise source.unpacks_too_far("archive")

    @contextmanager
    def opened(self, name: str) -> Iterator[Source]:
        """A member as a file with a report of its own. If it is packed too, it has its share of the limit."""
        member, source = self.members[name], self._source
        limits = replace(source.limits, unpacked_bytes=source.allowance * member.file_size // max(self._size, 1))
        with tempfile.SpooledTemporaryFile(limits.record_bytes) as file:
            with _damage_reported():
                shutil.copyfileobj(self._zip.open(member), file)
            own = Source(cast(BinaryIO, file), source.options, Report(), limits)
            try:
                with own.decoding():
                    yield own
            except FormatError as error:
                raise type(error)(f"In the archive's file {quoted(name, 100)}: {error}") from error

    def records(self, export: _Export, members: list[re.Match[str]]) -> Iterator[tuple[str, Any]]:
        for member in members:
            name = (export.describer and self._name_in(member.expand(export.describer))) or unquote(member["name"])
            with self.opened(member[0]) as file:
                for place, record in records(file):
                    yield _place(member[0], place), isinstance(record, dict) and export.completed(record, name)

    def _name_in(self, describer: str) -> str:
        if describer not in self.members:
            return ""
        with self.opened(describer) as file:
            _, record = next(records(file), ("", None))
        return as_text(record.get("displayName") or record.get("name")) if isinstance(record, dict) else ""


def _read_each(archive: _Archive, source: Source, read_file: ReadFile) -> Iterator[Row]:
    report, numbers = source.report, count(1)
    left_out, n_with_conversations = [], 0
    for name in archive.members:
        with archive.opened(name) as file:
            rows = None if _NO_DATA.fullmatch(name) else read_file(file, name)
            if rows is None:
                left_out.append(name)
                continue
            own, number = None, None
            for row in rows:
                if row.dialogue:  # Each file counts its own from 1.
                    number = number if row.dialogue == own else next(numbers)
                    own, row.dialogue = row.dialogue, number
                row.record = _place(name, row.record)
                yield row
        report.absorb(file.report)
        n_with_conversations += "conversation" in file.report.columns
    if len(left_out) == len(archive.members):
        raise FormatError(f"The archive has no file in a known format: {listed(left_out, 10)}. Add one, such as a CSV.")
    if left_out:
        report.note(f"Files in the archive that were not read: {listed(left_out, 10)}.")
    if n_with_conversations > 1:
        report.note("Rows with one conversation id are one conversation, in whichever of the archive's files they are.")


def _place(name: str, place: str) -> str:
    return f"{place} of {quoted(name, 100)}"


def _damage_reported() -> AbstractContextManager[None]:
    return damage_reported("zip archive", "Pack it again with no password, or upload the files inside")
