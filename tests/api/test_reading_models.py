import csv
import io

import pytest

from tests.fixtures.client import ok, refused
from tests.fixtures.topics import rows, sentences


def test_members_come_most_typical_first_across_pages(api, model):
    for intent in api.intents(model).values():
        path = f"/v1/models/{model}/intents/{intent['id']}/utterances"
        members = api.items(path, limit=7)

        assert members == api.items(path, limit=1000)
        assert len({member["id"] for member in members}) == intent["size"]
        assert [each["confidence"] for each in members] == sorted(
            (each["confidence"] for each in members), reverse=True
        )
        assert set(intent["examples"]) <= {member["text"] for member in members}
        assert len(intent["nearest"]) == 3
        assert 0.5 < intent["cohesion"] <= 1


@pytest.mark.parametrize("cursor", ["nonsense", "W10=", "WyJhIiwgMV0=", "é"])
def test_a_cursor_from_elsewhere_is_refused(api, model, cursor):
    assert "cursor" in refused(api.get(f"/v1/models/{model}/unassigned", params={"cursor": cursor}), 422)


def test_search_ignores_case_and_has_no_wildcards(api, model):
    path = f"/v1/models/{model}/utterances"

    assert [row["text"] for row in api.items(path, q="VAT")] == [text for text, _ in rows() if "vat" in text]
    assert api.items(path, q="%") == []


def test_classify_ranks_intents_and_obeys_its_options(api, model):
    [sure, unsure] = api.classify(model, ["my parcel courier tracking", "zebra volcano opera"], top_k=2)

    assert (sure["intent"], sure["intent"]["name"]) == (sure["ranking"][0], "delivery")
    assert (unsure["intent"], len(unsure["ranking"])) == (None, 2)
    assert api.classify(model, ["zebra volcano opera"], threshold=0)[0]["intent"] == unsure["ranking"][0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"texts": []}', "texts"),
        ('{"texts": ["a"], "threshold": NaN}', "threshold"),
        ('{"texts": ', "not valid JSON"),
        ("[]", "JSON object"),
    ],
)
def test_a_bad_classify_request_names_its_cause(api, model, body, cause):
    response = api.post(f"/v1/models/{model}/classify", content=body, headers={"Content-Type": "application/json"})

    assert cause in refused(response, 422)


def test_the_exports_of_assignments_hold_every_row_in_upload_order(api, model):
    exported = api.export(model)
    table = api.get(f"/v1/models/{model}/export", params={"format": "csv"}).content.decode("utf-8-sig")

    assert [(row["text"], row["label"]) for row in exported] == rows()
    assert [row["intent_name"] for row in csv.DictReader(io.StringIO(table))] == [
        row["intent_name"] or "" for row in exported
    ]


def test_training_data_holds_only_additions_up_to_the_cap(api, model):
    def examples(**params):
        return api.training_data(model, min_confidence=0.5, **params)

    labeled = set(sentences("refund", 8))
    assert {name: len(texts) for name, texts in examples(max_per_intent=5).items()} == dict.fromkeys(
        api.intents(model), 5
    )
    assert not examples()["refund"] & labeled
    assert examples(include_labeled=True)["refund"] == examples()["refund"] | labeled


def test_parse_answers_as_rasa_does_with_known_intents_only(api, model):
    def parse(text):
        return ok(api.post(f"/v1/models/{model}/model/parse", json={"text": text, "message_id": "1"}))

    new = "i forgot my password login"
    assert parse("refund my money back")["intent"]["name"] == "refund"
    assert [each["name"] for each in parse(new)["intent_ranking"]][0:1] == ["nlu_fallback"]
    assert {each["name"] for each in parse(new)["intent_ranking"]} == {"nlu_fallback", "refund", "delivery"}
    assert parse('/inform{"city": "Oslo"}') == {
        "text": '/inform{"city": "Oslo"}',
        "intent": {"name": "inform", "confidence": 1},
        "intent_ranking": [{"name": "inform", "confidence": 1}],
        "entities": [{"entity": "city", "value": "Oslo", "start": 7, "end": 23}],
    }
    assert parse("/SetSlots(city=New York)")["intent"] == {"name": "SetSlots", "confidence": 1}
    match = api.classify(model, [new])[0]["intent"]
    api.edit(model, "accept", intent_id=match["id"])
    assert parse(new)["intent"]["name"] == match["name"]

    api.edit(model, "rename", intent_id=match["id"], name="faq/password")
    api.edit(model, "rename", intent_id=api.intents(model)["delivery"]["id"], name="faq/delivery")
    parsed = parse(new)
    selectors, key = parsed["response_selector"], {"intent_response_key": "faq/password"}
    assert [each["name"] for each in parsed["intent_ranking"]] == ["faq", "refund"]
    assert selectors["all_retrieval_intents"] == ["faq"]
    assert selectors["faq"]["response"] == key | {
        "utter_action": "utter_faq/password",
        "confidence": parsed["intent"]["confidence"],
    }
    assert [each["intent_response_key"] for each in selectors["faq"]["ranking"]] == ["faq/password", "faq/delivery"]


def test_the_map_places_every_text_in_the_unit_square(api, model):
    points = api.items(f"/v1/models/{model}/map")

    assert {point["id"]: point["intent_id"] for point in points} == {
        row["id"]: row["intent_id"] for row in api.export(model)
    }
    assert all(0 <= point[axis] <= 1 for point in points for axis in "xy")


def test_trends_and_the_review_queue(api):
    # Invoices come only in the second week, and the first refund carries the wrong label.
    timed = [
        (text, label, "2026-03-09" if index % 2 or index >= 120 else "2026-03-02")
        for index, (text, label) in enumerate(rows())
    ]
    timed[0] = (timed[0][0], "delivery", timed[0][2])
    corpus = api.upload(timed, ("text", "label", "timestamp"))
    model = api.discover(corpus, n_intents=4)

    trends = ok(api.get(f"/v1/models/{model}/trends", params={"interval": "week"}))
    riser = trends["items"][0]
    assert trends["period"] == {"start": "2026-03-03", "end": "2026-03-09", "n_utterances": 100, "count": 100}
    assert trends["baseline"] == {"start": "2026-02-24", "end": "2026-03-02", "n_utterances": 60, "count": 60}
    assert riser["intent_id"] == api.intent_ids(model, ["my invoice receipt vat bill"])[0]
    assert (trends["buckets"], riser["counts"]) == (["2026-03-02", "2026-03-09"], [0, riser["count"]])
    assert riser["change"] == riser["count"] / 100

    queue = f"/v1/models/{model}/review"
    [suspect], asked = api.items(queue, kind="mislabeled"), api.items(queue, limit=5)
    assert (suspect["text"], suspect["suggestion"]["name"]) == (timed[0][0], "refund")
    assert [row["label"] for row in asked] == [None] * 5
    labels = [{"utterance_id": row["id"], "label": "refund"} for row in (suspect, asked[0])]
    ok(api.put(f"/v1/corpora/{corpus['id']}/labels", json={"labels": labels}))
    assert api.items(queue, kind="mislabeled") == []
    assert asked[0]["id"] not in [row["id"] for row in api.items(queue)]


def test_trends_are_empty_without_timestamps(api, model):
    trends = ok(api.get(f"/v1/models/{model}/trends"))
    assert trends == {"unit": "utterance", "period": None, "baseline": None, "buckets": [], "items": []}


def test_a_long_request_is_answered_whole_and_in_order(api, model):
    texts = ["refund my money back", "parcel delivery courier", "zebra volcano opera"]

    assert api.intent_ids(model, texts * 200) == api.intent_ids(model, texts) * 200
