import numpy as np
import pytest
from playwright.sync_api import expect

from tests.console.data import MARKUP, MARKUP_TEXT, MISLABELED, ROWS
from tests.console.steps import choose_file, heading, intent_of, press
from tests.fixtures.client import as_csv, ok
from tests.fixtures.topics import sentences

TABS = ["overview", "intents", "trends", "review", "try", "history"]


def test_rows_are_paged_and_searched(page, visit, model):
    visit(f"/models/{model}/intents/all")
    shown = page.locator("td .utterance")
    expect(shown).to_have_text([text for text, *_ in ROWS[:50]])
    press(page, "Next")
    expect(shown).to_have_text([text for text, *_ in ROWS[50:100]])
    press(page, "Previous")
    expect(shown.first).to_have_text(ROWS[0][0])

    page.get_by_label("Search these rows").fill("VAT")
    matching = [text for text, *_ in ROWS if "vat" in text]
    expect(shown).to_have_text(matching)
    page.reload()
    expect(shown).to_have_text(matching)


def test_the_map_keeps_a_point_under_the_pointer_as_it_zooms_and_pans(page, visit, service, model):
    points = ok(service.get(f"/v1/models/{model}/map"))["items"]
    point = next(each for each in points if each["text"] == ROWS[0][0])
    visit(f"/models/{model}")
    page.get_by_label("Find on the map").fill(point["text"])
    box, margin = page.locator("canvas").bounding_box(), 32

    def on_screen(axis, size):
        ends = [extreme(each[axis] for each in points) for extreme in (min, max)]
        return box[axis] + np.interp(point[axis], ends, [margin, box[size] - margin])

    page.mouse.move(on_screen("x", "width"), on_screen("y", "height"))
    page.mouse.wheel(0, -1200)
    page.mouse.down()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*centre, steps=3)
    page.mouse.up()
    page.mouse.move(centre[0] + 1, centre[1])
    expect(page.locator(".map-tip .utterance")).to_have_text(point["text"])

    page.mouse.click(*centre)
    expect(heading(page, "refund")).to_be_visible()


def test_the_planted_riser_leads_the_trends(page, visit, service, model):
    visit(f"/models/{model}/trends")
    first = page.locator("tbody tr").first
    expect(first).to_contain_text(intent_of(service, model, "password")["name"])
    expect(first).to_contain_text("+40.0 pts")  # From none to 56 of 3 * 28 + 56 rows.


def test_nothing_rises_against_a_period_without_rows(page, visit, model):
    visit(f"/models/{model}/trends?start=2026-03-01&end=2026-03-07")
    expect(page.get_by_text("There are no rows in Feb 22")).to_be_visible()
    expect(page.locator(".change")).to_have_count(0)


def test_a_sentence_can_be_tried(page, visit, model):
    visit(f"/models/{model}/try")
    page.get_by_label("Sentence", exact=True).fill(sentences("refund", 1, seed=2)[0])
    press(page, "Classify")
    expect(page.locator(".verdict strong")).to_have_text("refund")


def test_enter_labels_a_row_of_the_review_queue_and_goes_on(page, visit, service, corpus, model):
    first = ok(service.get(f"/v1/models/{model}/review", params={"limit": 25}))["items"][0]
    visit(f"/models/{model}/review")
    queue = page.locator(".review li")
    queue.first.get_by_role("combobox").focus()
    page.keyboard.type("my_label\n")
    expect(queue.nth(1).get_by_role("combobox")).to_be_focused()
    assert label_of(service, corpus, first["text"]) == "my_label"

    press(queue.first, "Undo")
    expect(queue.first.get_by_role("combobox")).to_be_focused()
    assert label_of(service, corpus, first["text"]) is None


def test_a_label_that_someone_else_has_set_is_shown_first_and_outlasts_an_undo(page, visit, service, corpus, model):
    first = ok(service.get(f"/v1/models/{model}/review", params={"limit": 25}))["items"][0]
    visit(f"/models/{model}/review")
    row = page.locator(".review li").first
    row.get_by_role("combobox").fill("mine")
    theirs = service.label(corpus, {first["id"]: "theirs"})
    press(row, "Save")
    expect(page.get_by_text("'theirs' since you looked")).to_be_visible()
    press(row, "Save")
    expect(page.get_by_text("1 label saved")).to_be_visible()

    visit(f"/models/{model}/history")
    page.reload()
    decision = page.get_by_role("row", name="as mine").first
    decision.get_by_role("button").click()
    expect(decision).to_contain_text("Undone")
    assert label_of(service, corpus, first["text"]) == "theirs"
    ok(service.undo(corpus, theirs))


def test_a_row_can_be_labeled_none_of_these(page, visit, service, corpus, model):
    visit(f"/models/{model}/review")
    press(page.locator(".review li").first, "None of these")
    expect(page.get_by_text("1 label saved")).to_be_visible()
    decision = service.items(f"/v1/corpora/{corpus['id']}/decisions")[0]

    assert decision["summary"].endswith("as none of these")
    ok(service.undo(corpus, decision["number"]))


def test_the_next_batch_leaves_unanswered_rows_behind(page, visit, model):
    visit(f"/models/{model}/review")
    texts = page.locator(".review .utterance")
    expect(texts).to_have_count(25)
    before = texts.all_inner_texts()
    press(page, "Next batch")
    expect(page.locator(".review input").first).to_be_focused()
    assert not {*before} & {*texts.all_inner_texts()}


def test_a_wrong_label_is_offered_for_correction(page, visit, service, corpus, model):
    visit(f"/models/{model}/review/mislabeled")
    row = page.get_by_role("listitem").filter(has_text=MISLABELED)
    expect(row.get_by_role("combobox")).to_have_value("refund")
    press(row, "Relabel")
    expect(page.get_by_text("1 label saved")).to_be_visible()
    assert label_of(service, corpus, MISLABELED) == "refund"


def test_markup_in_a_text_a_label_or_a_file_name_stays_text(page, visit, service, corpus, model):
    def shows(*texts):
        for text in texts:
            expect(page.get_by_text(text, exact=True).first).to_be_visible()
        expect(page.locator("body script, main img, dialog img")).to_have_count(0)

    visit(f"/corpora/{corpus['id']}")
    shows(f"{MARKUP}.csv")
    choose_file(page, f"{MARKUP}.csv", as_csv([(MARKUP_TEXT, MARKUP)]))
    shows(f"Import {MARKUP}.csv", MARKUP_TEXT, MARKUP)
    page.keyboard.press("Escape")

    visit(f"/models/{model}/intents/{service.intents(model)[MARKUP]['id']}?q=script")
    shows(f"4 intents in {MARKUP}.csv", MARKUP_TEXT, MARKUP)
    press(page, "Dismiss")
    expect(page.get_by_role("status").filter(has_text=f"Dismissed {MARKUP}")).to_be_visible()
    shows()


@pytest.mark.parametrize("tab", TABS)
def test_no_tab_is_wider_than_a_phone(page, visit, model, tab):
    page.set_viewport_size({"width": 360, "height": 720})
    visit(f"/models/{model}/{tab}")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator(".loading, [role=alert]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_follows_the_system_into_the_dark(page, visit):
    def brightness(part):
        return int(page.evaluate(f"getComputedStyle(document.body).{part}").removeprefix("rgb(").split(",")[0])

    visit("/")
    assert brightness("color") < 60 < 200 < brightness("backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert brightness("backgroundColor") < 60 < 200 < brightness("color")


def label_of(service, corpus, text):
    return next(row["label"] for row in service.items(f"/v1/corpora/{corpus['id']}/utterances") if row["text"] == text)
