import pytest
from playwright.sync_api import expect

from tests.console.data import MARKUP
from tests.console.steps import confirm, heading, press
from tests.conversations.chats import TURNS, Desk

REQUEST = "the site keeps saying wrong password even though i just changed it"


@pytest.fixture(scope="module")
def desk(service):
    hostile = {"chat_id": "chat-48224", "sent_at": "2026-11-02T19:58:00Z", "author_type": "agent", "message": MARKUP}
    return Desk(service, [*TURNS, hostile])


def test_the_overview_leads_with_reasons_by_conversation(page, visit, desk):
    visit(f"/models/{desk.model}")
    largest = desk.items("intents")[0]

    first = page.get_by_role("region", name="Reasons for contact").locator(".entry").first
    expect(first).to_contain_text(f"{largest['name']}{largest['n_conversations']} · ")
    expect(page.get_by_role("region", name="Rising").locator(".entry")).to_have_count(1)


def test_a_row_opens_its_conversation_with_the_request_marked(page, visit, desk):
    visit(f"/models/{desk.model}/intents/conversations")
    press(page, REQUEST)

    expect(heading(page, "Conversation chat-48224")).to_be_visible()
    expect(page.locator(".turn.request .utterance")).to_have_text([REQUEST])
    expect(page.locator(".turn.agent .utterance").last).to_have_text(MARKUP)
    confirm(page, "Close")


def test_turns_that_were_set_aside_can_be_browsed(page, visit, desk):
    visit(f"/models/{desk.model}/intents")
    page.get_by_role("link", name="Set aside").click()

    commonest = desk.items("set-aside/repeated")[0]["text"]
    expect(page.get_by_role("region", name="Repeated").locator(".utterance").first).to_have_text(commonest)
