import pytest
from playwright.sync_api import expect

from tests.console.steps import confirm, heading, intent_of, press
from tests.fixtures.client import ok
from tests.fixtures.topics import rows


@pytest.fixture(scope="module")
def grown(service, corpus, unedited_model):
    """A model based on the shared one, after the topic `repair` has arrived."""
    service.add(corpus, rows(topics=["repair"]))
    return service.discover(corpus, n_intents=5, base_model_id=unedited_model)


def production(service):
    return ok(service.get("/v1/aliases/production"))


def test_a_switch_that_would_lose_edits_asks_first_and_can_be_rolled_back(page, visit, service, model, grown):
    service.edit(model, "accept", intent_id=intent_of(service, model, "password")["id"])
    ok(service.put("/v1/aliases/production", json={"model_id": model}))
    visit(f"/models/{grown}/history")
    press(page, "Promote")
    press(page.get_by_role("dialog"), "Promote")
    expect(page.get_by_role("dialog", name="Switch without these edits?")).to_contain_text("lacks 1 of the edits")
    assert production(service)["model_id"] == model
    confirm(page, "Switch anyway")
    assert production(service)["model_id"] == grown

    page.get_by_role("link", name="Aliases").click()
    press(page, "Roll back")
    confirm(page, "Roll back")
    expect(page.get_by_role("link", name=model)).to_be_visible()
    assert production(service)["model_id"] == model


def test_saving_unmatched_traffic_leaves_a_switch_made_meanwhile_alone(page, visit, service, corpus, model, grown):
    ok(service.put("/v1/aliases/production", json={"model_id": model}))
    visit("/aliases")
    press(page, "Change where production saves unmatched traffic")
    ok(service.put("/v1/aliases/production", json={"model_id": grown}))
    page.get_by_label("Save to").select_option(corpus["id"])
    confirm(page, "Save")
    assert (production(service)["model_id"], production(service)["save_unmatched_to"]) == (grown, corpus["id"])


def test_a_rollback_does_not_reverse_one_made_meanwhile(page, visit, service, model, grown):
    for each in (model, grown):
        ok(service.put("/v1/aliases/production", json={"model_id": each}))
    visit("/aliases")
    press(page, "Roll back")
    ok(service.post("/v1/aliases/production/rollback"))
    press(page.get_by_role("dialog"), "Roll back")
    expect(page.get_by_role("alert")).to_contain_text(f"Someone has pointed production at {model}")
    assert production(service)["model_id"] == model


def test_deleting_an_aliased_model_is_refused_with_the_reason(page, visit, service, corpus, model):
    ok(service.put("/v1/aliases/production", json={"model_id": model}))
    visit(f"/corpora/{corpus['id']}")
    press(page, f"Delete {model}")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("alert")).to_contain_text("point at the model")


def test_the_overview_names_the_intent_that_the_base_model_lacked(page, visit, service, grown):
    visit(f"/models/{grown}")
    name = intent_of(service, grown, "repair")["name"]
    page.get_by_role("region", name="Since the base model").get_by_role("link", name=name).click()
    expect(heading(page, name)).to_be_visible()
    expect(page.get_by_text("Not in the base model")).to_be_visible()
