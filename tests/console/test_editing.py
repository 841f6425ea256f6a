import pytest
from playwright.sync_api import expect

from tests.console.data import REPEATED
from tests.console.steps import confirm, heading, intent_of, press


@pytest.fixture
def password(page, visit, service, model):
    """A new intent, open in the console."""
    intent = intent_of(service, model, "password")
    visit(f"/models/{model}/intents/{intent['id']}")
    expect(heading(page, intent["name"])).to_be_visible()
    return intent


def rename(page, name):
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill(name)
    press(page.get_by_role("dialog"), "Rename")


def listed(page, group):
    return page.get_by_role("group", name=group, exact=True).get_by_role("link")


def test_a_rename_reaches_classify_and_is_undone_from_the_history(page, service, model, password):
    rename(page, "locked_out")
    expect(heading(page, "locked_out")).to_be_visible()
    assert intent_of(service, model, "password")["name"] == "locked_out"

    page.get_by_role("link", name="History").click()
    edit = page.get_by_role("row", name="to locked_out").first
    edit.get_by_role("button").click()
    expect(edit).to_contain_text("Undone")
    assert intent_of(service, model, "password")["name"] == password["name"]


def test_a_refused_edit_keeps_its_dialog_open_with_the_reason(page, password):
    rename(page, "refund")
    expect(page.get_by_role("dialog")).to_contain_text("Another intent is named 'refund'")


def test_an_edit_to_a_stale_page_is_refused_explained_and_can_be_made_again(page, service, model, password):
    service.edit(model, "rename", intent_id=password["id"], name="theirs")
    rename(page, "mine")
    expect(page.get_by_role("dialog", name="Someone else has edited")).to_contain_text("to theirs")
    assert intent_of(service, model, "password")["name"] == "theirs"

    confirm(page, "Close")
    expect(heading(page, "theirs")).to_be_visible()
    rename(page, "mine")
    expect(heading(page, "mine")).to_be_visible()


def test_a_merge_lands_on_its_target_and_is_undone_from_the_toast(page, service, model, password):
    press(page, "Merge")
    page.get_by_label("Into").select_option(label="refund")
    confirm(page, "Merge")
    expect(heading(page, "refund")).to_be_visible()
    assert intent_of(service, model, "password")["name"] == "refund"

    press(page, "Undo")
    expect(listed(page, "New")).to_have_count(2)
    assert intent_of(service, model, "password")["id"] == password["id"]


def test_splitting_accepting_and_dismissing_regroup_the_list(page, service, model, password):
    press(page, "Split")
    page.get_by_label("Parts").fill("3")
    confirm(page, "Split")
    expect(listed(page, "New")).to_have_count(4)
    press(page, "Accept")
    expect(listed(page, "Known")).to_have_count(3)
    press(page, "Dismiss")
    expect(listed(page, "Dismissed")).to_have_text([password["name"]])
    press(page, "Restore as known")
    expect(listed(page, "Dismissed")).to_have_count(0)


def test_the_second_click_of_a_double_click_does_not_reverse_the_first(page, password):
    press(page, "Dismiss")
    restore = page.get_by_role("button", name="Restore as known")
    restore.hover()
    page.route("**/edits", lambda route: None)  # Left unanswered, a request would keep its button busy.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert restore.get_attribute("aria-busy") is None


def test_a_merge_that_ends_after_the_user_has_left_does_not_pull_them_back(page, visit, model, password):
    held = []
    page.route("**/edits", lambda route: held.append(route))
    press(page, "Merge")
    press(page.get_by_role("dialog"), "Merge")
    visit(f"/models/{model}/try")
    expect(heading(page, "Try a sentence")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    held[0].continue_()
    expect(page.get_by_text(f"Merged {password['name']}")).to_be_visible()
    assert page.evaluate("location.hash").endswith("/try")


def test_a_moved_row_takes_its_copies_along_and_tops_the_unassigned(page, service, model, password):
    page.get_by_label("Search these rows").fill(REPEATED)
    expect(page.locator("tbody tr")).to_have_count(3)
    page.get_by_role("checkbox", name=REPEATED).first.check()
    press(page, "Move 1")
    page.get_by_role("dialog").get_by_role("combobox").select_option(label="None of these")
    confirm(page, "Move")
    expect(page.get_by_text("No match")).to_be_visible()
    assert service.intent_ids(model, [REPEATED]) == [None]

    page.get_by_role("link", name="Unassigned").click()
    expect(page.get_by_role("region", name="Repeated").get_by_role("cell")).to_have_text([REPEATED, "3", "Move"])


def test_an_intent_is_found_and_renamed_by_keyboard_alone(page, visit, service, model):
    second = [intent for intent in service.intents(model).values() if not intent["known"]][1]

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("The Tab key never got there.")

    visit(f"/models/{model}/history")
    tab_to(page.get_by_role("link", name="Intents", exact=True))
    page.keyboard.press("Enter")
    tab_to(listed(page, "New").first)
    page.keyboard.press("ArrowDown")
    expect(heading(page, second["name"])).to_be_visible()
    tab_to(page.get_by_role("button", name="Rename"))
    page.keyboard.press("Enter")
    page.keyboard.type("typed_name\n")

    expect(heading(page, "typed_name")).to_be_visible()
    expect(page.get_by_role("button", name="Rename")).to_be_focused()
    assert service.intents(model)["typed_name"]["id"] == second["id"]
