"""An upload on its way in, and what its report says of the rows that the corpus has."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from secrets import token_hex
from tempfile import TemporaryFile
from typing import IO, Literal

import numpy as np
from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.formats.ids import count_from_one, counter_in, plain_id
from app.formats.records import METADATA_VALUE_LENGTH, Utterance, values_of
from app.formats.report import MAX_LISTED, Conflict, Report
from app.formats.rows import Row
from app.store import holdings, tables
from app.store.digests import Digest
from app.store.marks import MARK, Marks, hashes, is_agents, marks_of
from app.store.overlaps import ERASED, NEW, Overlap, Uploaded
from app.store.places import PLACE, Places, is_newest_first
from models.text.names import label_key

BATCH_ROWS, BATCH_CHARACTERS = 20_000, 2**24
Source = Literal["file", "api", "traffic"]
Batch = tuple[Sequence[Utterance], Marks, Places]


class ImportReport(Report):
    n_duplicates: int = Field(0, description="Utterances that the corpus already had. They count once.")
    n_rewritten: int = Field(0, description="Those of them whose text this import changed.")
    n_erased: int = Field(0, description="Utterances that were erased from the corpus, and stay out.")
    duplicate_of: str | None = Field(None, description="The earlier import of this same file, if nothing was added.")


@dataclass
class Upload:
    source: Source
    utterances: Iterable[Row]
    report: ImportReport = field(default_factory=ImportReport)
    """Complete once `utterances` is used up."""
    filename: str | None = None
    idempotency_key: str | None = None
    digest: str = ""
    """Of the rows, once they are used up."""

    def batches(self, corpus: tables.Corpus) -> Iterator[Batch]:
        """Large, since each commit rewrites much of the indexes of keys, yet bounded in memory."""
        digest, spellings = Digest(), {label_key(label): label for label in corpus.labels}
        placing = _Placing()
        for batch in _batches(digest.watch(self.utterances)):
            for row in batch if spellings else ():
                if row.label and row.label not in corpus.labels and label_key(row.label) in spellings:
                    row.label = self._respell(row.label, spellings[label_key(row.label)])
            marks = marks_of(corpus.id, batch)
            yield batch, marks, placing.places(batch, marks)
        self.digest = digest.value

    def _respell(self, label: str, kept: str) -> str:
        merged = self.report.merged_labels
        if label not in merged and len(merged) < MAX_LISTED:
            merged.update({other: kept for other, spelling in merged.items() if spelling == label} | {label: kept})
            merged.pop(kept, None)
        return kept


class _Placing:
    """Gives an upload's rows their places, batch after batch."""

    def __init__(self) -> None:
        self._salt = token_hex(8)
        self._n_rows = 0
        self._direction = 0

    def places(self, rows: Sequence[Row], marks: Marks) -> Places:
        places = np.zeros(len(rows), PLACE)
        numbered = hashes(self._salt, [str(row.dialogue) if row.dialogue else None for row in rows])
        places["key"] = np.where(marks["conversation"] != 0, marks["conversation"], numbered)
        places["time"], places["is_agent"] = marks["time"], is_agents(rows)
        # In a file that lists the newest first, so do turns that share a time.
        self._direction = self._direction or (-1 if is_newest_first(places) else 1)
        places["turn"] = self._direction * (self._n_rows + np.arange(len(rows)))
        self._n_rows += len(rows)
        return places


class Spool:
    """An upload's rows, held in a file of this process until it is known which of them are new."""

    def __init__(self, file: IO[bytes], batches: Iterable[Batch], source: Source) -> None:
        self._file = file
        marks, places, counters = [np.empty(0, MARK)], [np.empty(0, PLACE)], set[int | None]()
        for rows, own_marks, own_places in batches:
            pickle.dump(list(map(values_of, rows)), file)
            marks.append(own_marks)
            places.append(own_places)
            counters.update(map(counter_in, filter(plain_id, {row.conversation_id for row in rows})))
        # A program that posts its turns chooses their ids, and means them.
        counts_from_one = source == "file" and count_from_one(counters)
        self.uploaded = Uploaded(np.concatenate(marks), np.concatenate(places), counts_from_one)
        self.marks = self.uploaded.marks

    def batches(self, places: Places) -> Iterator[Batch]:
        self._file.seek(0)
        start = 0
        while start < len(self.marks):
            rows = [Utterance(*values) for values in pickle.load(self._file)]
            own = slice(start, start + len(rows))
            yield rows, self.marks[own], places[own]
            start = own.stop


@contextmanager
def spooled(upload: Upload, corpus: tables.Corpus) -> Iterator[Spool]:
    with TemporaryFile() as file:
        yield Spool(file, upload.batches(corpus), upload.source)


def report_overlap(
    session: Session, corpus: tables.Corpus, upload: Upload, overlap: Overlap, replacing: str | None
) -> None:
    report = upload.report
    report.n_duplicates = len(overlap.repeated)
    is_spoken = ~overlap.places["is_agent"]
    report.n_rewritten = int((overlap.is_rewritten & is_spoken[overlap.revised]).sum())
    report.n_erased = int(((overlap.targets == ERASED) & is_spoken).sum())
    if report.n_erased:
        report.note(f"Rows left out because they were erased from this corpus: {report.n_erased:,}.")
    if report.n_rewritten:
        report.note(f"Rows whose text was replaced by this import's, as their ids match: {report.n_rewritten:,}.")
    if overlap.n_in_doubt:
        report.note(
            f"Rows added although an earlier row has their id: {overlap.n_in_doubt:,}. They differ from that row, and "
            "the id may be a ticket's or a row number. If it does identify a row, name its column in `id_column`."
        )
    if overlap.n_simultaneous:
        report.note(
            f"Rows added although their conversation has another text at the same moment: {overlap.n_simultaneous:,}. "
            "If they are redactions, both versions are now stored: replace the earlier import, or export message ids."
        )
    if overlap.n_namesakes:
        report.note(
            f"Conversations kept apart from earlier ones with the same id: {overlap.n_namesakes:,}. The file's ids "
            "count from 1, and its turns neither repeat those conversations nor follow them within the hour."
        )
    if overlap.n_by_date:
        report.note(
            f"Rows taken for ones that the corpus has by their date and text alone: {overlap.n_by_date:,}. "
            "If they are further messages, export them with ids or with the time of day."
        )
    others = select(tables.Import).where(holdings.published_in(corpus.id), tables.Import.id != replacing)
    others = others.where(tables.Import.source != "traffic", tables.Import.n_utterances > 0)
    if overlap.n_bare and session.scalar(others.limit(1)):
        report.note(
            f"Rows added with no id, conversation or time to match them by: {overlap.n_bare:,}. "
            "If the corpus had any of them, they now count twice."
        )
    elif (
        upload.source == "file"
        and (overlap.targets == NEW).any()
        and any(_is_incomparable(report, each) for each in session.scalars(others.filter_by(source="file")))
    ):
        report.note(
            "An earlier file has other id, conversation or time columns, so rows could not be matched with its rows. "
            "Any that are in both now count twice."
        )


def report_conflicts(session: Session, corpus: tables.Corpus, report: Report) -> None:
    """The reader saw one file; a text can also stand under two labels across imports."""
    row = tables.Utterance
    lowest, highest = func.min(row.label), func.max(row.label)
    labeled = (row.corpus_id == corpus.id, row.label.is_not(None), holdings.in_corpus(corpus.id))
    query = select(func.substr(row.text, 1, 200), lowest, highest).where(*labeled).group_by(row.text)
    found = session.execute(query.having(lowest != highest)).all()
    report.n_conflicts = len(found)
    report.conflicts = [Conflict(text=text, labels=labels) for text, *labels in found[:MAX_LISTED]]


def _is_incomparable(report: Report, earlier: tables.Import) -> bool:
    own, other = report.columns.keys(), earlier.report["columns"].keys()
    own_context, other_context = (columns & {"conversation", "time"} for columns in (own, other))
    return "id" not in own & other and not (own_context and own_context == other_context)


def _batches(utterances: Iterable[Row]) -> Iterator[list[Row]]:
    batch, characters = [], 0
    for utterance in utterances:
        batch.append(utterance)
        characters += len(utterance.text) + METADATA_VALUE_LENGTH * len(utterance.metadata or ())
        if len(batch) == BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
