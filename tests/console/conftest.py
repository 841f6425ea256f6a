import pytest
from playwright.sync_api import expect, sync_playwright

from app.store import Store, encoders
from models.encoding.source import BUILT_IN
from tests.console.data import CLASSIFY_KEY, HEADER, KEY, MARKUP, ROWS
from tests.fixtures.client import as_csv, ok
from tests.fixtures.servers import program

PATIENCE_MS = 120_000  # Only keeps a broken test from hanging.


@pytest.fixture(scope="package")
def browser():
    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="package")
def service(deploy, fast_folder):
    with deploy(api_keys=[KEY], classify_keys=[CLASSIFY_KEY]) as deployment:
        encoders.save(Store.open(deployment.settings), BUILT_IN["fast"].revision, fast_folder)
        yield deployment.serve()


@pytest.fixture(scope="package")
def corpus(service):
    return ok(service.post("/v1/corpora", files={"file": (f"{MARKUP}.csv", as_csv(ROWS, HEADER))}), 201)


@pytest.fixture(scope="package")
def unedited_model(service, corpus):
    return service.discover(corpus, n_intents=4)


@pytest.fixture
def model(service, unedited_model):
    """A test's edits and aliases are undone after it."""
    yield unedited_model
    service.restore(unedited_model)


@pytest.fixture
def page(browser):
    """A fresh tab. An uncaught error, a breach of the security policy or an alert box fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert not faults


@pytest.fixture
def visit(page, service):
    """Opens an address of the console, as someone who has entered the key."""
    page.add_init_script(f"sessionStorage.setItem('intentscope.key', '{KEY}')")
    return lambda address: page.goto(f"{service.base_url}/#{address}")
