"""What a user does again and again."""

from playwright.sync_api import expect

from tests.fixtures.topics import sentences


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    """Presses a dialog's button, and waits for the dialog to close."""
    press(page.get_by_role("dialog").last, name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def choose_file(page, name, content):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def download(page, format_name):
    press(page, "Export")
    page.get_by_role("radio", name=format_name).check()
    with page.expect_download() as started:
        confirm(page, "Download")
    return started.value.path().read_text(encoding="utf-8-sig")


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def intent_of(service, model, topic):
    return service.classify(model, sentences(topic, 1))[0]["intent"]
