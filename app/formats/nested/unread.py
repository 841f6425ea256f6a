"""Refuses records of an unknown layout if most of their text lies in fields that would not be read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from app.formats import names
from app.formats.errors import FormatError
from app.formats.fields import Fields, Flat
from app.formats.nested.values import as_list, has_role
from app.formats.report import Report
from app.formats.text import is_prose, listed, quoted

_NAMED_PATHS = 3


class Coverage:
    """Sets the text of a file's first records against the fields that were found in them."""

    def __init__(self) -> None:
        self.n_items = 0
        self.n_characters = 0
        self.vendor: str | None = None
        self.has_dialogues = False
        self._has_roles = False
        self._found: Counter[str] = Counter()
        """Characters, by field."""
        self._found_lines: set[int] = set()
        self._texts: list[tuple[str, int, int, str]] = []
        """The path, the first line's hash, the length and the start of each."""
        self._headings: set[str] = set()
        """Fields at the top of a record, such as a description of the list below it."""

    def add(self, record: Any, flats: Iterable[Flat]) -> None:
        found = [flat for flat in flats if isinstance(flat, Fields)]
        self.n_items += len(found) or 1
        for flat in found:
            self.vendor = self.vendor or flat.vendor
            self.has_dialogues = self.has_dialogues or bool(flat.dialogue and flat.dialogue.turns)
            self._has_roles = self._has_roles or has_role(flat)
            for name, value in flat.items():
                self._found[name] += len(value)
                self.n_characters += len(value)
                self._found_lines.update(hash(line.strip()) for line in value.split("\n"))
        for path, text in _prose(record, ""):
            self._texts.append((path, hash(text.partition("\n")[0].strip()), len(text), text[:60]))
            self.n_characters += len(text)
        if isinstance(record, dict):
            self._headings.update(key for key, value in record.items() if isinstance(value, str))

    def check(self, report: Report) -> None:
        unread: Counter[str] = Counter()
        examples: dict[str, str] = {}
        for path, line, length, start in self._texts:
            if line not in self._found_lines:
                unread[path] += length
                examples.setdefault(path, start)
        fields = list(self._found)
        read = [fields[position] for position in names.best(names.TEXT, [names.name_key(name) for name in fields])]
        nested = Counter({path: length for path, length in unread.items() if path not in self._headings})
        is_a_chat = self._has_roles and any(map(names.is_message, read))
        if nested.total() > sum(self._found[name] for name in read) and not is_a_chat:
            paths = [path for path, _ in nested.most_common(_NAMED_PATHS)]
            seen = ", ".join(f"{quoted(path, 200)} ({quoted(examples[path])})" for path in paths)
            instead = f", and would be left unread for {listed(read)}" if read else ""
            raise FormatError(
                f"Most of the file's text is in {seen}{instead}. Set `text_column` to the field of the utterances."
            )
        if missed := [path for path in unread if names.is_body(path.rpartition(".")[2])]:
            report.note(
                f"The text in {listed(missed, _NAMED_PATHS)} was not read. Set `text_column` to read it instead."
            )


def _prose(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each sentence that could be an utterance, with its dotted path."""
    if isinstance(value, str) and is_prose(value):
        yield path, value.strip()
    elif (items := as_list(value)) is not None:
        for item in items:
            yield from _prose(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not names.is_beside(key):
                yield from _prose(item, f"{path}.{key[:200]}" if path else key[:200])
