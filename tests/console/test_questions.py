import pytest
from playwright.sync_api import expect

from tests.console.data import MARKUP
from tests.console.steps import confirm, heading, intent_of, press
from tests.fixtures.client import ok
from tests.fixtures.topics import rows, topic_of


@pytest.fixture(scope="module")
def with_metadata(service):
    log = [(*row, *((MARKUP, 1) if topic_of(row[0]) == "password" else ("web", 5))) for row in rows()]
    return service.discover(service.upload(log, ("text", "label", "channel", "csat")), n_intents=4)


def test_a_breakdown_marks_what_stands_out_and_a_filter_holds_across_tabs(page, visit, service, with_metadata):
    password = intent_of(service, with_metadata, "password")["name"]
    visit(f"/models/{with_metadata}/breakdown")
    expect(page.get_by_role("row").filter(has_text=password).locator(".badge")).to_have_text(f"{MARKUP} 100%")
    page.get_by_label("By", exact=False).first.select_option("csat")
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"{password}Unusually low")

    press(page, "Filter")
    page.get_by_role("dialog").get_by_label("csat").fill("<=2")
    confirm(page, "Apply")
    page.get_by_role("link", name="Coverage").click()
    expect(page.get_by_role("region", name="Gaps").locator("tbody .intent")).to_have_text([password])
    with page.expect_download() as started:
        press(page, "Report")
    assert "csat&lt;=2" in started.value.path().read_text()

    press(page, "Clear filter")
    expect(page.get_by_role("region", name="Gaps").locator("tbody .intent")).to_have_count(2)


def test_intents_are_described_grouped_dismissed_together_and_made_from_a_search(page, visit, service, model):
    password, invoice = (intent_of(service, model, topic) for topic in ("password", "invoice"))
    visit(f"/models/{model}/intents/{password['id']}")
    press(page, "Describe")
    page.get_by_role("dialog").get_by_label("Description").fill(MARKUP)
    confirm(page, "Save")
    expect(page.locator("p.description")).to_have_text(MARKUP)

    for action in ("group", "dismiss"):
        press(page, "Edit several")
        dialog = page.get_by_role("dialog")
        for intent in (password, invoice):
            dialog.get_by_role("checkbox", name=intent["name"], exact=True).check()
        dialog.locator("select[name=kind]").select_option(action)
        if action == "group":
            dialog.locator("input[name=group]").fill("Account")
        confirm(page, "Apply")
        expect(page.locator("details.group .entry")).to_have_count(2 if action == "group" else 0)
    assert len(service.items(f"/v1/models/{model}/intents", dismissed=True)) == 2

    visit(f"/models/{model}/intents/all?q=vat")
    expect(heading(page, "All utterances")).to_be_visible()
    press(page, "New intent")
    page.get_by_role("dialog").get_by_label("Name").fill("tax")
    confirm(page, "Create")
    assert service.intents(model)["tax"]["size"] == len(service.items(f"/v1/models/{model}/utterances", q="vat"))


def test_intents_are_declared_by_typing_them(page, visit, service):
    corpus = service.upload(rows(size=2))
    visit(f"/corpora/{corpus['id']}")
    press(page, "Declare intents")
    page.get_by_role("dialog").locator("textarea").fill("refund\n\ntrack_order: Asks: where is it?")
    confirm(page, "Save")

    expect(page.get_by_role("region", name="Declared intents").locator(".badge")).to_have_text(
        ["refund", "track_order"]
    )
    assert ok(service.get(f"/v1/corpora/{corpus['id']}"))["intents"][1]["description"] == "Asks: where is it?"
