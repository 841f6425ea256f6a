import csv
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.text.cleaning import PLACEHOLDERS, clean

ASK = "My card has not arrived. Where is it?"


@pytest.mark.parametrize(
    "text",
    [
        "Hi",
        "thanks",
        "thanks, but where is my card?",
        "Best regards",
        "> 5 days and no refund",
        "- one more thing",
        "Hello, how are you",
        "How to center a <div> inside another <div>?",
        "Convert List<String> to String[]",
        "<div> not closing with </div> in IE",
        "Difference between <br> and <br/>",
        "What does &nbsp; mean",
        "AT&T charged me twice",
        "is 3 < 5 and 7 > 2",
        "I was charged £12500.50 on 2025-01-31 and 03/02/2025 at 10:30",
        "send 20000 dollars or 1,250,000",
        "Visual Studio 2005 2008 and Oracle 11.2.0.1",
        "my card ends in 1234",
        "lodash@4.17.21 fails",
        "What about data sent from my phone?",
        "With regards to my card, is it lost?",
        "我的卡在哪里？",
        "👍",
    ],
)
def test_a_line_of_chat_or_a_title_is_left_as_it_is(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "I got the card.\nThanks, but the PIN does not work",
        "Two problems:\n- the card is late\n- the app crashes",
        "Book a train\nFrom: Paris\nTo: Rome",
        "It has been\n> 5 days and no refund",
        "It failed.\nOn the form, I wrote:\nplease close my account",
        "I need help with this.\n\nApple Pay",
        "The app says\n---\nyour card is blocked\n---\nWhy?",
        "The app says:\n---\nCard Declined\nwhenever I pay at the shop",
        "我的卡丢了。\n谢谢\n请帮我补办一张新卡。",
        "A payment failed.\nSent from my savings account yesterday\nand it never arrived at all",
    ],
)
def test_lines_that_only_resemble_boilerplate_are_kept(text):
    assert clean(text) == " ".join(text.split())


@pytest.mark.parametrize(
    "mail",
    [
        f"Hi team,\n\n{ASK}\n\nKind regards,\nAnn Lee\nAcme Ltd | +44 20 7946 0000",
        f"Dear Sir or Madam,\r\n\r\n{ASK}\r\n\r\nYours faithfully\r\nAnn van der Berg",
        f"Hello,\nI hope you are well. {ASK} Thanks in advance!",
        f"{ASK}\n\nThanks,\nann",
        f"{ASK}\n\nThanks, Ann",
        f"{ASK}\n\n-- \nAnn Lee\nHead of Sales",
        f"{ASK}\n\n- Ann",
        f"Morning all,\n\n{ASK}\n\nThis is about order 48213. Please advise.\n\nSpeak soon,\nAnn",
        f"{ASK}\n\nAnn Lee\nAcme Ltd\nann@example.com",
        f"{ASK}\n\nSent from my iPhone",
        f"{ASK}\nMy order number is AB-1234567.",
        f"{ASK}\n\nThis email and any attachments are confidential. If you are not the addressee, delete it.",
        f"{ASK}\n\nMit freundlichen Grüßen\nAnn Lee",
        f"{ASK}\n\nOn Mon, 6 Jan 2025 at 10:00, Support <help@example.com> wrote:\n> Your refund is on its way.",
        f"{ASK}\n\nOn Mon, 6 Jan 2025 at 10:00, Support <\nhelp@example.com> wrote:\n\n> Your refund is on its way.",
        f"On 6 Jan 2025, Support wrote:\n> Your refund is on its way.\n\n{ASK}",
        f"{ASK}\n> Your refund is on its way.",
        f"{ASK}\n\n-----Original Message-----\nFrom: Support\nSent: Monday\n\nYour refund is on its way.",
        f"{ASK}\n\nFrom: Support <help@example.com>\nSent: Monday\nSubject: Refund\n\nYour refund is on its way.",
        f"---------- Forwarded message ---------\nFrom: Ann <ann@example.com>\nSubject: Card\n\nHi,\n{ASK}",
        f"Dear Support, {ASK} Kind regards, Ann Lee",
        f"{ASK} On Mon, 6 Jan 2025, Support wrote: > Your refund is on its way.",
        f"<html><head><style>p {{top: 0}}</style></head><body><p>Hi,</p><p>{ASK}</p><p>Best,<br>Ann</p></body></html>",
        f'<div>{ASK}</div><div class="gmail_quote">On Monday:<blockquote>Your refund is on its way.</blockquote></div>',
        f'<section><p class="MsoNormal">{ASK}<o:p></o:p></p></section>',
        "My <b>card</b> has not&nbsp;arrived.<br>Where is it?",
        "\x1b[31mMy card\x1b[0m has not ar\u200brived.\tWhere is it?",
    ],
)
def test_an_email_comes_down_to_its_request(mail):
    assert clean(mail) == ASK


@pytest.mark.parametrize("rest", ["but the PIN does not work", "Also, where is my PIN code", "Is it active?"])
def test_a_request_after_thanks_is_no_signature(rest):
    assert clean(f"I got the card.\nThanks\n{rest}") == f"I got the card. {rest}"


def test_a_postscript_outlives_the_signature():
    assert clean(f"{ASK}\n\nThanks,\nAnn\n\nPS I have moved house") == f"{ASK} PS I have moved house"


def test_a_long_line_above_a_quote_is_kept_whole():
    request = "Where is my card? " * 40
    assert clean(f"{request}\n\nOn 6 Jan 2025, Support wrote:\n> Hello") == request.strip()


def test_angle_brackets_that_are_not_tags_survive_in_html():
    assert clean("<p>Why is List<String> empty when a &lt; b?</p>") == "Why is List<String> empty when a < b?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("write to ann.lee+bank@mail.example.co.uk.", "write to EMAIL."),
        ("see https://example.com/reset?token=abc123, please", "see URL, please"),
        ("SEE WWW.EXAMPLE.COM NOW", "SEE URL NOW"),
        ("call +44 20 7946 0958 or (555) 123-4567", "call PHONE or PHONE"),
        ("call 07700900123, 555.123.4567 or 555-0123", "call PHONE, PHONE or PHONE"),
        ("card 4111 1111 1111 1111 was declined", "card NUMBER was declined"),
        ("order #4821, order 48213 and ORD-2025-48213", "order NUMBER, order NUMBER and ORD-NUMBER"),
        ("pay GB29NWBK60161331926819 now", "pay NUMBER now"),
        ("订单号123456789在哪里", "订单号NUMBER在哪里"),
        ("I moved to 221B Baker Street last week", "I moved to ADDRESS last week"),
    ],
)
def test_personal_details_become_placeholders(text, expected):
    assert clean(text) == expected


def test_placeholders_are_plain_words():
    assert all(placeholder.isalpha() for placeholder in PLACEHOLDERS)


PIECES = ["\n", "\n\n", " ", "> ", "--", "Hi,", "Thanks,", "Ann", "On 1 May, Ann wrote:", "From: a@b.co", "Subject: x"]
PIECES += ["<p>", "</p>", "<br>", "<style>", "<blockquote>", "<!--", "&amp;", "&#0;", "123456", "\x00", "\ud800"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join))
def test_a_text_with_words_is_never_cleaned_away(text):
    cleaned = clean(text)
    assert cleaned == " ".join(cleaned.split())
    assert bool(re.search(r"\w", cleaned)) >= bool(re.search("[a-z]{2}", text))


def test_public_utterances_keep_their_words(shared):
    for name in ("banking", "stackoverflow", "clinc"):
        with (shared / "datasets" / name / "dev.tsv").open(newline="", encoding="utf-8") as file:
            texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
        shortened = [text for text in texts if len(clean(text).split()) < len(text.split()) - 2]
        assert len(shortened) <= len(texts) / 1000, shortened


def test_plain_text_loads_no_parser():
    code = "import sys, models.cleaning as c; c.clean('hi'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"selectolax", "quotequail", "mailparser_reply", "numpy"} & set(loaded)
