"""The client against a running service."""

import json
import pickle
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

import intentscope
from intentscope import AccessError, Client, ConflictError, InvalidError, NotFoundError, StaleError, UnavailableError
from tests.client.conftest import CLASSIFY_KEY, KEY
from tests.fixtures.servers import free_port
from tests.fixtures.topics import rows, sentences, topic_of


def test_a_result_goes_into_data_frames(model):
    intents, assignments = pd.DataFrame(model.intents), pd.DataFrame(model.assignments)

    assert set(intents[intents["known"]]["name"]) == {"refund", "delivery"}
    assert list(assignments["text"]) == [text for text, _ in rows()]
    assert dict(assignments["intent_name"].value_counts()) == dict(zip(intents["name"], intents["size"], strict=True))


def test_classify_lines_up_with_a_column_that_has_gaps(model):
    texts = pd.Series([*sentences("refund", 1), None, "zebra opera", *sentences("delivery", 1)], index=[9, 9, 0, 4])

    assert [each.intent_name for each in model.classify(texts)] == ["refund", None, None, "delivery"]
    assert model.classify([None], threshold=0)[0].intent is None
    assert [match.name for match in model.classify(texts[4], top_k=1)[0].ranking] == ["delivery"]
    assert model.classify([]) == []


def test_classify_takes_more_than_one_request_holds(model):
    refund, delivery = sentences("refund", 1)[0], sentences("delivery", 1)[0]
    many, long = [refund] * 10_000 + [delivery], [refund + " " * 90_000] * 50

    assert [each.intent_name for each in model.classify(many)] == ["refund"] * 10_000 + ["delivery"]
    assert [each.intent_name for each in model.classify(long)] == ["refund"] * 50
    with pytest.raises(InvalidError, match=r"texts\[1500\]"):
        model.classify([*many[:1500], "\ud800"])


def test_a_corpus_is_read_labeled_and_erased_past_the_size_of_a_page(client):
    numbers = range(10_001)
    corpus = client.upload({"text": f"text {number}", "external_id": number} for number in numbers)
    corpus.label({row.id: "even" if int(row.external_id) % 2 == 0 else float("nan") for row in corpus.utterances()})

    assert corpus.info.labels == {"even": 5001}
    assert [row.text for row in corpus.utterances(limit=2)] == ["text 0", "text 1"]
    assert corpus.erase(external_ids=pd.Series(numbers, dtype=float)) == 10_001


def test_a_conversation_is_read_by_its_id_or_by_one_of_its_rows(client):
    turns = [(7, "user", "my card"), (8, "user", "my refund"), (7, "assistant", "which?"), (7, "user", "the blue one")]
    corpus = client.upload(pd.DataFrame(turns, columns=["conversation_id", "role", "text"]))
    found = corpus.conversation(conversation_id=7)

    assert [turn.text for turn in found] == ["my card", "which?", "the blue one"]
    assert [turn.role for turn in found] == ["customer", "agent", "customer"]
    assert corpus.conversation(corpus.utterances()[2]) == found
    assert str(corpus).startswith("3 utterances in 2 conversations")


def test_conversations_are_listed_opened_and_classified(client):
    turns = [(f"c{number // 2}", text) for number, (text, _) in enumerate(rows())]
    corpus = client.upload(pd.DataFrame(turns, columns=["conversation_id", "text"]))
    model = corpus.discover(encoder="tiny", n_intents=4, unit="utterance")
    [first] = model.conversations(limit=1)
    both = [{"role": "user", "content": sentences(topic, 1)[0]} for topic in ("refund", "invoice")]
    [result] = results = model.classify_conversations(both)

    assert [turn.text for turn in corpus.conversation(first)] == [text for _, text in turns[:2]]
    assert [match.name for match in result.intents] == [first.intent_name, model.assignments[-1].intent_name]
    assert all(match.name in results._repr_html_() for match in result.intents)
    with pytest.raises(InvalidError, match="list of turns"):
        model.classify_conversations(["hello"])


def test_labels_are_decisions_that_can_be_guarded_and_undone(client):
    corpus = client.upload(["one", "two"])
    [one, two], seen = corpus.utterances(), corpus.info.revision
    corpus.label({one.id: "first"}, revision=seen)
    corpus.label({two.id: intentscope.NONE_OF_THESE}, revision=seen)
    with pytest.raises(StaleError):
        corpus.label({one.id: "second"}, revision=seen)
    assert corpus.info.labels == {"first": 1}

    corpus.undo(corpus.decisions()[1])
    assert corpus.info.labels == {}
    assert [each.undone_at is None for each in corpus.decisions()] == [True, False]
    with pytest.raises(NotFoundError, match="mod_absent"):
        corpus.label({one.id: "first"}, model="mod_absent")


def test_imports_are_appended_replaced_and_removed(client):
    corpus = client.upload(["one"])
    assert corpus.append(["two", " "]).skipped == {"empty text": 1}
    corpus.append(["three"], replacing=corpus.imports()[1])
    corpus.remove_import(corpus.imports()[0])

    assert [row.text for row in corpus.utterances()] == ["three"]


def test_edits_take_names_and_show_at_once(model):
    first, second = (intent for intent in model.intents if not intent.known)
    moved = model.members("refund", limit=1)
    model.rename(first, "mine")
    model.accept("mine")
    model.dismiss(second.id)
    merge = model.merge("delivery", into="refund")

    assert [(each.name, each.known, each.size) for each in model.intents] == [("refund", True, 80), ("mine", True, 40)]
    assert [each.id for each in model.dismissed] == [second.id]
    model.undo(merge)
    model.move(moved, to=None)
    assert [row.intent_name for row in model.assignments if row.id == moved[0].id] == [None]
    assert len(model.members(None)) == 41
    [part] = model.split("delivery").new_intent_ids
    assert {topic_of(row.text) for row in model.members(part)} == {"delivery"}


def test_an_edit_cannot_overwrite_one_that_was_not_seen(client, model):
    refund = model.intent("refund")
    client.model(model.id).rename("refund", "theirs")

    with pytest.raises(StaleError, match="refresh"):
        model.rename(refund, "mine")
    model.refresh()
    assert model.rename(refund, "mine").summary == "Renamed theirs to mine"


def test_the_loop_from_a_frame_to_an_alias_and_back(client, service, tmp_path):
    frame = pd.DataFrame(rows(), columns=["a", "b"]).assign(
        created_at=pd.date_range("2026-01-01", periods=160, freq="6h")
    )
    first = client.discover(frame, text_column="a", label_column="b", encoder="tiny", n_intents=4, seed=3)
    corpus, [asked] = first.corpus, first.review(limit=1)
    [riser, *_] = first.trends(end=pd.Timestamp("2026-02-09 18:00"))
    assert (first.info.seed, topic_of(first.members(riser.name)[0].text)) == (3, "invoice")
    assert (riser.count, riser.volumes[date(2026, 2, 9)]) == (28, 4)

    client.set_alias("loop", first, save_unmatched_to=corpus)
    corpus.label({asked.id: "asked"})
    second = corpus.start_job(encoder="tiny").wait()
    assert client.set_alias("loop", second).save_unmatched_to == corpus.id
    bot = Client(service.url, api_key=CLASSIFY_KEY).model("loop")
    assert bot.classify(asked.text)[0].intent_name == "asked"
    assert client.roll_back_alias("loop").model_id == first.id
    assert bot.classify(asked.text)[0].intent_name != "asked"

    assert len(first.assignments) == 160
    assert corpus.erase(asked) == 1
    with pytest.warns(UserWarning, match=second.id):
        first.rename("refund", "after_erasing")
    exported = first.export(tmp_path / "rows.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in exported] == [row.id for row in first.assignments]
    assert len(exported) == 159
    with pytest.raises(ConflictError, match="loop"):
        corpus.delete(cascade=True)
    client.delete_alias("loop")
    corpus.delete(cascade=True)
    assert first.id not in [each.id for each in client.models()]


def test_a_refused_export_leaves_the_earlier_file(model, tmp_path):
    path = model.export(tmp_path / "nlu.yml", max_per_intent=1)
    with pytest.raises(InvalidError, match="min_confidence"):
        model.export(path, min_confidence=2)

    assert path.read_text().count("\n    - ") == 4
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_intent": 4}, "Did you mean 'n_intents'"),
        ({"text_colum": "a"}, "Did you mean 'text_column'"),
        ({"encoder": "tinny"}, "Choose from .*tiny"),
        ({"params": {"step": 1}}, "params.step"),
    ],
)
def test_a_misspelling_is_named_and_leaves_no_corpus(client, options, cause):
    before = client.corpora()
    with pytest.raises(InvalidError, match=cause):
        client.discover(rows(), **options)

    assert client.corpora() == before


def test_errors_name_their_cause(service, client, model, monkeypatch):
    monkeypatch.delenv("INTENTSCOPE_API_KEY", raising=False)
    nowhere = f"127.0.0.1:{free_port()}"
    for kind, cause, attempt in [
        (AccessError, "api_key=", Client(service.url).models),
        (AccessError, "only classify", Client(service.url, api_key=CLASSIFY_KEY).models),
        (UnavailableError, f"at http://{nowhere}", Client(f"http://me:secret@{nowhere}").models),
        (InvalidError, "http://", lambda: Client(nowhere)),
        (InvalidError, "port", Client("http://127.0.0.1:eighty").models),
        (InvalidError, "not both", lambda: Client(service.url, data_dir="data")),
        (NotFoundError, "Did you mean 'refund'", lambda: model.members("refnud")),
        (NotFoundError, "'a[?]b'", lambda: client.model("a?b").intents),
        (InvalidError, "one column", lambda: model.corpus.erase(pd.DataFrame(model.assignments))),
    ]:
        with pytest.raises(kind, match=cause):
            attempt()


def test_an_overloaded_service_is_asked_again():
    statuses = [429, 200]

    class Overloaded(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(statuses.pop(0))
            self.end_headers()
            self.wfile.write(b'{"items": [{"name": "production"}], "next_cursor": null}')

    with HTTPServer(("127.0.0.1", 0), Overloaded) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        aliases = Client(f"http://127.0.0.1:{server.server_port}").aliases()
        server.shutdown()

    assert (aliases, statuses) == ([{"name": "production"}], [])


def test_a_pickled_model_works_and_holds_no_key(model, monkeypatch):
    pickled = pickle.dumps(model)
    monkeypatch.setenv("INTENTSCOPE_API_KEY", KEY)

    assert KEY.encode() not in pickled
    assert pickle.loads(pickled).intents == model.intents


def test_progress_is_on_standard_error_unless_it_is_turned_off(service, capsys):
    options = {"url": f"{service.url}/v1/", "api_key": KEY, "encoder": "tiny"}
    intentscope.discover([*rows(), ("", None)], **options)
    shown = capsys.readouterr()
    with pytest.raises(InvalidError):
        intentscope.discover(rows(), **options, n_intents=1, progress=False)

    assert shown.out == ""
    assert shown.err.startswith("Read 160 utterances, 16 of them under 2 labels. Skipped 1: empty text.\n")
    assert "starting" in shown.err
    assert capsys.readouterr().err == ""
