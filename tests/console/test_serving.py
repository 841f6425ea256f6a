import pytest
from playwright.sync_api import expect

from tests.console.data import CLASSIFY_KEY, KEY
from tests.console.steps import confirm, download, heading, press
from tests.fixtures.client import Api, refused


@pytest.mark.parametrize("path", ["/", "/docs", "/static/index.html", "/static/main.js"])
def test_pages_need_no_key_run_only_their_own_scripts_and_cannot_be_framed(service, path):
    with Api(service.base_url) as stranger:
        response = stranger.get(path)
    assert response.status_code == 200
    policy = response.headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)


def test_an_unknown_api_path_still_gives_problem_details(service):
    assert "There is no route" in refused(service.get("/v1/nothing"), 404)


def test_the_api_docs_load_from_the_service_alone(page, service):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{service.base_url}/docs")
    expect(page.get_by_text("/v1/models/{model_id}/classify")).to_be_visible()
    assert all(url.startswith((str(service.base_url), "data:")) for url in requested)


def test_it_asks_for_a_key_until_it_has_a_full_one_and_exports_with_it(page, service, model):
    page.goto(f"{service.base_url}/#/models/{model}/history")
    for key, complaint in [("a-wrong-key", "refused that key"), (CLASSIFY_KEY, "may only classify")]:
        page.get_by_label("API key", exact=True).fill(key)
        press(page, "Continue")
        expect(page.get_by_role("dialog")).to_contain_text(complaint)
    page.get_by_label("API key", exact=True).fill(KEY)
    confirm(page, "Continue")

    page.reload()
    assert "intent: refund" in download(page, "Rasa")
    press(page, "Forget key")
    expect(heading(page, "Enter an API key")).to_be_visible()


def test_a_missing_model_is_explained(page, visit):
    visit("/models/mod_000000000000")
    expect(page.get_by_role("alert")).to_contain_text("mod_000000000000")


def test_a_page_can_be_tried_again_after_an_outage(page, visit):
    page.route("**/v1/aliases*", lambda route: route.abort(), times=1)
    visit("/aliases")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    press(page, "Try again")
    expect(page.get_by_text("No aliases yet")).to_be_visible()
