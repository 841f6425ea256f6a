import json

import pytest

from tests.fixtures.client import as_csv, ok, refused

WITH_IDS = ("external_id", "text", "label")
CHAT = ("conversation_id", "timestamp", "text")


def stored(api, corpus):
    return [(row["text"], row["label"]) for row in api.items(f"/v1/corpora/{corpus['id']}/utterances", limit=2)]


def counts(corpus):
    return corpus["n_utterances"], corpus["n_labeled"], corpus["n_labels"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.csv", 'text,label\nwhere is it,track\n"hi, there",\n'),
        ("log.tsv", "text\tlabel\nwhere is it\ttrack\nhi, there\t\n"),
        ("log.jsonl", '{"text": "where is it", "label": "track"}\n{"text": "hi, there"}\n'),
    ],
)
def test_a_file_becomes_a_corpus(api, name, content):
    corpus = ok(api.post("/v1/corpora", files={"file": (name, content)}), 201)

    assert (corpus["name"], counts(corpus)) == (name, (2, 1, 1))
    assert stored(api, corpus) == [("where is it", "track"), ("hi, there", None)]
    assert ok(api.get(f"/v1/corpora/{corpus['id']}")) == corpus
    assert api.items("/v1/corpora", limit=3)[0]["id"] == corpus["id"]


def test_a_corpus_can_start_empty_and_take_rows_as_json(api):
    corpus = ok(api.post("/v1/corpora", data={"name": "live"}), 201)
    row = {"text": "hello", "external_id": 7, "conversation_id": "c", "timestamp": "2026-01-01T01:00:00+01:00"}
    for _ in range(2):
        corpus = ok(api.post(f"/v1/corpora/{corpus['id']}/utterances", json={"utterances": [row]}))

    [found] = api.items(f"/v1/corpora/{corpus['id']}/utterances")
    assert (corpus["name"], counts(corpus), corpus["report"]["n_duplicates"]) == ("live", (1, 0, 0), 1)
    assert (found["external_id"], found["timestamp"]) == ("7", "2026-01-01T00:00:00Z")


def test_a_dry_run_stores_nothing(api):
    before = api.items("/v1/corpora")
    files = {"file": ("log.csv", as_csv([("where is it", "track"), ("hello there", "")]))}
    preview = ok(api.post("/v1/corpora", files=files, data={"dry_run": "true"}))

    assert (counts(preview), preview["sample"][0]["text"]) == ((2, 1, 1), "where is it")
    assert api.items("/v1/corpora") == before


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"files": {"file": ("log.csv", b"")}}, 422, "file"),
        ({"files": {"file": ("log.csv", b"text\nhi\n")}, "data": {"text_colum": "a"}}, 422, "text_colum"),
        ({"files": {"file": ("log.csv", b"text\nhi\n")}, "data": {"text_column": "body"}}, 422, "body"),
        ({"files": {"file": ("log.csv", b"text\nhi\n")}, "params": {"dry_run": "true"}}, 422, "not in the URL"),
        ({"files": [("file", ("a.csv", b"text\na\n")), ("file", ("b.csv", b"text\nb\n"))]}, 422, "several files"),
        ({"files": {"upload": ("log.csv", b"text\nhi\n")}}, 422, "upload"),
        ({"data": {"file": "log.csv"}}, 422, "file"),
        ({"json": {"name": "support"}}, 415, "multipart"),
    ],
)
def test_a_bad_upload_names_its_cause_and_creates_nothing(api, request_, status, cause):
    before = api.items("/v1/corpora")

    assert cause in refused(api.post("/v1/corpora", **request_), status)
    assert api.items("/v1/corpora") == before


def test_the_same_file_counts_once_however_it_was_saved(api):
    corpus = api.upload([("where is it", "track"), ("hello there", None)])
    files = {"file": ("again.tsv", "text\tlabel\nwhere is it\ttrack\nhello there\t\n".encode("utf-8-sig"))}
    again = ok(api.post(f"/v1/corpora/{corpus['id']}/files", files=files))

    assert (counts(again), again["report"]["duplicate_of"]) == ((2, 1, 1), corpus["import_id"])


def test_overlapping_exports_count_once_and_either_can_be_deleted(api):
    corpus = api.upload([("a", "first one", "track"), ("b", "second one", "track")], WITH_IDS)
    both = api.append(corpus, [("b", "second one", ""), ("c", "third one", "")], WITH_IDS)

    assert (counts(both), both["report"]["n_duplicates"]) == ((3, 2, 1), 1)
    ok(api.delete(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}"), 204)
    assert stored(api, corpus) == [("second one", None), ("third one", None)]
    assert counts(ok(api.get(f"/v1/corpora/{corpus['id']}"))) == (2, 0, 0)


def test_rows_without_ids_are_matched_by_conversation_time_and_text(api):
    monday, tuesday = ("c1", "2026-01-05", "any news"), ("c1", "2026-01-06", "any news")
    corpus = api.upload([monday, monday], CHAT)

    assert counts(corpus) == (2, 0, 0)
    assert counts(api.append(corpus, [monday, monday, tuesday], CHAT)) == (3, 0, 0)


def test_files_that_both_number_their_rows_from_one_lose_nothing(api):
    corpus = api.upload([(1, "where is it"), (2, "cancel it")], ("id", "text"))

    assert counts(api.append(corpus, [(1, "reset my password"), (2, "cancel it")], ("id", "text"))) == (3, 0, 0)


def test_labels_keep_the_corpuss_spelling_and_conflicts_are_reported(api):
    corpus = api.upload([("where is it", "Track Order"), ("cancel it", "cancel")])
    both = api.append(corpus, [("is it sent", "track  order"), ("where is it", "cancel")])

    assert both["labels"] == {"Track Order": 2, "cancel": 2}
    assert list(both["report"]["merged_labels"].values()) == ["Track Order"]
    assert [(each["text"], set(each["labels"])) for each in both["report"]["conflicts"]] == [
        ("where is it", {"Track Order", "cancel"})
    ]


def test_an_import_is_replaced_in_one_step_or_not_at_all(api):
    corpus = api.upload([("the old row", "old")])
    path = f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}"
    refused(api.put(path, files={"file": ("bad.jsonl", '{"text": "fine"}\n{"text": ')}), 422)
    assert stored(api, corpus) == [("the old row", "old")]

    replaced = ok(api.put(path, files={"file": ("new.csv", as_csv([("the new row", "new")]))}))
    assert (stored(api, corpus), replaced["labels"]) == ([("the new row", "new")], {"new": 1})
    assert [each["filename"] for each in api.items(f"/v1/corpora/{corpus['id']}/imports")] == ["new.csv"]


def test_labels_are_set_all_or_none(api):
    corpus = api.upload([("where is it", "track"), ("is it sent", None), ("hello there", "greet")])
    _, second, third = (row["id"] for row in api.items(f"/v1/corpora/{corpus['id']}/utterances"))
    labels = [{"utterance_id": second, "label": "Track"}, {"utterance_id": third, "label": None}]
    path, unknown = f"/v1/corpora/{corpus['id']}/labels", {"utterance_id": 10**12, "label": "x"}

    assert str(10**12) in refused(api.put(path, json={"labels": [*labels, unknown]}), 404)
    assert ok(api.put(path, json={"labels": labels}))["labels"] == {"track": 2}
    assert stored(api, corpus) == [("where is it", "track"), ("is it sent", "track"), ("hello there", None)]


def test_a_retry_with_the_same_key_creates_no_second_corpus(api):
    def upload(text):
        return api.post(
            "/v1/corpora", files={"file": ("a.csv", f"text\n{text}\n")}, headers={"Idempotency-Key": "up-1"}
        )

    before = len(api.items("/v1/corpora"))

    assert ok(upload("where is it"), 201) == ok(upload("where is it"), 201)
    assert "another upload" in refused(upload("something else"), 422)
    assert len(api.items("/v1/corpora")) == before + 1


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"])
def test_text_that_postgresql_cannot_store_is_refused_on_both_databases(api, corpus, text):
    body = json.dumps({"utterances": [{"text": "fine"}, {"text": text}]})
    response = api.post(
        f"/v1/corpora/{corpus['id']}/utterances", content=body, headers={"Content-Type": "application/json"}
    )

    assert "utterances.1.text" in refused(response, 422)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("banking77.csv", (3080, 77)),
        ("watson_intents.csv", (2520, 25)),
        ("rasa_nlu.yml", (578, 17)),
        ("sharegpt.json", (1000, 0)),
    ],
)
def test_real_files_need_no_options(api, shared, name, expected):
    corpus = ok(api.post("/v1/corpora", files={"file": (name, (shared / "formats" / name).read_bytes())}), 201)

    assert (corpus["n_utterances"], corpus["n_labels"]) == expected


def relabel(api, corpus, position, label):
    row = api.items(f"/v1/corpora/{corpus['id']}/utterances")[position]
    ok(api.put(f"/v1/corpora/{corpus['id']}/labels", json={"labels": [{"utterance_id": row["id"], "label": label}]}))
    return row


def test_a_corrected_label_outlasts_later_exports_and_a_replacement(api):
    corpus = api.upload([("a", "first one", "wrong")], WITH_IDS)
    relabel(api, corpus, 0, "right")
    assert api.append(corpus, [("a", "first one", "wrong"), ("b", "second one", "")], WITH_IDS)["labels"] == {
        "right": 1
    }

    plain = api.upload([("first one", "wrong")])
    relabel(api, plain, 0, "right")
    files = {"file": ("new.csv", as_csv([("second one", ""), ("first one", "wrong")]))}
    assert ok(api.put(f"/v1/corpora/{plain['id']}/imports/{plain['import_id']}", files=files))["labels"] == {"right": 1}


def test_other_rows_that_share_an_id_are_neither_labeled_nor_erased(api):
    corpus = api.upload([("t1", "refund me", ""), ("t1", "where is it", "")], WITH_IDS)
    row = relabel(api, corpus, 0, "refund")
    assert stored(api, corpus) == [("refund me", "refund"), ("where is it", None)]

    ok(api.post(f"/v1/corpora/{corpus['id']}/erase", json={"utterance_ids": [row["id"]]}))
    assert stored(api, corpus) == [("where is it", None)]


def test_an_old_key_cannot_replace_an_import(api):
    victim, request = (
        api.upload([("keep me", None)]),
        {"files": {"file": ("a.csv", "text\nhello there\n")}, "headers": {"Idempotency-Key": "up-2"}},
    )
    ok(api.post(f"/v1/corpora/{victim['id']}/files", **request))

    assert "another upload" in refused(
        api.put(f"/v1/corpora/{victim['id']}/imports/{victim['import_id']}", **request), 422
    )
    assert stored(api, victim) == [("keep me", None), ("hello there", None)]


def test_no_report_quotes_a_deleted_import(api):
    corpus = api.upload([("a private matter", "a"), ("a private matter", "b")])
    assert "private" in str(api.append(corpus, [("something else", "a")])["report"])
    ok(api.delete(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}"), 204)

    assert "private" not in api.get(f"/v1/corpora/{corpus['id']}").text
