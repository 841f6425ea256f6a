"""The last step of every import: trim, hold to the limits, settle label spellings and count."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.records import AGENT, METADATA_FIELDS, Metadata
from app.formats.report import MAX_LISTED, Conflict, Report
from app.formats.rows import Row
from app.formats.speakers import AGENTS_TURN
from app.formats.text import SPREADSHEET_ERROR, check_text, quoted, trimmed
from models.text.names import label_key

_CONFLICT_TEXT_LENGTH = 200
_CONFLICT_LABELS = 10


def counted(rows: Iterable[Row], limits: Limits) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if count > limits.rows:
            raise TooLargeError(f"There are more than {limits.rows:,} rows, the limit for one import. Split the file.")
        yield row


def without_spreadsheet_errors(rows: Iterable[Row], report: Report) -> Iterator[Row]:
    """`#N/A` is neither a text nor a label."""
    n_failed, example = 0, ""
    for row in rows:
        if row.label and SPREADSHEET_ERROR.fullmatch(row.label):
            n_failed += 1
            example = example or f"{quoted(row.label)} at {row.place}"
            row.label = None
        if SPREADSHEET_ERROR.fullmatch(row.text):
            row.skip = row.skip or "formula with no value"
        yield row
    if n_failed:
        report.note(
            f"Rows kept without a label, because its formula failed or was never calculated: {n_failed:,}. "
            f"The first is {example}. Open the file in a spreadsheet, mend any error and save it."
        )


def checked(rows: Iterable[Row], report: Report, limits: Limits) -> Iterator[Row]:
    labels = _Labels(report, limits)
    fields: set[str] = set()
    for row in rows:
        if reason := row.skip or (_tidy_agents_turn if row.role == AGENT else _tidy)(row, limits):
            report.skip(reason, row.place)
            continue
        row.label = row.label and labels.settle(row.label, row.text, row)
        report.n_rows += 1
        if row.role == AGENT:
            report.n_agent_turns += 1
        else:
            report.n_utterances += 1
        if row.metadata and not row.metadata.keys() <= fields:
            fields |= row.metadata.keys()
            _report_metadata(row.metadata, report)
        yield row
    report.other_columns = [name for name in report.other_columns if name.removeprefix("metadata.") not in fields]
    if "label" in report.columns and not labels.n_settled:
        report.note(f"{quoted(report.columns['label'])} gave no utterance a label. Check it, or set `label_column`.")


def _report_metadata(metadata: Metadata, report: Report) -> None:
    report.metadata_columns = list(dict.fromkeys([*report.metadata_columns, *metadata]))
    if len(report.metadata_columns) > METADATA_FIELDS:
        raise FormatError(f"The rows have over {METADATA_FIELDS} different fields of metadata. Send fewer.")


def _tidy(row: Row, limits: Limits) -> str | None:
    """Gives the reason to skip the row, if there is one."""
    row.text = _field(row.text, "text", limits.text_length, row) or ""
    if not row.text:
        return "empty text"
    row.label = _field(row.label, "label", limits.label_length, row)
    row.external_id = _field(row.external_id, "id", limits.id_length, row)
    row.conversation_id = _field(row.conversation_id, "conversation id", limits.id_length, row)
    try:
        check_text(f"{row.text}{row.label}{row.external_id}{row.conversation_id}")
    except ValueError:
        return "a NUL or a broken character"
    row.timestamp = row.timestamp and _in_utc(row.timestamp, row)
    return None


def _tidy_agents_turn(row: Row, limits: Limits) -> str | None:
    """Context is never worth refusing a file for."""
    row.label = None
    try:
        reason = _tidy(row, limits)
    except FormatError:
        reason = "agent's turn over a limit"
    return reason if row.has_conversation else AGENTS_TURN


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

    @property
    def n_settled(self) -> int:
        return len(self._kept)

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
