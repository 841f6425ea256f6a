"""Builds files in memory, and reads them as an upload would."""

import io
import json
from dataclasses import dataclass

import openpyxl

from app.formats.limits import DEFAULT_LIMITS
from app.formats.options import ReaderOptions
from app.formats.reading import read
from app.formats.records import Utterance, values_of
from app.formats.report import Report


@dataclass
class Loaded:
    utterances: list[Utterance]
    report: Report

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
    utterances = [Utterance(*values_of(row)) for row in read(file, name, ReaderOptions(**options), report, limits)]
    assert report.n_rows == len(utterances) + sum(report.skipped.values())
    assert not file.closed
    return Loaded(utterances, report)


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
