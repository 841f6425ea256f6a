"""A row exists once, however many exports bring it, and two rows are one only on evidence."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.store import imports, overlaps
from tests.conftest import ROOT
from tests.fixtures.client import as_csv, ok, refused
from tests.fixtures.deployments import traces
from tests.fixtures.topics import rows

IDS, TIMED, CHAT = ("external_id", "text"), ("text", "timestamp"), ("conversation_id", "timestamp", "text")
NUMBERED, TICKETS = ("ID", "text", "timestamp"), ("ticket_id", "text", "timestamp")


def at(minute, month=1):
    return f"2026-{month:02}-05T{1 + minute // 60:02}:{minute % 60:02}:00Z"


def numbered(messages):
    return [(number, f"message {each}", at(each)) for number, each in enumerate(messages, 1)]


def month(number, *, timed=True):
    """Every tenth row of each month has the same text."""
    texts = [f"message {row} of {number}" if row % 10 else "thanks" for row in range(100)]
    return [(row + 1, text, at(row, number) if timed else "") for row, text in enumerate(texts)]


MESSAGES = [(f"t{ticket}", f"message {turn} of {ticket}") for ticket in range(10) for turn in range(5)]
FOLLOW_UPS = [(f"t{ticket}", f"any news on {ticket}") for ticket in range(10)]
TO_THE_SECOND = [("c", f"2026-01-05T01:01:{second}Z", text) for second, text in [(10, "hi"), (20, "ok"), (30, "ok")]]
TO_THE_MINUTE = [(chat, at(1), text) for chat, _, text in TO_THE_SECOND]
APPENDS = {
    "follow-ups to tickets": (IDS, MESSAGES, FOLLOW_UPS, 60),
    "follow-ups, one ticket having had one message": (IDS, MESSAGES[4:], FOLLOW_UPS, 56),
    "tickets again, with follow-ups": (IDS, MESSAGES, MESSAGES[20:] + FOLLOW_UPS, 60),
    "ids that Excel rounded": (IDS, [("1.23457E+17", "one")], [("1.23457E+17", "two")], 2),
    "ids that stand for none": (IDS, [("N/A", "one"), ("-", "two")], [("N/A", "three"), ("-", "four")], 4),
    "an id written as a decimal": (IDS, [("1042", "one")], [("1042.0", "one"), ("1043.0", "two")], 2),
    "a conversation written as a decimal": (
        CHAT,
        [("7", at(0), "hi")],
        [("7.0", at(0), "hi"), ("7.0", at(1), "so")],
        2,
    ),
    "seconds that a spreadsheet dropped": (CHAT, TO_THE_SECOND, [*TO_THE_MINUTE, ("c", at(2), "bye")], 4),
    "seconds that the first export lacked": (CHAT, TO_THE_MINUTE, TO_THE_SECOND, 3),
    "one text twice in a minute": (CHAT, TO_THE_SECOND[1:2], TO_THE_SECOND[2:], 2),
    "fewer repeats of a day": (TIMED, [("thanks", "2026-01-05")] * 50, [("thanks", "2026-01-05")] * 2, 50),
    "more repeats of a day": (TIMED, [("thanks", "2026-01-05")] * 50, [("thanks", "2026-01-05")] * 52, 52),
    "months numbered from 1": (NUMBERED, month(1), month(2), 200),
    "months numbered from 1, with no time": (NUMBERED, month(1, timed=False), month(2, timed=False), 200),
    "months whose external_id counts from 1": (("external_id", *TIMED), month(1), month(2), 200),
    "an overlap numbered anew": (NUMBERED, numbered(range(100)), numbered(range(60, 160)), 160),
    "an overlap with a row put in": (NUMBERED, numbered(range(100)), numbered([*range(70), 500, *range(70, 100)]), 101),
    "a ticket that repeats in one file": (
        TICKETS,
        [("t1", "one", at(0)), ("t2", "two", at(1))],
        [("t2", "two", at(1)), ("t2", "three", at(2))],
        3,
    ),
    "a ticket's follow-up": (TICKETS, [("t1", "one", at(0))], [("t1", "two", at(9))], 2),
    "one text and day under two message ids": (
        ("message_id", *TIMED),
        [("a", "thanks", "2026-01-05")],
        [("b", "thanks", "2026-01-05")],
        2,
    ),
    "one text and time under two trusted ids": (("external_id", *TIMED), [("a", "hi", at(0))], [("b", "hi", at(0))], 2),
    "a time that was corrected": (("external_id", *TIMED), [("a", "hi", at(0))], [("a", "hi", at(60))], 1),
    "a redaction under a message id": (
        ("message_id", *TIMED),
        [("a", "I am Ann", at(0)), ("b", "hello", at(1))],
        [("a", "I am NAME", at(0)), ("b", "hello", at(1))],
        2,
    ),
}


def imports_of(api, corpus):
    found = api.items(f"/v1/corpora/{corpus['id']}/imports")
    return [(each["n_utterances"], each["n_added"], each["n_exclusive"]) for each in found]


def remove(api, corpus, import_id):
    ok(api.delete(f"/v1/corpora/{corpus['id']}/imports/{import_id}"), 204)


@pytest.mark.parametrize(("header", "first", "second", "expected"), APPENDS.values(), ids=APPENDS)
def test_an_append_and_its_dry_run_count_each_row_once(local, header, first, second, expected):
    corpus = local.upload(first, header)
    rehearsed = local.append(corpus, second, header, dry_run="true")["report"]
    assert len(local.rows(corpus)) == corpus["n_utterances"] == len(first)

    both = local.append(corpus, second, header)
    assert len(local.rows(corpus)) == both["n_utterances"] == expected
    assert both["report"]["n_duplicates"] == len(first) + len(second) - expected
    assert rehearsed == both["report"]


@pytest.mark.parametrize(
    ("first", "second", "note"),
    [
        (([("one",)], ["text"]), ([("one",), ("two",)], ["text"]), "no id, conversation or time"),
        (([("a", "one")], IDS), ([("one", at(0))], TIMED), "other id, conversation or time columns"),
        ((MESSAGES, IDS), (FOLLOW_UPS, IDS), "an earlier row has their id: 10"),
        (([("one", "2026-01-05")] * 2, TIMED), ([("one", "2026-01-05")], TIMED), "date and text alone: 1"),
        ((TO_THE_SECOND, CHAT), ([(*TO_THE_SECOND[0][:2], "NAME")], CHAT), "at the same moment: 1"),
    ],
)
def test_what_is_in_doubt_is_said(local, first, second, note):
    assert note in " ".join(local.append(local.upload(*first), *second)["report"]["notes"])


def test_deleting_an_overlapping_import_leaves_its_shared_rows_in_the_corpus_and_the_model(local):
    with (ROOT / "examples/support_log.csv").open(newline="") as file:
        header, *log = csv.reader(file)
    corpus = local.upload(log, header)
    before, again = local.rows(corpus), local.append(corpus, log[-200:], header)
    model = local.discover(corpus)
    assert imports_of(local, corpus) == [(520, 520, 320), (200, 0, 0)]

    remove(local, corpus, again["import_id"])
    assert local.rows(corpus) == before
    assert (len(local.export(model)), imports_of(local, corpus)) == (520, [(520, 520, 520)])

    local.append(corpus, log[-200:], header)
    remove(local, corpus, corpus["import_id"])
    assert local.rows(corpus) == before[-200:]
    assert (len(local.export(model)), imports_of(local, corpus)) == (200, [(200, 200, 200)])


def test_a_redacted_export_replaces_the_text_and_keeps_the_row_and_its_label(local):
    header = (*IDS, "label")
    corpus = local.upload([("a", "refund Zebedee now", "refund"), ("b", "refund Zebedee now", "other")], header)
    local.label(corpus, {local.rows(corpus)[1]["id"]: "refund"})
    before = local.rows(corpus)
    report = local.append(corpus, [("a", "refund NAME now", ""), ("b", "[removed]", "")], header)["report"]

    assert local.rows(corpus) == [before[0] | {"text": "refund NAME now"}, before[1] | {"text": "[removed]"}]
    assert (report["n_rewritten"], traces(local.deployment, "Zebedee")) == (2, [])


def test_a_replacement_keeps_the_ids_of_the_rows_that_it_has_too_and_corrects_their_fields(local):
    corpus = local.upload([("one", at(0)), ("two", at(1))], TIMED)
    first, _ = local.rows(corpus)
    files = {"file": ("new.csv", as_csv([("one", at(5))], TIMED))}
    ok(local.put(f"/v1/corpora/{corpus['id']}/imports/{corpus['import_id']}", files=files))

    assert local.rows(corpus) == [first | {"timestamp": at(5)}]
    assert imports_of(local, corpus) == [(1, 1, 1)]


def test_an_import_that_lands_while_another_is_staged_is_not_doubled(local, monkeypatch):
    corpus, find = local.upload([("a", "one")], IDS), overlaps.find

    def overtaken(*arguments):
        found = find(*arguments)
        monkeypatch.undo()
        local.append(corpus, [("b", "two"), ("c", "three")], IDS)
        return found

    monkeypatch.setattr(imports.overlaps, "find", overtaken)
    local.append(corpus, [("b", "two"), ("d", "four")], IDS)

    assert [row["text"] for row in local.rows(corpus)] == ["one", "two", "three", "four"]


def test_labels_can_be_set_while_overlapping_imports_come_and_go(local):
    log = [(f"m{number}", f"message {number}") for number in range(40)]
    corpus = local.upload(log, IDS)
    ids = [row["id"] for row in local.rows(corpus)]

    def churn(start):
        remove(local, corpus, local.append(corpus, log[start:], IDS)["import_id"])

    with ThreadPoolExecutor(3) as pool:
        churning = pool.map(churn, range(1, 13))
        for number in range(12):
            local.label(corpus, dict.fromkeys(ids, f"label {number}"))
        list(churning)

    assert ok(local.get(f"/v1/corpora/{corpus['id']}"))["labels"] == {"label 11": 40}
    assert imports_of(local, corpus) == [(40, 40, 40)]


def test_a_key_that_was_used_on_a_repeated_file_takes_no_other_content(local):
    corpus = local.upload([("one", None)])

    def send(text):
        files = {"file": ("a.csv", as_csv([(text, None)]))}
        return local.post(f"/v1/corpora/{corpus['id']}/files", files=files, headers={"Idempotency-Key": "repeat"})

    assert ok(send("one")) == ok(send("one"))
    assert "another upload" in refused(send("two"), 422)


def test_saved_traffic_stays_out_of_the_trends_of_uploaded_rows(local):
    corpus = local.upload([(text, label, "2026-03-02") for text, label in rows()], ("text", "label", "timestamp"))
    local.service.traffic.keep(corpus["id"], ["zebra volcano opera"] * 3)
    local.service.traffic.save()
    trends = f"/v1/models/{local.discover(corpus)}/trends"

    week = {"start": "2026-02-24", "end": "2026-03-02"}
    assert ok(local.get(trends))["period"] == {**week, "n_utterances": 160, "count": 160}
    assert ok(local.get(trends, params={"source": "traffic"}))["period"]["n_utterances"] == 3
