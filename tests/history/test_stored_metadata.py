"""Metadata through appends, overlapping exports and replacements."""

import json

import pytest

from tests.fixtures.client import as_csv, ok, refused


def metadata(local, corpus):
    return [row["metadata"] for row in local.rows(corpus)]


def post(local, corpus, *rows):
    body = json.dumps({"utterances": [{"text": "hi", **row} for row in rows]})
    headers = {"Content-Type": "application/json"}
    return local.post(f"/v1/corpora/{corpus['id']}/utterances", content=body, headers=headers)


def test_a_later_export_updates_a_row_field_by_field(local):
    corpus = local.upload(
        [("a", "one", "web", "open"), ("b", "two", "", "")], ("external_id", "text", "channel", "status")
    )
    assert corpus["report"]["metadata_columns"] == ["channel", "status"]
    assert metadata(local, corpus) == [{"channel": "web", "status": "open"}, {}]

    local.append(corpus, [("a", "one", "solved", 4), ("b", "two", "", "")], ("external_id", "text", "Status", "csat"))
    assert metadata(local, corpus) == [{"channel": "web", "status": "solved", "csat": 4}, {}]


def test_the_same_file_adds_fields_and_in_its_imports_place_removes_them(local):
    rows, header = [("one", "Ann", "web"), ("two", "Bob", "app")], ("text", "name", "channel")
    corpus = local.upload(rows, header, metadata_columns="name")
    form = {"files": {"file": ("log.csv", as_csv(rows, header))}}
    ok(local.put(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}", **form))
    assert metadata(local, corpus) == [{"channel": "web"}, {"channel": "app"}]

    again = local.append(corpus, rows, header, metadata_columns="name")
    assert metadata(local, corpus) == [{"channel": "web", "name": "Ann"}, {"channel": "app", "name": "Bob"}]
    assert local.append(corpus, rows, header, metadata_columns="name")["report"]["duplicate_of"] == again["import_id"]


def test_a_small_append_keeps_the_fields_that_the_corpus_has(local):
    corpus = local.upload([("one", "Süd"), ("two", "Süd")], ("text", "Filiale"))
    local.append(corpus, [("three", "Nord", "Ann")], ("text", "filiale", "wer"))
    assert metadata(local, corpus)[1:] == [{"Filiale": "Süd"}, {"Filiale": "Nord"}]


def test_posted_rows_keep_all_their_metadata(local):
    corpus = local.upload([("one", "")])
    sent = {"name": "Ann", "csat": 4.0, "wait": 1.5, "code": "7", "vip": True, "shop": None}
    report = ok(post(local, corpus, {"metadata": sent}, {"metadata": {}}, {"metadata": None}))["report"]
    stored = {"name": "Ann", "csat": 4, "wait": 1.5, "code": "7", "vip": "true"}
    assert repr(metadata(local, corpus)) == repr([{}, stored, {}, {}])
    assert report["metadata_columns"] == list(stored)

    assert "over 32 fields" in refused(post(local, corpus, {"metadata": {f"f{each}": 1 for each in range(28)}}), 422)
    assert len(local.rows(corpus)) == 4


@pytest.mark.parametrize(
    "bad",
    [
        *({"a": value} for value in ("\x00", "\ud800", "x" * 201, float("nan"), 10**30, [1], {"b": 1})),
        *({name: 1} for name in ("\x00", "\ud800", " ", "x" * 101)),
        {f"f{each}": 1 for each in range(33)},
    ],
)
def test_metadata_that_cannot_be_stored_is_refused(local, bad):
    assert "metadata" in refused(post(local, local.upload([("one", "")]), {"metadata": bad}), 422)
