import pytest

from app.formats.errors import FormatError
from app.formats.records import Utterance
from tests.formats.files import load

TICKETS = "Ticket ID,Subject,Description,Category,Status\n7,Card,Where is my card?,Billing,open\n"


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Utterance,Intent", {"text": "Utterance", "label": "Intent"}),
        ("text,category", {"text": "text", "label": "category"}),
        ("text,label,label_text", {"text": "text", "label": "label_text"}),
        ("instruction,category,intent,response", {"text": "instruction", "label": "intent"}),
        ("Customer Message,Message,sessionId", {"text": "Customer Message", "conversation": "sessionId"}),
        ("text,predicted_intent", {"text": "text"}),
        ("text,intent,confidence", {"text": "text"}),
        ("text,label,intent_name,confidence", {"text": "text", "label": "label"}),
    ],
)
def test_columns_are_found_by_their_usual_names(header, columns):
    assert load(f"{header}\n" + ",".join("x" for _ in header.split(","))).report.columns == columns


def test_a_ticket_exports_category_is_not_taken_for_labels_unasked():
    with pytest.raises(FormatError, match=r"'Ticket ID', 'Subject', .* Set `label_column` to 'Category' or to `none`"):
        load(TICKETS)
    assert load(TICKETS, label_column="category").pairs == [("Where is my card?", "Billing")]
    unlabeled = load(TICKETS, label_column="none", metadata_columns="none")
    assert unlabeled.utterances == [Utterance("Where is my card?", None, "7", "7", id_is_trusted=False)]
    assert unlabeled.report.other_columns == ["Subject", "Category", "Status"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("message,body\na,b", {}, "could be the text: 'message', 'body'.*`text_column`"),
        ("text,label,intent\na,b,c", {}, "could be the label.*`label_column`"),
        ("id,remark\n1,b", {}, "'id', 'remark'.*`text_column`"),
        ("Description,Category\na,b", {}, "`label_column`"),
        ("role,text,intent\nuser,a,b\nbot,c,", {}, "predictions.*`label_column`"),
        ("text,label\na,b", {"label_column": "tag"}, "no column 'tag'.*'text', 'label'"),
        ("text,label\na,b", {"customer": "ann"}, "`speaker_column`"),
    ],
)
def test_an_unclear_column_is_refused_with_the_option_to_set(content, options, message):
    with pytest.raises(FormatError, match=message):
        load(content, **options)


def test_intents_on_some_turns_of_a_log_are_labels():
    assert load("role,text,intent\nuser,a,b\nbot,c,\nuser,d,").pairs == [("a", "b"), ("d", None)]


@pytest.mark.parametrize(
    ("name", "options", "unique"), [("external_id", {}, True), ("id", {}, False), ("id", {"id_column": "id"}, True)]
)
def test_an_id_identifies_a_row_across_files_only_where_the_user_says_so(name, options, unique):
    assert load(f"{name},text\n007,a", **options).utterances == [Utterance("a", None, "007", id_is_trusted=unique)]
