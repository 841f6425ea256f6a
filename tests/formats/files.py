"""Builds files in memory, and reads them as an upload would."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pyarrow.parquet

from app.formats.limits import DEFAULT_LIMITS
from app.formats.options import ReaderOptions
from app.formats.reading import read
from app.formats.records import AGENT, CUSTOMER, Utterance, values_of
from app.formats.report import Report

FOLDER = Path(__file__).parent / "exports"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
"""The utterances and labels of each file in that folder."""


@dataclass
class Loaded:
    rows: list[Utterance]
    report: Report

    @property
    def utterances(self):
        return [row for row in self.rows if row.role == CUSTOMER]

    @property
    def replies(self):
        return [row.text for row in self.rows if row.role == AGENT]

    @property
    def texts(self):
        return [utterance.text for utterance in self.utterances]

    @property
    def pairs(self):
        return [(utterance.text, utterance.label) for utterance in self.utterances]

    @property
    def times(self):
        return [utterance.timestamp and utterance.timestamp.isoformat() for utterance in self.utterances]


def load(content, name="log.csv", limits=DEFAULT_LIMITS, **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    report = Report()
    rows = [Utterance(*values_of(row)) for row in read(file, name, ReaderOptions(**options), report, limits)]
    assert report.n_rows == len(rows) + sum(report.skipped.values())
    assert report.n_utterances + report.n_agent_turns == len(rows)
    assert not file.closed
    return Loaded(rows, report)


def load_json(*records, **options):
    return load("".join(json.dumps(record) + "\n" for record in records), "log.jsonl", **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """A member that is neither text nor bytes is written as JSON."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return file.getvalue()


def parquet(records, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file, **options)
    return file.getvalue()
