"""The last step of every import: trim, hold to the limits, settle label spellings and count."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.records import Utterance
from app.formats.report import MAX_LISTED, Conflict, Report
from app.formats.rows import Row
from app.formats.text import check_text, quoted, trimmed
from models.text.names import label_key

_CONFLICT_TEXT_LENGTH = 200
_CONFLICT_LABELS = 10


def counted(rows: Iterable[Row], limits: Limits) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if count > limits.rows:
            raise TooLargeError(f"There are more than {limits.rows:,} rows, the limit for one import. Split the file.")
        yield row


def checked(rows: Iterable[Row], report: Report, limits: Limits) -> Iterator[Utterance]:
    labels = _Labels(report, limits)
    for row in rows:
        if row.skip:
            report.skip(row.skip, row.place)
            continue
        row.text = _field(row.text, "text", limits.text_length, row) or ""
        if not row.text:
            report.skip("empty text", row.place)
            continue
        row.label = _field(row.label, "label", limits.label_length, row)
        row.external_id = _field(row.external_id, "id", limits.id_length, row)
        row.conversation_id = _field(row.conversation_id, "conversation id", limits.id_length, row)
        try:
            check_text(f"{row.text}{row.label}{row.external_id}{row.conversation_id}")
        except ValueError:
            report.skip("a NUL or a broken character", row.place)
            continue
        row.label = row.label and labels.settle(row.label, row.text, row)
        row.timestamp = row.timestamp and _in_utc(row.timestamp, row)
        report.n_rows += 1
        report.n_utterances += 1
        yield row


def _field(value: str | None, what: str, limit: int, row: Row) -> str | None:
    if not value:
        return None
    value = trimmed(value)
    if len(value) > limit:
        raise FormatError(
            f"The {what} at {row.place} has {len(value):,} characters, over the limit of {limit:,}. "
            "Shorten it, or check that the right column is being read."
        )
    return value or None


def _in_utc(timestamp: datetime, row: Row) -> datetime:
    try:
        return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
    except OverflowError as error:
        raise FormatError(f"The time at {row.place} is out of range. Correct or remove it.") from error


class _Labels:
    """Keeps the first spelling of each label, and notices a text that comes under two."""

    def __init__(self, report: Report, limits: Limits) -> None:
        self._report = report
        self._limit = limits.labels
        self._kept: dict[str, str] = {}
        # Texts are remembered by hash, so that memory does not grow with their length.
        self._label_of_text: dict[int, str] = {}
        self._conflicts: dict[int, Conflict | None] = {}

    def settle(self, spelling: str, text: str, row: Row) -> str:
        label = self._kept.setdefault(label_key(spelling), spelling)
        if len(self._kept) > self._limit:
            raise FormatError(
                f"There are more than {self._limit:,} different labels by {row.place}, such as {quoted(label)}. "
                "Set `label_column` to the column of intent names, or to `none`."
            )
        if label != spelling and len(self._report.merged_labels) < MAX_LISTED:
            self._report.merged_labels[spelling] = label
        first = self._label_of_text.setdefault(hash(text), label)
        if first != label:
            self._report_conflict(text, first, label)
        return label

    def _report_conflict(self, text: str, first: str, label: str) -> None:
        if hash(text) not in self._conflicts:
            self._report.n_conflicts += 1
            self._conflicts[hash(text)] = None
            if len(self._report.conflicts) < MAX_LISTED:
                self._report.conflicts.append(Conflict(text=text[:_CONFLICT_TEXT_LENGTH], labels=[first]))
                self._conflicts[hash(text)] = self._report.conflicts[-1]
        listed = self._conflicts[hash(text)]
        if listed and label not in listed.labels and len(listed.labels) < _CONFLICT_LABELS:
            listed.labels.append(label)
