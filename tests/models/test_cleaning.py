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
        f"Bom dia!\n{ASK}",
        f"{ASK}\n\nThanks in advance.\n\nSincerely,\nAnn",
        f"{ASK}\n\nRegards,\n\nAnn Lee\n\nHead of Sales\n\nAcme Ltd\n\nTel 020 7946 0000",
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


HEADERS = "From: Ann <ann@example.com>\nSent: Monday\nTo: Support"
WROTE = "On Mon, 6 Jan 2025 at 10:00, Support <help@example.com> wrote:"


@pytest.mark.parametrize("request_", ["Cancel my order", "Refund Please", "ich möchte kündigen", "请取消我的订单"])
@pytest.mark.parametrize(
    "mail",
    [
        "{},\n\nI made a mistake",
        "Hi, {}!\nIt was a mistake",
        "Hello {},\nit was a mistake",
        "It came today.\n\nThanks,\n{}",
        "It came today.\n\nThanks, {}",
        "It came today.\n\nKind regards,\nAnn Lee\n{}",
        "It came today.\n\nKind regards,\nAnn Lee\nAcme Ltd\n\n{}",
        "It came today. Kind regards, Ann, {}",
        "It came today.\n\nThanks,\nAnn\n\nPS one more thing\n{}",
        "It came today.\n--\nAnn Lee\n\n{}",
        "It came today.\n\n{},\nAnn",
        "It came today.\n\n{}\nann@example.com",
        "It came today.\nSent from my iPhone\n{}",
        "It came today.\n\nThis email is confidential.\n\n{}",
        "It came today.\nThis message is confidential, so tell only me. {}",
        "It came today.\nPlease consider the environment. {}",
        "It came today.\n________________________________\n{}",
        "Two things:\n> {}\n> thanks",
        "I have two things\n> {}\n> thanks",
        "No answer yet.\nOn 3 May, I wrote:\n{}",
        "Bad news.\nOn 3 May, your agent wrote:\nIt is on its way.\n\n{}",
        "New message\nFrom: ann@example.com\nSubject: Help\nMessage: {}",
        "From: ann@example.com\nSubject: Now {}\n\nThank you",
        f"See below.\n\n-----Original Message-----\n{HEADERS}\n\n{{}}",
        f"One for your team.\n\n{HEADERS}\nSubject: FW: Order\n\n{{}}",
        "Für euch.\n\nAnfang der weitergeleiteten E-Mail:\n\n> Von: ann@example.com\n> Betreff: x\n>\n> {}",
        f"Sent from my iPhone\n\n{WROTE}\n> {{}}",
        f"Hi,\n\nThanks,\nAnn\n\n{WROTE}\n> {{}}",
        f"It came today.\n\n{WROTE}\n" + "> Old news\n" * 200 + "\n{}",
        f"It came today.\n\n{WROTE}\n> Keep it?\n{{}}\n> Anything else?\nNo",
        '<div>It came today.</div><div class="gmail_signature">{}</div>',
        "<p>I wrote this last week:</p><blockquote>{}</blockquote>",
        '<div>For you.</div><div class="gmail_quote"><div>---------- Forwarded message ---------</div>{}</div>',
        "<p>Your page shows a <script> tag.</p><p>{}</p>",
        "<div>" + "<b>x</b> " * 1500 + "{}</div>",
    ],
    ids=lambda mail: mail[:50],
)
def test_a_request_is_kept_wherever_it_stands(mail, request_):
    assert request_ in clean(mail.format(request_))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Please tell me where is\nmy order 48213", "Please tell me where is my order NUMBER"),
        ("Cancel this one:\n\nOrder 48213", "Cancel this one: Order NUMBER"),
        ("It is late. Please let me know\nwhen it ships", "It is late. Please let me know when it ships"),
        ("I am Ann.\nPlease call me on 07700900123.", "I am Ann. Please call me on PHONE."),
        ("Where is the money?\nSent from my savings", "Where is the money? Sent from my savings"),
        ("I have a request.\n\nRefund", "I have a request. Refund"),
        ("请发到ann@example.com然后退款", "请发到EMAIL然后退款"),
        ("打开https://example.com/a以后无法登录", "打开URL以后无法登录"),
        ("It came.\n\nBest,\nAnn\nQuiero Devolverlo", "It came. Quiero Devolverlo"),
        ("I need to\nthank you\nfor the refund", "I need to thank you for the refund"),
        ("Hi.\nThis email is confidential. Please close it.", "This email is confidential. Please close it."),
        ("On 3 May at 10:30, you wrote: soon. Where is it?", "On 3 May at 10:30, you wrote: soon. Where is it?"),
        ("Why does this fail?\n>>> import x", "Why does this fail? >>> import x"),
        ("refund48213", "refund NUMBER"),
    ],
)
def test_the_words_around_a_detail_or_a_pleasantry_are_kept(text, expected):
    assert clean(text) == expected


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


@pytest.mark.parametrize("groups", ["4929 1735 8064 2217", "3782 822463 10005", " ".join("4929173580642217")])
@pytest.mark.parametrize("zero", "0０٠۰०")
def test_a_card_number_goes_however_its_groups_are_parted(groups, zero):
    groups = groups.translate({ord("0") + digit: ord(zero) + digit for digit in range(10)})
    for gap in [*"\xa0\u2009\u3000\t\n–—−/\\.,_|·*:\u200b\u200d\u200e", "  ", " - ", ", ", "\r\n\r\n", "&nbsp;", ""]:
        assert clean(f"card {groups.replace(' ', gap)} was declined") == "card NUMBER was declined", repr(gap)


@pytest.mark.parametrize(
    "number",
    [
        "4929 1735-8064/2217",
        "4929 1735 8064 2217 12/27 123",
        "49 29 17 35 80 64 22 17",
        "4.9.2.9 1.7.3.5 8.0.6.4 2.2.1.7",
        "4929 dash 1735 dash 8064 dash 2217",
        "4929 1735 2019 2020",
        "4929-1735-8064-2217-12-27",
        "4929+1735+8064+2217",
        "GB29 NWBK 6016 1331 9268 19",
        "fr14 2004 1010 0505 0001 3m02 606",
        "four nine two nine one seven three five eight zero six four two two one seven",
        "Four, nine, two, nine. One seven three five, uh, eight oh six four, double two one seven",
        "forty-nine twenty-nine seventeen thirty-five eighty sixty-four twenty-two seventeen",
        "4929 1735 eight zero six four 2217",
        "vier neun zwo neun eins sieben drei fünf acht null sechs vier",
        "cuarenta y nueve veintinueve diecisiete treinta y cinco ochenta sesenta y cuatro",
        "quarante-neuf vingt-neuf dix-sept trente-cinq quatre-vingts soixante-quatre",
        "четыре девять два девять один семь три пять восемь ноль шесть четыре",
        "चार नौ दो नौ एक सात तीन पांच आठ शून्य छह चार",
        "四九二九 一七三五 八零六四 二二一七",
        "사구이구 일칠삼오 팔공육사 이이일칠",
    ],
)
def test_a_card_or_account_number_goes_in_any_form(number):
    assert clean(f"card {number} was declined") == "card NUMBER was declined"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("card4929 1735 8064 2217declined", "card NUMBER declined"),
        ("4929/1735/8064/2217 exp 12/27 cvv 123", "NUMBER exp 12/27 cvv SECRET"),
        ("paid $50 4929  1735  8064  2217 2025-01-31", "paid $50 NUMBER 2025-01-31"),
        ("tried 4929–1735–8064–2217, 3 times", "tried NUMBER, 3 times"),
        ("I need a new PIN.\nRef: AB-48213 is mine", "I need a new PIN. Ref: AB-NUMBER is mine"),
        ("change my PIN from 1234 to 9876", "change my PIN from SECRET to SECRET"),
    ],
)
def test_what_stands_beside_a_number_stays(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("my PIN is {}", "4821"),
        ("my pin number is {}, and it fails", "4 8 2 1"),
        ("my pin is {} thanks", "four eight two one"),
        ("pin:{}", "４８２１"),
        ("the PIN for my new card is {}.", "4821"),
        ("I remembered my PIN. It is {}", "4821"),
        ("{} is my PIN", "4821"),
        ("CVV2 {}", "123"),
        ("PIN-{}", "4821"),
        ("please change my password to {}", "sunshine"),
        ('{{"user_password": "{}"}}', "sunshine"),
        ("the security code on the back is {}", "123"),
        ("passcode {} fails", "482193"),
        ("my password is {} and it fails", "sunshine"),
        ("my password is {} but it fails", "Tr0ub4dor&3"),
        ("my password is: {}", "x"),
        ("my password is: {}", "purple monkey kettle"),
        ('my password is "{}", I think', "open sesame"),
        ("user ann password {} will not log in", "hunter2"),
        ("Password: {}", "password123"),
        ("I changed my password to {} yesterday", "Summer2024!"),
        ("Mein Passwort lautet {}.", "Sonnenschein"),
        ("Meine Geheimzahl ist {}", "vier acht zwei eins"),
        ("mon mot de passe est {}", "soleil75"),
        ("mi contraseña es {}", "mariposa"),
        ("мой пароль {}", "qwerty12"),
        ("我的密码是{}，登录不了", "abc123"),
        ("暗証番号は{}です", "4821"),
        ("비밀번호는 {}입니다", "4821"),
    ],
)
def test_a_pin_or_a_password_goes(sentence, secret):
    cleaned = sentence.format("SECRET")
    assert clean(sentence.format(secret)) == clean(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password",
        "my password is not working",
        "my password is wrong, and my PIN is blocked",
        "my password was stolen",
        "the password is expired.",
        "my password is 8 characters long",
        "password reset link",
        "Reset password: Outlook",
        "I don't know what my password is anymore",
        "I must reset my password to continue",
        "pay without a PIN up to 100",
        "Forgot password: link is dead",
        "I typed my PIN 3 times",
        "my PIN is blocked since 2024",
        "my PIN is blocked and the balance is 1500",
        "I used my PIN to withdraw 2000",
        "the PIN for the card ending 1234",
        "I changed my PIN 2025-01-31",
        "password error 403",
        "store a password as SHA256",
        "Mein Passwort ist abgelaufen",
        "mi contraseña es incorrecta",
        "我的密码是什么",
        "from 31/01/2025 - 28/02/2025",
        "at 2025-01-31 10:30:45",
        "open 09:00-12:30, 13:30-17:00",
        "charged 12.99, 14.99, 120.00, 1,250.00",
        "in 2019, 2020, 2021, 2022",
        "send 100, 200, 500, 1000",
        "sizes 38, 40, 42, 44, 46, 48",
        "versions 10.15.7, 11.6.1, 12.0.1",
        "testing one two three four",
        "two thousand five hundred and forty five dollars",
        "born June twenty one nineteen seventy five",
        "@Override is ignored",
        "use @media queries",
        "the @Cacheable annotation fails",
        "install @types/node",
        "see you @ 5pm or @6pm",
    ],
)
def test_a_request_that_only_resembles_a_detail_is_left_as_it_is(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@AcmeHelp @115712 my parcel is late", "my parcel is late"),
        (".@acme_uk: my parcel is late! @ann", "my parcel is late!"),
        ("I asked @Acme twice", "I asked HANDLE twice"),
        ("@AcmeSupport java will not install", "java will not install"),
        ("@Acme", "HANDLE"),
    ],
)
def test_handles_go(text, expected):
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


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=6).map("".join), st.sampled_from(" –/\n"))
def test_no_markup_or_mail_around_a_card_number_lets_it_through(around, gap):
    assert "1735" not in clean(f"{around} card {gap.join(['4929', '1735', '8064', '2217'])} {around}")


def test_public_utterances_keep_their_words(shared):
    for name in ("banking", "stackoverflow", "clinc"):
        with (shared / "datasets" / name / "dev.tsv").open(newline="", encoding="utf-8") as file:
            texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
        shortened = [text for text in texts if len(clean(text).split()) < len(text.split()) - 2]
        assert len(shortened) <= len(texts) / 1000, shortened


def test_plain_text_loads_no_parser():
    code = "import sys, models.text.cleaning as c; c.clean('hi'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"selectolax", "quotequail", "mailparser_reply", "numpy"} & set(loaded)
