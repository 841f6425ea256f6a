"""Filters, breakdowns, coverage and the report, each against a count of the export."""

import csv
import io
import operator
import random
import re
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.fixtures.client import ok, refused
from tests.fixtures.topics import sentences

MARKUP = "<img src=x onerror=alert(1)>"
ODD_FIELDS = ['a "b".c', "größe[0]", "x<=y"]
VALUES = {
    "channel": ["web", "email", MARKUP, None],
    "csat": [1, 2, 3, 4.5, 5, "n.a.", None],
    **dict.fromkeys(ODD_FIELDS, ("é", "007", 7, None)),
}
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def traffic():
    """40 requests of each topic, two to a conversation. Those for `password` are on the phone, unhappy and late."""
    rng = random.Random(0)
    for topic in ("refund", "delivery", "password", "invoice"):
        for number, text in enumerate(sentences(topic, 40)):
            metadata = {field: rng.choice(values) for field, values in VALUES.items()}
            day = rng.randint(1, 14)
            if topic == "password":
                metadata, day = metadata | {"channel": "phone", "csat": 1}, rng.randint(8, 14)
            yield {
                "text": f"{text} anna@example.com" if topic == "invoice" else text,
                "timestamp": f"2026-03-{day:02}T18:00:00Z",
                "conversation_id": f"{topic}-{number // 2}",
                "metadata": metadata,
            }


@pytest.fixture(scope="module")
def corpus(local):
    phrases = [(text, topic) for topic in ("refund", "delivery", "repair") for text in sentences(topic, 8, seed=1)]
    corpus = local.upload(phrases, name=MARKUP)
    return ok(local.post(f"/v1/corpora/{corpus['id']}/utterances", json={"utterances": list(traffic())}))


@pytest.fixture(scope="module")
def model(local, corpus):
    return local.discover(corpus, n_intents=5, unit="utterance")


@pytest.fixture(scope="module")
def exported(local, model):
    return local.export(model)


@pytest.fixture(scope="module")
def password(local, model):
    return local.classify(model, sentences("password", 1))[0]["intent"]


@st.composite
def filters(draw):
    """The query parameters, and the same test of an exported row."""
    query, tests = {"where": []}, []
    for field in draw(st.lists(st.sampled_from(list(VALUES)), max_size=2, unique=True)):
        sign = draw(st.sampled_from(["=", "!=", *SIGNS]))
        choices = [2, 4.5, 7] if sign in SIGNS else VALUES[field]
        values = draw(st.lists(st.sampled_from(choices), min_size=1, max_size=2))
        query["where"] += [f"{field}{sign}{'' if value is None else value}" for value in values]
        tests.append(lambda row, field=field, sign=sign, values=values: holds(row["metadata"].get(field), sign, values))
    if day := draw(st.sampled_from([None, "2026-03-07"])):
        bound, compare = draw(st.sampled_from([("since", operator.ge), ("until", operator.le)]))
        query[bound] = day
        tests.append(lambda row: row["timestamp"] and compare(row["timestamp"][:10], day))
    if draw(st.integers(0, 5)) == 5:
        query["conversation_id"] = "refund-3"
        tests.append(lambda row: row["conversation_id"] == "refund-3")
    return query, lambda row: all(test(row) for test in tests)


def holds(stored, sign, values):
    if sign in SIGNS:
        return isinstance(stored, int | float) and all(SIGNS[sign](stored, value) for value in values)
    return (stored in values) == (sign == "=")


@given(filters(), st.sampled_from(list(VALUES)))
def test_a_breakdown_equals_a_count_of_the_export(local, model, exported, chosen, field):
    query, passes = chosen
    cells = local.items(f"/v1/models/{model}/breakdown", by=field, **query)

    expected = Counter((row["intent_id"], row["metadata"].get(field)) for row in filter(passes, exported))
    assert {(cell["intent_id"], cell["value"]): cell["count"] for cell in cells} == expected
    assert len(cells) == len(expected)


@given(filters())
@settings(max_examples=12)
def test_every_list_trend_and_export_takes_the_filter(local, corpus, model, exported, password, chosen):
    query, passes = chosen
    wanted, path = list(filter(passes, exported)), f"/v1/models/{model}"
    ids = [row["id"] for row in wanted]

    def listed(route):
        return sorted(item["id"] for item in local.items(route, **query))

    assert listed(f"{path}/utterances") == listed(f"/v1/corpora/{corpus['id']}/utterances") == ids
    for route, intent_id in ((f"intents/{password['id']}/utterances", password["id"]), ("unassigned", None)):
        assert listed(f"{path}/{route}") == [row["id"] for row in wanted if row["intent_id"] == intent_id]
    assert set(listed(f"{path}/review")) <= set(ids)
    assert {each["id"]: each["size"] for each in local.items(f"{path}/intents", **query) if each["size"]} == Counter(
        row["intent_id"] for row in wanted if row["intent_id"]
    )
    assert {each["conversation_id"] for each in local.items(f"{path}/conversations", **query)} == {
        row["conversation_id"] for row in wanted
    } - {None}
    trends = ok(local.get(f"{path}/trends", params=query))["items"]
    assert sum(sum(item["counts"]) for item in trends) == sum(bool(row["timestamp"]) for row in wanted)
    table = csv.DictReader(io.StringIO(local.get(f"{path}/export", params={"format": "csv", **query}).text))
    assert [(int(row["id"]), row["metadata.channel"]) for row in table] == [
        (row["id"], row["metadata"].get("channel", "")) for row in wanted
    ]
    assert local.get(f"{path}/report", params=query).status_code == 200


def test_the_map_and_training_data_take_the_filter(local, model, exported, password):
    on_the_phone = {row["id"] for row in exported if row["metadata"].get("channel") == "phone"}

    assert {point["id"] for point in local.items(f"/v1/models/{model}/map", where="channel=phone")} == on_the_phone
    assert list(local.training_data(model, where="channel=phone")) == [password["name"]]


def test_an_unknown_filter_is_refused_on_every_route_that_takes_one(local, corpus, model, password):
    paths = local.app.openapi()["paths"]
    routes = [path for path, each in paths.items() if "'where'" in str(each.get("get"))]
    assert len(routes) == 18
    for route in routes:
        path = route.format(corpus_id=corpus["id"], model_id=model, intent_id=password["id"])
        needed = {"breakdown": {"by": "channel"}, "means": {"of": "csat"}}.get(path.rpartition("/")[2], {})
        assert "channel" in refused(local.get(path, params={"channel": "web", **needed}), 422)
        assert "Its fields are" in refused(local.get(path, params={"where": "chanel=web", **needed}), 422)
    assert "takes a number" in refused(local.get(f"/v1/models/{model}/intents", params={"where": "csat<low"}), 422)
    assert "no metadata field" in refused(local.get(f"/v1/models/{model}/breakdown", params={"by": "plan"}), 422)


def test_the_planted_channel_and_rating_stand_out(local, model, exported, password):
    cells = local.items(f"/v1/models/{model}/breakdown", by="channel")
    means = ok(local.get(f"/v1/models/{model}/means", params={"of": "csat"}))
    rated = [row for row in exported if isinstance(row["metadata"].get("csat"), int | float)]

    assert (password["id"], "phone") in [(cell["intent_id"], cell["value"]) for cell in cells if cell["is_unusual"]]
    assert not any(cell["is_unusual"] for cell in local.items(f"/v1/models/{model}/breakdown", by=ODD_FIELDS[0]))
    assert means["items"][0] == {"intent_id": password["id"], "count": 40, "mean": 1, "is_unusual": True}
    assert means["mean"] == pytest.approx(fmean(row["metadata"]["csat"] for row in rated))
    kinds = {field["name"]: field["is_number"] for field in local.items(f"/v1/models/{model}/fields")}
    assert kinds == {field: field == "csat" for field in VALUES}


def test_coverage_counts_the_traffic_and_not_the_training_phrases(local, model, exported):
    coverage = ok(local.get(f"/v1/models/{model}/coverage"))
    names = Counter(row["intent_name"] for row in exported if not row["label"])

    assert (coverage["n_requests"], coverage["n_training"]) == (160, 24)
    assert coverage["covered"] == (names.pop("refund") + names.pop("delivery")) / 160 == pytest.approx(0.5, abs=0.05)
    assert coverage["unassigned"] == names.pop(None, 0) / 160
    assert {gap["name"]: gap["share"] for gap in coverage["gaps"]} == {name: n / 160 for name, n in names.items()}
    assert [each["name"] for each in coverage["unused"]] == ["repair"]
    assert ok(local.get(f"/v1/models/{model}/coverage", params={"where": "channel=phone"}))["covered"] == 0


def test_the_report_tells_the_findings_needs_nothing_else_and_keeps_text_as_text(local, model, password):
    response = local.get(f"/v1/models/{model}/report", params={"by": ["channel", "csat"]})
    page = LexborHTMLParser(response.text)
    summary = " ".join(page.css_first(".points").text().split())
    name = password["name"].replace("_", " ").capitalize()

    assert re.search(rf"{name} is rising: \d\d% of requests in the last week, against 0%", summary)
    assert f"It is lowest for {name} (1.0)" in summary
    assert f"Channel is phone for 100% of {name}" in summary
    assert page.css("svg")
    assert not page.css("script, img, link, iframe, [src], [href]")
    assert page.text().count(MARKUP) >= 2
    assert "anna@" not in response.text
    assert "EMAIL" in "".join(quote.text() for quote in page.css("q"))
