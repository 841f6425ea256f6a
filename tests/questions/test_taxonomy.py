"""Declared intents, and the edits that describe, group, create and dismiss, through later jobs and erasures."""

import pytest

from tests.fixtures.client import ok, refused
from tests.fixtures.deployments import traces
from tests.fixtures.topics import rows, sentences, topic_of


def declare(api, corpus, *intents):
    return api.put(f"/v1/corpora/{corpus['id']}/intents", json={"intents": list(intents)})


def intent_of(api, model, topic):
    intent_id = api.intent_ids(model, sentences(topic, 1))[0]
    return ok(api.get(f"/v1/models/{model}/intents/{intent_id}"))


def test_declared_names_become_known_intents_and_follow_a_rename(local):
    corpus = local.upload(rows(known=["delivery"]))
    declared = [{"name": "Money", "description": " refund \n reimburse"}, {"name": "zebra"}, {"name": "Delivery"}]
    assert ok(declare(local, corpus, *declared))["intents"][0] == {"name": "Money", "description": "refund reimburse"}
    assert "already make 3" in refused(local.post("/v1/jobs", json={"corpus_id": corpus["id"], "n_intents": 2}), 422)

    model = local.discover(corpus)
    intents = local.intents(model)
    assert {name for name, intent in intents.items() if intent["known"]} == {"Money", "zebra", "delivery"}
    assert (intents["zebra"]["size"], intents["Money"]["description"]) == (0, "refund reimburse")
    assert {topic_of(row["text"]) for row in local.export(model) if row["intent_name"] == "Money"} == {"refund"}
    assert [each["name"] for each in ok(local.get(f"/v1/models/{model}/coverage"))["unused"]] == ["zebra"]
    assert sum(row["label"] is not None for row in local.export(model)) == 8

    local.edit(model, "rename", intent_id=intents["Money"]["id"], name="refund")
    ok(local.put(f"/v1/corpora/{corpus['id']}/intents/file", files={"file": ("intents.txt", b"Money\n")}))
    later = local.intents(local.discover(corpus))
    assert {name for name, intent in later.items() if intent["known"]} == {"refund", "delivery"}
    assert later["refund"]["id"] == intents["Money"]["id"]


def test_a_bad_list_of_intents_is_refused_and_changes_nothing(local):
    corpus = local.upload(rows(size=2))
    ok(declare(local, corpus, {"name": "kept"}))
    path = f"/v1/corpora/{corpus['id']}/intents/file"

    assert "are one name" in refused(declare(local, corpus, {"name": "Top up"}, {"name": "top_up"}), 422)
    assert "intents.0.name" in refused(declare(local, corpus, {"name": " "}), 422)
    assert "intents.1.name" in refused(local.put(path, files={"file": ("a.txt", b"a\n" + b"b" * 201)}), 422)
    assert ok(local.get(f"/v1/corpora/{corpus['id']}"))["intents"] == [{"name": "kept", "description": None}]


def test_descriptions_groups_created_intents_and_bulk_dismissals_hold_in_the_next_job(local):
    corpus = local.upload([*rows(), *((text, None) for text in sentences("repair", 6))])
    model = local.discover(corpus, n_intents=4)
    refund, delivery, password, invoice = (
        intent_of(local, model, topic)["id"] for topic in ("refund", "delivery", "password", "invoice")
    )
    repairs = [row["id"] for row in local.rows(corpus) if topic_of(row["text"]) == "repair"]

    local.edit(model, "describe", intent_id=refund, description="Wants money back.")
    local.edit(model, "group", intent_ids=[refund], group="Orders")
    local.edit(model, "group", intent_id=delivery, group="ORDERS")
    [created] = local.edit(model, "create", name="repair", utterance_ids=repairs)["new_intent_ids"]
    local.edit(model, "dismiss", intent_ids=[password, invoice])

    for each in (model, local.discover(corpus, n_intents=3)):
        intents = local.intents(each)
        assert {name: (intent["group"], intent["known"]) for name, intent in intents.items() if name != "repair"} == {
            "refund": ("Orders", True),
            "delivery": ("Orders", True),
        }
        assert intents["refund"]["description"] == "Wants money back."
        assert (intents["repair"]["id"], intents["repair"]["known"]) == (created, True)
        assert local.intent_ids(each, sentences("repair", 6)) == [created] * 6
    assert local.intent_ids(each, sentences("repair", 1, seed=1)) == [created]


def test_each_of_those_edits_is_undone_in_one_step(local):
    corpus = local.upload(rows())
    model = local.discover(corpus, n_intents=4)
    before = local.intents(model)
    ids = [intent["id"] for intent in before.values()]
    changes = {
        "describe": {"intent_id": ids[0], "description": "Mine."},
        "group": {"intent_ids": ids, "group": "All"},
        "dismiss": {"intent_ids": ids[:3]},
        "create": {"name": "tax", "q": "VAT"},
    }
    for kind, change in changes.items():
        edit = local.edit(model, kind, **change)
        assert local.intents(model) != before
        if kind == "create":
            assert local.intents(model)["tax"]["size"] == sum("vat" in text for text, _ in rows())
        local.edit(model, "undo", revision=edit["revision"])
        assert {
            name: (each["size"], each["description"], each["group"]) for name, each in local.intents(model).items()
        } == {name: (each["size"], each["description"], None) for name, each in before.items()}
    assert "tax" not in local.intents(local.discover(corpus, n_intents=4, base_model_id=model))

    for change, complaint in [
        ({"kind": "create", "name": "Refund", "q": "vat"}, "Another intent is named"),
        ({"kind": "create", "name": "new", "q": "zzz"}, "No utterance contains"),
        ({"kind": "create", "name": "new"}, "either utterance_ids or q"),
        ({"kind": "dismiss"}, "either intent_id or intent_ids"),
    ]:
        assert complaint in refused(
            local.post(f"/v1/models/{model}/edits", json=change, headers={"If-Match": "*"}), 422
        )


@pytest.mark.parametrize("is_undone", [False, True])
def test_an_intent_that_is_created_or_taken_back_while_a_job_runs_is_so_in_its_model(local, is_undone):
    corpus = local.upload(rows())
    model = local.discover(corpus, n_intents=4)
    job = None if is_undone else local.start_job(corpus)
    edit = local.edit(model, "create", name="tax", q="vat")
    if is_undone:
        job = local.start_job(corpus)
        local.edit(model, "undo", revision=edit["revision"])

    sizes = {name: each["size"] for name, each in local.intents(local.finished(job)["model_id"]).items()}
    assert sizes.get("tax") == (None if is_undone else sum("vat" in text for text, _ in rows()))


def test_made_groups_survive_a_rerun_and_an_erasure_takes_a_description_with_its_row(local):
    labeled = [
        (f"{text} {number}", f"{topic} {number}")
        for topic in ("refund", "invoice", "repair")
        for number in "abcdefg"
        for text in sentences(topic, 2, seed=number)
    ]
    corpus = local.upload([*labeled, ("I need a xylophone", "music")])
    model = local.discover(corpus)
    first = local.intents(model)
    assert len({each["group"] for each in first.values()} - {None}) == 7
    assert first["music"]["description"] == "Wants a xylophone."

    local.add(
        corpus, [(text, f"password {number}") for number in "abc" for text in sentences("password", 2, seed=number)]
    )
    later = local.intents(local.discover(corpus, base_model_id=model))
    assert {name: later[name]["group"] for name in first} == {name: each["group"] for name, each in first.items()}
    assert later["password a"]["group"]

    local.erase(corpus, utterance_ids=[row["id"] for row in local.rows(corpus) if row["label"] == "music"])
    assert local.intents(model)["music"]["description"] == "Requests about “music”."
    assert traces(local.deployment, "ylophone") == []
