"""Read a file's utterances."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import BinaryIO

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.options import ReaderOptions
from app.formats.records import Utterance
from app.formats.report import Report
from app.formats.text import check_text, label_key

DEFAULT_LIMITS = Limits()


def read(
    file: BinaryIO, filename: str, options: ReaderOptions, report: Report, limits: Limits = DEFAULT_LIMITS
) -> Iterator[Utterance]:
    """Stream the utterances of a seekable file, filling `report` on the way."""
    report.format = options.format or filename.rpartition(".")[2].lower()
    lines = io.TextIOWrapper(file, "utf-8-sig", newline="")
    if report.format == "jsonl":
        records = (json.loads(line) for line in lines if line.strip())
    else:
        records = (row for row in csv.DictReader(lines, delimiter="\t" if report.format == "tsv" else ","))
    utterances = (
        Utterance(
            record[options.text_column or "text"],
            record.get(options.label_column or "label") or record.get("category"),
            record.get("external_id"),
            record.get("conversation_id"),
            datetime.fromisoformat(record["timestamp"]) if record.get("timestamp") else None,
        )
        for record in records
    )
    try:
        yield from accept(utterances, report, limits)
    except FormatError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise FormatError(f"Cannot read the file: {error!r}") from error
    finally:
        lines.detach()
    if not report.n_utterances:
        raise FormatError("The file holds no utterances.")


def accept(utterances: Iterable[Utterance], report: Report, limits: Limits = DEFAULT_LIMITS) -> Iterator[Utterance]:
    """Trim, check and count utterances that did not come from a file."""
    spellings: dict[str, str] = {}
    for utterance in utterances:
        report.n_rows += 1
        if report.n_rows > limits.rows:
            raise TooLargeError(f"More than {limits.rows:,} rows. Split the file.")
        text = check_text(utterance.text).strip()
        if not text:
            report.skip("empty text", f"row {report.n_rows}")
            continue
        label = (utterance.label or "").strip() or None
        if label and (kept := spellings.setdefault(label_key(label), label)) != label:
            report.merged_labels[label], label = kept, kept
        report.n_utterances += 1
        yield replace(utterance, text=text, label=label)
