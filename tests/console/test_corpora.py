import csv
import io

from playwright.sync_api import expect

from tests.console.steps import choose_file, confirm, download, heading, press
from tests.fixtures.client import as_csv
from tests.fixtures.topics import rows, sentences, topic_of


def test_a_file_goes_from_upload_to_export_and_is_deleted(page, deploy):
    with deploy() as deployment:
        api = deployment.serve()
        page.goto(str(api.base_url))
        choose_file(page, "log.csv", as_csv([*rows(), ("", "refund")]))
        expect(page.locator("dialog .figures dd")).to_have_text(["160", "16", "2", "1"])
        assert api.items("/v1/corpora") == []
        confirm(page, "Import")

        page.get_by_label("Encoder").select_option("tiny")
        page.get_by_label("Number of intents").fill("4")
        press(page, "Start job")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.get_by_role("region", name="Models").get_by_role("link").click()
        expect(heading(page, "4 intents in log.csv")).to_be_visible()
        expect(page.get_by_text("No timestamps")).to_be_visible()

        exported = list(csv.DictReader(io.StringIO(download(page, "CSV Every row"))))
        assert [row["text"] for row in exported] == [text for text, _ in rows()]
        assert {topic_of(row["text"]) for row in exported if row["intent_name"] == "refund"} == {"refund"}

        page.get_by_role("link", name="log.csv").click()
        page.get_by_role("button", name="Delete mod_").click()
        confirm(page, "Delete")
        expect(page.get_by_text("No model yet")).to_be_visible()
        press(page, "Delete corpus")
        confirm(page, "Delete")
        expect(page.get_by_text("Upload a log")).to_be_visible()
        assert api.items("/v1/corpora") == api.items("/v1/models") == []


def test_a_dropped_file_that_is_unclear_asks_for_the_option_that_settles_it(page, visit, service):
    corpus = service.upload([("the first row", None)])
    pairs = list(zip(sentences("refund", 3), sentences("repair", 3), strict=True))
    visit(f"/corpora/{corpus['id']}")
    files = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'pairs.csv')); return data }",
        as_csv(pairs, ("a", "b")).decode(),
    )
    page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": files})
    expect(page.get_by_role("alert")).to_contain_text("Cannot tell which column holds the text")
    expect(page.get_by_label("Text column")).to_be_focused()

    page.keyboard.type("b\n")
    expect(page.get_by_role("cell", name=pairs[0][1])).to_be_visible()
    confirm(page, "Import")
    expect(page.get_by_role("region", name="Files")).to_contain_text("pairs.csv")
    stored = service.items(f"/v1/corpora/{corpus['id']}/utterances")
    assert [row["text"] for row in stored] == ["the first row", *(second for _, second in pairs)]


def test_a_job_can_be_cancelled(page, visit, service):
    corpus = service.upload(rows())
    visit(f"/corpora/{corpus['id']}")
    page.get_by_label("Encoder").select_option("tiny")
    page.get_by_label("Method").select_option("cocoid")  # It is slow enough to be caught running.
    press(page, "Start job")
    press(page, "Cancel job")
    expect(heading(page, "Job cancelled")).to_be_visible()
    assert [job["status"] for job in service.items("/v1/jobs", corpus_id=corpus["id"])] == ["cancelled"]
