"""Zip archives, mailboxes and Parquet."""

import gzip
import zipfile
from datetime import datetime
from email.message import EmailMessage
from zoneinfo import ZoneInfo

import pytest

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from tests.formats.files import load, parquet, workbook, zipped

CHAT = [{"role": "user", "content": "my card"}, {"role": "assistant", "content": "Which one?"}]


def test_an_archives_files_are_each_read_in_their_own_format_and_encoding():
    members = {
        "a/may.csv": "text,label\nGröße ändern,size\n".encode("cp1252"),
        "b.xlsx": workbook(Log=[["message"], ["café"]]),
        "c.txt.gz": gzip.compress("naïve\n".encode()),
        "README.txt": "Exported on Monday",
        "logo.png": b"\x89PNG",
        "inner.zip": zipped({"d.txt": "deeper"}),
        "__MACOSX/._c.txt": b"\x00",
    }
    loaded = load(zipped(members), "logs.zip")
    assert loaded.pairs == [("Größe ändern", "size"), ("café", None), ("naïve", None)]
    assert "not read: 'README.txt', 'inner.zip', 'logo.png'" in loaded.report.notes[-1]


def test_the_format_option_is_that_of_an_archives_files():
    assert load(zipped({"a.txt": "Agent: hi"}), "logs.zip", format="text").texts == ["Agent: hi"]


def test_each_files_conversations_are_its_own():
    content = zipped({name: {"messages": CHAT} for name in ("1.json", "2.json")})
    assert load(content, "chats.zip", turns="first").texts == ["my card"] * 2


@pytest.mark.parametrize(
    "members",
    [
        {
            "Manifest.json": {"metadata": {"fileFormat": "LexJson"}},
            "Shop/Bot.json": {"name": "Shop", "description": "The shop's bot"},
            "Shop/BotLocales/en_US/Intents/FallbackIntent/Intent.json": {
                "name": "FallbackIntent",
                "description": "Else",
            },
            "Shop/BotLocales/en_US/Intents/a/Intent.json": {
                "name": "a/b",
                "sampleUtterances": [{"utterance": "my card"}],
            },
            "Shop/BotLocales/en_US/Intents/a/Slots/Card/Slot.json": {"name": "Card", "description": "Which card it is"},
        },
        {
            "intents/a_b.json": {"name": "a/b"},
            "intents/a_b_usersays_pt-br.json": [{"data": [{"text": "my "}, {"text": "card"}]}],
            "entities/card_entries_en.json": [{"value": "card", "synonyms": ["visa"]}],
        },
        {"intents/a%2Fb/trainingPhrases/en.json": {"trainingPhrases": [{"parts": [{"text": "my card"}]}]}},
    ],
    ids=["Lex V2", "Dialogflow ES", "Dialogflow CX"],
)
def test_a_bots_archive_gives_only_its_phrases(members):
    assert load(zipped(members), "bot.zip").pairs == [("my card", "a/b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": "text\nhi", "b.json": "{"}), r"file 'b\.json': The JSON is not valid"),
        (zipped({"a.png": b"\x89PNG"}), "no file in a known format: 'a.png'"),
        (zipped({"a.txt": "hello"}).replace(b"a.txt", b"b.txt", 1), "not a readable zip"),
        (zipped({"a.txt": "hello"}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (parquet([{"text": "hi"}])[:-9], "not a readable Parquet"),
    ],
)
def test_a_container_that_cannot_be_read_whole_is_refused(content, message):
    with pytest.raises(FormatError, match=message):
        load(content, "upload")


@pytest.mark.parametrize(
    "content",
    [
        lambda: zipped({"a.txt": b"a\n" * 2**20}),
        lambda: zipped({"a.txt.gz": gzip.compress((b"a" * 1000 + b"\n") * 2**11)}),
        lambda: zipped({f"{number}.txt": "hi" for number in range(4)}),
        lambda: parquet([{"text": "a" * 2**22}], compression="zstd"),
    ],
)
def test_a_small_container_may_not_unpack_to_a_huge_one(content):
    with pytest.raises(TooLargeError):
        load(content(), "upload", Limits(record_bytes=2**16, archive_files=3))


def mail(number, sender, to, text, answers=None, **content):
    message = EmailMessage()
    headers = {"From": sender, "To": to, "Date": "Sun, 01 Mar 2026 10:00:00 +0100", "Message-ID": f"<{number}@x>"}
    for name, value in (headers | ({"In-Reply-To": f"<{answers}@x>"} if answers else {})).items():
        message[name] = value
    message.set_content(text, **content)
    message.add_attachment("not this", filename="log.txt")
    return b"From MAILER-DAEMON Sun Mar  1 09:00:00 2026\n" + message.as_bytes() + b"\n"


def test_a_mailbox_gives_threads_where_its_own_address_is_the_agent():
    desk = "Shop <help@example.org>"
    mailbox = (
        mail(1, "Ann <ann@example.com>", desk, "Größe ändern\n>From Monday on", charset="latin-1", cte="8bit")
        + mail(2, desk, "ann@example.com", "Which size?", answers=1)
        + mail(3, "support@example.com", desk, "<p>マイカード</p>", subtype="html", cte="base64")
    )
    loaded = load(mailbox, "Inbox")
    assert [(row.role, row.text, row.conversation_id) for row in loaded.rows] == [
        ("customer", "Größe ändern\nFrom Monday on", "1@x"),
        ("agent", "Which size?", "1@x"),
        ("customer", "<p>マイカード</p>", "3@x"),
    ]
    assert loaded.times[0] == "2026-03-01T09:00:00+00:00"
    assert "Mail from 'help@example.org' was taken for agents'" in loaded.report.notes[0]
    assert load(mailbox, "Inbox", agent="ann@example.com").replies == ["Größe ändern\nFrom Monday on"]


def test_parquet_gives_its_values_as_a_table_would():
    moment = datetime(2026, 3, 1, 18, tzinfo=ZoneInfo("Asia/Tokyo"))
    records = [
        {"text": "my card", "label": 7.0, "created_at": moment, "vector": [0.5], "csat": 4.5},
        {"text": "hi", "label": float("nan")},
    ]
    loaded = load(parquet(records), "upload")
    assert (loaded.pairs, loaded.times) == ([("my card", "7"), ("hi", None)], ["2026-03-01T09:00:00+00:00", None])
    assert loaded.rows[0].metadata == {"csat": 4.5}


def test_a_parquet_column_may_hold_conversations():
    loaded = load(gzip.compress(parquet([{"id": 1, "messages": CHAT}])), "train.parquet.gz")
    assert (loaded.texts, loaded.replies) == (["my card"], ["Which one?"])
