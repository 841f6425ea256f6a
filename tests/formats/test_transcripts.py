import pytest

from app.formats.errors import FormatError
from tests.fixtures.client import as_csv
from tests.formats.files import load

ASKED, ANSWER = "my kettle is late", "One moment"
TRANSCRIPTS = [
    f"Customer: {ASKED}\nAgent: {ANSWER}",
    f"CUSTOMER : {ASKED}\r\n\r\nAgent (Robin): {ANSWER}\r\n",
    f"[09:30:01] Visitor 12: {ASKED}\n[09:30:20] Robin: {ANSWER}",
    f"(09:30:01 AM) Ann (customer): {ASKED}\n(09:30:20 AM) Robin (agent): {ANSWER}",
    f"2026-03-01 09:30:01 - User: {ASKED}\n2026-03-01 09:30:20 - Bot: {ANSWER}",
    f"Chat started\nDate: 1 March\nCustomer [09:30]: {ASKED}\nAgent [09:31]: {ANSWER}",
    f"**User:** {ASKED}\n**Assistant:** {ANSWER}",
    f"[Customer] {ASKED}\n[Agent] {ANSWER}",
    f"Customer:\n{ASKED}\nAgent:\n{ANSWER}",
    f"Customer: {ASKED} | Agent: {ANSWER}",
]


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_a_transcript_is_split_into_turns_in_a_file_or_in_a_cell(transcript):
    table = as_csv([("K1", "outbound", transcript)], ("id", "direction", "transcript"))
    for loaded in (load(transcript, "chat.txt"), load(table)):
        assert (loaded.texts, loaded.replies) == ([ASKED], [ANSWER])
    assert {row.conversation_id for row in loaded.rows} == {"K1"}


@pytest.mark.parametrize("between", ["\n", "-----\n", "\nChat 2\n"])
def test_a_gap_or_a_rule_starts_another_conversation(between):
    chat = f"Customer: {ASKED}\nand so is my lamp\nAgent: {ANSWER}\nCustomer: thanks\n"
    assert load(chat + between + chat, "chats.txt", turns="first").texts == [f"{ASKED}\nand so is my lamp"] * 2


def test_speakers_with_only_names_need_an_option():
    chat = f"Chat Started: Monday\nChat Origin: Web\n( 0s ) Ann: {ASKED}\n( 9s ) Robin: {ANSWER}\n( 1m 2s ) Ann: thanks"
    for content, name in [(chat, "chat.txt"), (as_csv([[chat]], ["transcript"]), "calls.csv")]:
        with pytest.raises(FormatError, match="found 'Ann', 'Robin'"):
            load(content, name)
        assert load(content, name, agent="robin").texts == [ASKED, "thanks"]
        assert load(content, name, speaker_column="none").texts == [ASKED, ANSWER, "thanks"]


def test_a_form_or_a_quoted_mail_is_no_transcript():
    texts = [f"Name: Ann\nContact: 0123\nMessage: {ASKED}", f"{ASKED}\nFrom: a\nTo: b\nFrom: b\nTo: a"]
    assert load(as_csv([[text] for text in texts], ["text"])).texts == texts


def test_captions_lose_their_markup_and_join_a_sentence():
    captions = (
        "WEBVTT\n\nNOTE from the call\n\nfirst\n00:01.000 --> 00:02.000 align:start\n"
        "<v.loud Customer>My <i>kettle</i>\n"
        "&amp; lamp\n\n00:02.000 --> 00:03.000\nare late.\n\n00:03.000 --> 00:04.000\nAgent: One moment\n"
    )
    loaded = load(captions, "call.vtt")
    assert (loaded.texts, loaded.replies) == (["My kettle & lamp are late."], [ANSWER])


def test_captions_with_no_speakers_are_not_taken_for_a_customers():
    subtitles = f"1\n00:00:01,000 --> 00:00:02,000\n{ASKED}\n"
    with pytest.raises(FormatError, match="`speaker_column` to `none`"):
        load(subtitles, "call.srt")
    assert load(subtitles, "call.srt", speaker_column="none").texts == [ASKED]


def test_an_iphones_whatsapp_export_loses_its_notices():
    loaded = load(
        "[3/14/26, 9:10:00\u202fPM] Shop: \u200eMessages and calls are end-to-end encrypted.\n"
        f"[3/14/26, 9:11:00\u202fPM] +44 7700 900123: {ASKED}\n"
        "\u200e[3/14/26, 9:12:00\u202fPM] +44 7700 900123: \u200eimage omitted\n"
        f"[3/14/26, 9:13:00\u202fPM] Shop: {ANSWER}\n",
        "_chat.txt",
        agent="shop",
    )
    assert (loaded.texts, loaded.times) == ([ASKED], ["2026-03-14T21:11:00+00:00"])


def test_whatsapp_lines_survive_a_word_processor():
    assert load(f"14/03/26,\xa009:11\xa0– Ann:\xa0{ASKED}\n", "chat.txt").texts == [ASKED]
