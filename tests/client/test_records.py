"""Records and options keep up with the service, and show users' text as text."""

from typing import get_type_hints

import pandas as pd
import pytest
from selectolax.lexbor import LexborHTMLParser

from app.api import aliases, corpora, decisions, edits, exports, insights, intents, jobs, models, reasons, uploads
from app.formats.options import ReaderOptions
from app.store.imports import ImportReport
from intentscope import options, records
from intentscope.records import Intent, Records

HOSTILE = "<img src=x onerror=alert(1)> [red]$5 or $6\x1b[2J"


def intent(name, example):
    return Intent(name=name, known=False, size=1200, keywords=["delivery", "parcel", "tracking"], examples=[example])


@pytest.mark.parametrize(
    ("kind", "schema", "elsewhere"),
    [
        (options.ReaderOptions, ReaderOptions, set()),
        (options.JobOptions, jobs.JobCreate, {"corpus_id"}),
        (options.ExportOptions, exports.ExportQuery, {"format"}),
    ],
)
def test_every_option_of_the_service_passes_through(kind, schema, elsewhere):
    assert set(kind.__annotations__) == set(schema.model_fields) - elsewhere


@pytest.mark.parametrize(
    ("kind", "schema"),
    [
        (records.Alias, aliases.AliasRead),
        (records.Conversation, reasons.ConversationRead),
        (records.CorpusInfo, corpora.CorpusRead),
        (records.Decision, decisions.DecisionRead),
        (records.Edit, edits.EditRead),
        (records.Import, corpora.ImportRead),
        (records.Intent, intents.IntentRead),
        (records.JobInfo, jobs.JobRead),
        (records.ModelInfo, models.ModelRead),
        (records.Preview, uploads.Preview),
        (records.Report, ImportReport),
        (records.ReviewItem, insights.ReviewItem),
        (records.Turn, corpora.TurnRead),
    ],
)
def test_a_record_declares_only_fields_that_the_service_gives(kind, schema):
    assert set(get_type_hints(kind)) - set(schema.model_fields) <= {"intent_name", "intent_names"}


def test_a_field_from_a_newer_service_is_kept_and_a_misspelt_one_is_an_error():
    record = Intent({"name": "refund", "novelty": 1, "nearest": [{"name": "invoice", "novelty": 2}]})

    assert (record.novelty, record.nearest[0].novelty) == (1, 2)
    assert list(pd.DataFrame([record])) == ["name", "novelty", "nearest"]
    with pytest.raises(AttributeError, match="It has name, novelty"):
        _ = record.nmae
    with pytest.raises(AttributeError, match="rename"):
        record.name = "other"


def test_a_notebook_shows_text_as_text():
    page = LexborHTMLParser(Records([intent(HOSTILE, HOSTILE)])._repr_html_())
    shown = HOSTILE.replace("\x1b", " ")

    assert [cell.text() for cell in page.css("td")] == [shown, "new", "1,200", "delivery, parcel, tracking", shown]
    assert page.css(".mathjax_ignore table")


def test_a_narrow_terminal_loses_no_word_and_obeys_no_escape_code(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name, example = "discount_code_not_working", "my delivery is delayed but there is no new date for it"
    shown = repr(Records([intent(name, example), intent("[red]a\x1b[2J", "")]))

    assert {name, *example.split(), "[red]a"} <= set(shown.split())
    assert "\x1b" not in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_a_long_list_is_cut_and_says_so():
    many = Records(intent(f"name_{number}", "") for number in range(5000))

    assert repr(many).endswith("The first 20 of 5,000 rows")
    assert many[:30]._repr_html_().count("<tr>") == 31
