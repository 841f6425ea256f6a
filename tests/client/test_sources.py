"""What the service reads from each kind of source."""

import io
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from intentscope import InvalidError

TEXTS = ['say "hi", twice\nplease', "text", "NA"]
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def read(client, source, field, **options):
    return [row[field] for row in client.preview(source, **options).sample]


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        np.array,
        pd.Series,
        pd.DataFrame,
        lambda texts: [{"message": text} for text in texts],
        lambda texts: [(text, None) for text in texts],
        lambda texts: pd.DataFrame({"text": texts}).itertuples(),
        lambda texts: pd.DataFrame({"text": texts}, index=[7, 7, -1]),
        lambda texts: pd.DataFrame({"text": texts}, index=pd.Index(["a", "b", "c"], name="text")),
        lambda texts: pd.DataFrame({("text", ""): texts, ("score", "mean"): 0.5}),
        lambda texts: pd.DataFrame({"text": texts, "n": 1}).groupby("text", sort=False).sum(),
    ],
)
def test_texts_arrive_as_they_are(client, make):
    assert read(client, make(TEXTS), "text") == TEXTS


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_missing_label_is_no_label(client, dtype):
    frame = pd.DataFrame({"text": TEXTS, "label": pd.Series(["refund", np.nan, None], dtype=dtype)})

    assert read(client, frame, "label") == ["refund", None, None]
    assert read(client, frame, "label", label_column=None) == [None] * 3


@pytest.mark.parametrize("dtype", ["float64", "float32", "Int64", object])
def test_whole_numbers_stay_whole_beside_a_missing_one(client, dtype):
    numbers = pd.Series([0, None, 1001], dtype=dtype)
    frame = pd.DataFrame({"text": TEXTS, "label": numbers, "external_id": numbers})

    assert read(client, frame, "label") == read(client, frame, "external_id") == ["0", None, "1001"]


def test_an_id_too_long_for_a_float_keeps_every_digit(client):
    frame = pd.DataFrame({"text": ["hello"], "score": [0.5], "external_id": [2**62 + 1]})

    assert read(client, frame, "external_id") == ["4611686018427387905"]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_times_are_read_from_a_column_or_from_the_index(client, zone):
    times = pd.DatetimeIndex([NOON, pd.NaT, NOON]).tz_convert(zone)
    frames = [
        pd.DataFrame({"text": TEXTS, "created_at": times}),
        pd.DataFrame({"text": TEXTS}, index=times),
        pd.DataFrame({"text": TEXTS, "date": times, "chat_id": 3}).set_index(["chat_id", "date"]),
    ]

    assert [read(client, frame, "timestamp") for frame in frames] == [[NOON, None, NOON]] * 3


def test_missing_texts_are_reported_and_vectors_are_not_sent(client):
    report = client.preview(pd.DataFrame({"text": ["hello", np.nan], "vector": list(np.eye(2)), "shop": "a"})).report

    assert (report.skipped, report.other_columns, report.metadata_columns) == ({"empty text": 1}, [], ["shop"])


def test_reader_options_pass_through(client):
    frame = pd.DataFrame({"said": TEXTS, "by": ["ann", "desk", "bo"]})

    assert read(client, frame, "text", text_column="said", speaker_column="by", customer=["ann", "bo"]) == TEXTS[::2]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([], "no rows"),
        ({"text": TEXTS}, "dict"),
        (io.StringIO("text\nhello"), "StringIO"),
        ([object()], "type object"),
        ([("a", "b", "c")], "type tuple"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "several columns named 'text'"),
        (pd.DataFrame({"said": TEXTS}), "'said'. Set `text_column`"),
    ],
)
def test_what_could_be_misread_is_refused(client, source, cause):
    with pytest.raises(InvalidError, match=cause):
        client.preview(source)
