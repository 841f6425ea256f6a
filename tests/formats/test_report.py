from datetime import UTC, datetime

import pytest

from app.formats.errors import FormatError
from app.formats.reading import accept
from app.formats.records import public_values_of
from app.formats.report import Conflict, Report
from app.formats.text import check_text
from tests.formats.files import load, load_json


def test_spellings_of_a_label_are_merged_and_reported():
    loaded = load("text,label\na,Lost card\nb,lost  CARD\nc,lost_card\n")
    assert [label for _, label in loaded.pairs] == ["Lost card", "Lost card", "lost_card"]
    assert loaded.report.merged_labels == {"lost  CARD": "Lost card"}


def test_a_text_under_two_labels_keeps_both_and_is_reported():
    loaded = load("text,label\nhi,a\nhi,b\nhi,c\nhi,b\nhi,\nyo,a\nyo,A\n")
    assert [label for _, label in loaded.pairs[:5]] == ["a", "b", "c", "b", None]
    assert (loaded.report.n_conflicts, loaded.report.conflicts) == (1, [Conflict(text="hi", labels=["a", "b", "c"])])


def test_every_skipped_row_is_counted_and_the_first_hundred_located():
    report = load('text,label\n"two\nlines",a\n' + ",a\n" * 150).report
    assert report.skipped == {"empty text": 150}
    assert [row.place for row in report.skipped_rows] == [f"line {number}" for number in range(4, 104)]


def test_a_row_that_cannot_be_stored_is_skipped_but_padding_is_trimmed():
    loaded = load_json({"text": "a\x00b"}, {"text": "c", "label": "\ud83d"}, {"text": "d\x00\x00", "\x00": 1})
    assert loaded.texts == ["d"]
    assert loaded.report.skipped == {"a NUL or a broken character": 2}
    assert loaded.report.other_columns == ["\N{REPLACEMENT CHARACTER}"]


@pytest.mark.parametrize("value", ["a\x00", "é\udc80"])
def test_text_that_postgresql_cannot_store_is_refused(value):
    with pytest.raises(ValueError, match="cannot be stored"):
        check_text(value)


def test_utterances_from_the_api_get_the_same_last_step():
    naive = datetime.fromisoformat("2025-01-31T18:00")
    report = Report()
    given = [{"text": " a ", "label": "X", "timestamp": naive}, {"text": " "}, {"text": "b", "label": " x"}]
    kept = list(map(public_values_of, accept(given, report)))
    assert kept == [("a", "X", None, None, naive.replace(tzinfo=UTC)), ("b", "X", None, None, None)]
    assert (report.n_rows, report.skipped_rows[0].place) == (3, "utterance 2")


def test_a_time_beyond_the_calendar_is_refused():
    with pytest.raises(FormatError, match="utterance 1 is out of range"):
        list(accept([{"text": "a", "timestamp": datetime.fromisoformat("0001-01-01T00:00+05:00")}], Report()))
