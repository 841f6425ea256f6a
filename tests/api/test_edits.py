from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fixtures.client import ok, refused
from tests.fixtures.topics import rows, sentences, topic_of

PROBES = {
    "refund": "refund my money back",
    "delivery": "my parcel courier tracking",
    "password": "i forgot password login reset",
    "invoice": "my invoice receipt vat bill",
}


def ids_by_topic(api, model):
    return dict(zip(PROBES, api.intent_ids(model, PROBES.values()), strict=True))


def members(api, model):
    """Each text's stored intent, once it is checked against `classify` and the intents' sizes."""
    stored = {row["text"]: row["intent_id"] for row in api.export(model)}
    assert api.intent_ids(model, stored) == list(stored.values())
    for intent in api.intents(model).values():
        assert intent["size"] == list(stored.values()).count(intent["id"])
    return stored


@pytest.fixture
def ids(api, model):
    return ids_by_topic(api, model)


def test_a_rename_reaches_classify_and_names_stay_unique(api, model, ids):
    api.edit(model, "rename", intent_id=ids["password"], name="<b>log in</b>")
    clash = {"kind": "rename", "intent_id": ids["invoice"], "name": "Refund"}

    assert api.classify(model, [PROBES["password"]])[0]["intent"]["name"] == "<b>log in</b>"
    assert "Another intent" in refused(
        api.post(f"/v1/models/{model}/edits", json=clash, headers={"If-Match": "*"}), 422
    )


def test_a_merge_joins_its_intents_and_leaves_the_others_alone(api, model, ids):
    before = members(api, model)
    api.edit(model, "merge", intent_ids=[ids["invoice"]], into=ids["refund"])

    assert members(api, model) == {
        text: ids["refund"] if id_ == ids["invoice"] else id_ for text, id_ in before.items()
    }
    assert len(api.intents(model)) == 3


def test_a_split_divides_only_its_parent(api, model, ids):
    before = members(api, model)
    api.edit(model, "merge", intent_ids=[ids["invoice"]], into=ids["refund"])
    [part] = api.edit(model, "split", intent_id=ids["refund"])["new_intent_ids"]
    described = ok(api.get(f"/v1/models/{model}/intents/{part}"))

    assert members(api, model) == {text: part if id_ == ids["invoice"] else id_ for text, id_ in before.items()}
    assert {topic_of(example) for example in described["examples"]} == {"invoice"}
    assert (described["known"], described["name"] == part) == (False, False)


def test_a_move_outranks_a_label_and_touches_one_text(api, model, ids):
    before, (first, second, *_) = members(api, model), api.export(model)
    api.edit(model, "move", utterance_ids=[first["id"]], intent_id=ids["invoice"])
    api.edit(model, "move", utterance_ids=[second["id"]], intent_id=None)

    assert members(api, model) == before | {first["text"]: ids["invoice"], second["text"]: None}


def test_a_dismissed_intent_becomes_none_of_these(api, model, ids):
    before = members(api, model)
    api.edit(model, "dismiss", intent_id=ids["password"])

    assert members(api, model) == {text: None if id_ == ids["password"] else id_ for text, id_ in before.items()}
    assert [each["id"] for each in api.items(f"/v1/models/{model}/intents", dismissed=True)] == [ids["password"]]
    assert ids["password"] not in [each["id"] for each in api.classify(model, [PROBES["password"]])[0]["ranking"]]


def test_undoing_edits_restores_the_model(api, model, ids):
    before = api.export(model)
    split = api.edit(model, "split", intent_id=ids["delivery"], parts=3)
    merge = api.edit(model, "merge", intent_ids=split["new_intent_ids"], into=ids["invoice"])
    early = {"kind": "undo", "revision": split["revision"]}
    assert "later edit" in refused(api.post(f"/v1/models/{model}/edits", json=early, headers={"If-Match": "*"}), 409)

    for edit in (merge, split):
        api.edit(model, "undo", revision=edit["revision"])
    assert api.export(model) == before
    assert ok(api.get(f"/v1/models/{model}"))["n_edits"] == 0


def test_of_two_edits_to_one_revision_only_one_is_made(api, model, ids):
    def rename(name, headers):
        body = {"kind": "rename", "intent_id": ids["password"], "name": name}
        return api.post(f"/v1/models/{model}/edits", json=body, headers=headers)

    seen = {"If-Match": api.get(f"/v1/models/{model}").headers["ETag"]}
    with ThreadPoolExecutor() as pool:
        statuses = [response.status_code for response in pool.map(rename, ["ann's", "bob's"], [seen, seen])]

    assert sorted(statuses) == [201, 412]
    assert "If-Match" in refused(rename("blind", {}), 428)


def test_every_edit_survives_the_next_two_jobs(api):
    topics = ["refund", "delivery", "password", "invoice", "opening_hours"]
    corpus = api.upload(rows(topics=topics))
    base = api.discover(corpus, n_intents=5)
    ids, [hours] = ids_by_topic(api, base), api.intent_ids(base, ["open hours weekend sunday"])
    api.edit(base, "rename", intent_id=ids["refund"], name="money_back")
    api.edit(base, "merge", intent_ids=[ids["invoice"]], into=ids["refund"])
    api.edit(base, "dismiss", intent_id=hours)
    api.edit(base, "accept", intent_id=ids["password"])
    [part] = api.edit(base, "split", intent_id=ids["delivery"])["new_intent_ids"]
    labeled, unlabeled = api.export(base)[0], api.export(base)[20]
    api.edit(base, "move", utterance_ids=[labeled["id"]], intent_id=ids["password"])
    api.edit(base, "move", utterance_ids=[unlabeled["id"]], intent_id=None)
    edited, named = members(api, base), {name: (each["id"], each["known"]) for name, each in api.intents(base).items()}
    api.add(corpus, rows(topics=["repair"]))

    heir = api.discover(corpus, n_intents=5)
    [new] = ok(api.get(f"/v1/models/{heir}"))["changes"]["new"]
    for model in (heir, api.discover(corpus, n_intents=5)):
        now = members(api, model)
        assert {name: (each["id"], each["known"]) for name, each in api.intents(model).items()} == named | {
            new["name"]: (new["id"], False)
        }
        assert (now[labeled["text"]], now[unlabeled["text"]]) == (ids["password"], None)
        assert sum(now[text] == intent_id for text, intent_id in edited.items()) >= 0.9 * len(edited)
        assert [now[text] for text in sentences("repair", 40)].count(new["id"]) >= 36
        assert part in now.values()
    assert ok(api.get(f"/v1/models/{model}"))["base_model_id"] == heir


def test_an_edit_that_cannot_be_made_names_its_cause(api, model, ids):
    def attempt(if_match="*", **body):
        return api.post(f"/v1/models/{model}/edits", json=body, headers={"If-Match": if_match})

    revision = api.edit(model, "dismiss", intent_id=ids["password"])["revision"]

    assert "'rename', 'merge'" in refused(attempt(kind="delete"), 422)
    assert "is dismissed" in refused(attempt(kind="merge", intent_ids=[ids["refund"]], into=ids["password"]), 409)
    assert "not mod_other" in refused(attempt(f'"{revision}@mod_other"', kind="accept", intent_id=ids["invoice"]), 412)
