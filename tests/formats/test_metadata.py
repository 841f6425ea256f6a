import pytest

from app.formats.errors import FormatError
from tests.fixtures.client import as_csv
from tests.formats.files import load, load_json

PEOPLE = ["Ann Lee", "Bob Ray", "Eve Fox", "Kim Roe", "Sam Poe", "Tom Day"]


def kept(column, values, **options):
    return load(as_csv([("hi", value) for value in values], ("text", column)), **options).report.metadata_columns


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("Channel", ["web", "app", "email"]),
        ("csatScore", [1, 5]),
        ("product_name", ["Smart Kettle"]),
        ("customer_tier", ["gold", "basic"]),
        ("Filiale", ["Nord", "Süd"] * 2),
        ("shop", [f"shop {number % 90}" for number in range(1000)]),
        ("late", [""] * 1500 + ["yes", "no"] * 2),
    ],
)
def test_a_column_with_few_values_is_kept(column, values):
    assert kept(column, values) == [column]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("wer", PEOPLE),
        ("wer", [f"person {number % 100}" for number in range(300)]),
        ("wer", ["guest"] * 1500 + [f"person {number}" for number in range(300)]),
        *(
            (column, PEOPLE[:2] * 9)
            for column in ("Name", "customerName", "Assignee", "updated_by", "Shipping address")
        ),
        *(("x", [value] * 9) for value in ("ann@example.com", "+44 20 7946 0958", "12 High Street", "10.0.0.1")),
        ("source", ["https://example.com/?user=ann"] * 9),
        ("Subject", ["Hello"] * 9),
    ],
)
def test_people_and_their_details_are_not_kept_unasked(column, values):
    assert kept(column, values) == []
    assert kept(column, values, metadata_columns=column) == [column]


def test_a_name_on_every_turn_of_its_conversation_does_not_repeat():
    turns = [(chat, "hi", person, "Nord") for _ in range(20) for chat, person in enumerate(PEOPLE)]
    report = load(as_csv(turns, ("chat_id", "text", "wer", "Filiale"))).report
    assert (report.metadata_columns, report.other_columns) == (["Filiale"], ["wer"])


def test_values_are_numbers_or_texts_in_one_spelling():
    written = ["4", "4.0", "4,5", "-0.25", "007", "1e999", "TRUE", "NA", "N/A", "", "a\x00b", "x" * 201]
    loaded = load(as_csv([("hi", value) for value in written], ("text", "x")), metadata_columns="x")
    values = [row.metadata and row.metadata["x"] for row in loaded.rows]
    assert repr(values) == repr([4, 4, 4.5, -0.25, "007", "1e999", "true", "NA", None, None, None, None])
    assert "Values of 'x' were left out" in loaded.report.notes[0]
    assert load("text,app_version\nhi,1.10\nho,1.10").rows[0].metadata == {"app_version": "1.10"}


def test_the_option_names_columns_in_any_spelling_or_by_number():
    content = "text,label,Handle Time,channel\nhi,greet,73,web\n"
    assert load(content, metadata_columns="handle_time, 2").rows[0].metadata == {"Handle Time": 73, "label": "greet"}
    assert load(content, metadata_columns="none").rows[0].metadata is None
    with pytest.raises(FormatError, match=r"no column 'shop'.*'channel'. Correct `metadata_columns`"):
        load(content, metadata_columns="channel,shop")


def test_a_conversations_fields_go_to_its_customers_turns():
    turns = [{"role": "user", "content": "hi", "device": "phone"}, {"role": "assistant", "content": "hello"}]
    chat = {"id": "c1", "title": "Hi", "name": "Ann", "csat": 4, "metadata": {"channel": "web"}, "messages": turns}
    assert [row.metadata for row in load_json(chat).rows] == [{"csat": 4, "channel": "web", "device": "phone"}, None]
    assert load_json(chat, metadata_columns="name,channel").rows[0].metadata == {"name": "Ann", "channel": "web"}


def test_no_more_than_32_columns_are_kept():
    columns = [f"score {number}" for number in range(34)]
    content = as_csv([["hi", *[1] * 34]], ["text", *columns])
    report = load(content).report
    assert (report.metadata_columns, report.other_columns) == (columns[:32], columns[32:])
    assert "'score 32', 'score 33'" in report.notes[0]
    with pytest.raises(FormatError, match="over 32 columns"):
        load(content, metadata_columns=",".join(columns))
