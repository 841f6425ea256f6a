from datetime import date

import pandas as pd
import pytest

from intentscope import InvalidError
from tests.fixtures.topics import rows, topic_of


def test_a_frame_and_some_names_lead_to_breakdowns_coverage_and_bulk_edits(client, tmp_path):
    frame = pd.DataFrame({"text": [text for text, _ in rows()], "timestamp": "2026-03-02"})
    frame["channel"] = ["phone" if topic_of(text) == "refund" else "web" for text in frame["text"]]
    frame["csat"] = [1 if channel == "phone" else 5 for channel in frame["channel"]]
    model = client.discover(frame, intents={"refund": "money back"}, encoder="tiny", n_intents=4, progress=False)

    assert [field.name for field in model.fields()] == ["channel", "csat"]
    assert ("refund", "phone") in [
        (cell.intent_name, cell.value) for cell in model.breakdown("channel") if cell.is_unusual
    ]
    assert (model.means("csat")[0].intent_name, model.means("csat")[0].mean) == ("refund", 1)
    assert len(model.search(where={"channel": ["phone", "fax"], "csat": 1.0}, until=date(2026, 3, 2))) == 40
    assert model.coverage(where="csat>3").covered == 0
    assert (
        "refund"
        not in model.report(tmp_path / "report.html", where={"channel": "web"}).read_text().split("Nobody")[0].lower()
    )
    with pytest.raises(InvalidError, match="Did you mean 'where'"):
        model.trends(wher="csat>3")

    new = [intent for intent in model.intents if not intent.known]
    model.dismiss(new[1:])
    model.group([new[0], "refund"], "Mine")
    model.describe(new[0], "Described.")
    model.create("credit", containing="credit")
    assert {intent.name: intent.group for intent in model.intents_in(where="csat=1")} == dict.fromkeys(
        ["refund", new[0].name, "credit"], "Mine"
    )
    assert model.intent(new[0]).description == "Described."
