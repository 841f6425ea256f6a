"""One test or more for each promise in docs/architecture.md, in its order."""

import json
import random
import tracemalloc
from collections import Counter

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file

from tests.fixtures.building import names_of_rows
from tests.fixtures.client import ok, refused
from tests.fixtures.topics import TOPICS, rows, sentences

QUICK = {"neighbors": {}, "cocoid": {"epochs": 2, "pretraining_epochs": 2}, "cdac_plus": {}}


def test_one_rule_for_members_and_classify_with_every_method_across_a_restart(deploy, tiny_source):
    mixed = [(" ".join(random.Random(seed).sample(" ".join(TOPICS.values()).split(), 4)), None) for seed in range(60)]
    with deploy() as deployment:
        api = deployment.serve()
        corpus = api.upload(rows() + mixed)
        models = [api.discover(corpus, method=method, params=params) for method, params in QUICK.items()]
        stored = {model: {row["text"]: row["intent_id"] for row in api.export(model)} for model in models}
        batched = {model: api.intent_ids(model, stored[model]) for model in models}
        api.process.terminate()
        api.process.wait()
        api = deployment.serve()
        for model, members in stored.items():
            alone = [api.intent_ids(model, [text])[0] for text in members]
            for answers in (batched[model], alone):
                assert np.mean(np.array(answers) == np.array(list(members.values()))) >= 0.995


def test_labels_hold_even_where_they_look_wrong_or_conflict(api):
    odd = [
        (sentences("invoice", 41)[-1], "refund"),
        *[("please help", "refund")] * 2,
        ("please help", "Rare Ünïcode/label"),
    ]
    model = api.discover(api.upload([*rows(), *odd, ("please help", None)]))
    exported = api.export(model)

    assert all(row["intent_name"] == row["label"] for row in exported if row["label"])
    assert exported[-1]["intent_name"] == api.classify(model, ["please help"])[0]["intent"]["name"] == "refund"
    assert api.intents(model)["Rare Ünïcode/label"]["size"] == 1


def test_same_data_same_answer_in_any_row_order(api):
    def result(pairs):
        exported = api.export(api.discover(api.upload(pairs), seed=3))
        return {row["text"]: (row["intent_name"], row["confidence"]) for row in exported}

    assert result(rows()) == result(random.Random(0).sample(rows(), len(rows())))


def test_copies_of_a_text_bend_nothing_yet_a_frequent_misfit_is_shown(built):
    once, often = built([*rows(), ("zebra", None)]), built(rows() + [("zebra", None)] * 50_000)
    others = once.row_entries[:160]

    assert (names_of_rows(once)[160], len(often.entries)) == (None, 161)
    assert np.array_equal(often.verdicts.intents[others], once.verdicts.intents[others])
    assert np.array_equal(often.verdicts.confidences[others], once.verdicts.confidences[others])
    assert Counter(names_of_rows(often)).most_common(1) == [("zebra", 50_000)]


def test_a_frequent_misfit_is_listed_when_n_intents_leaves_it_no_room(api):
    model = api.discover(api.upload(rows() + [("zebra", None)] * 500), n_intents=4)
    commonest = api.items(f"/v1/models/{model}/unassigned/repeated")[0]

    assert (commonest["text"], commonest["count"], len(api.intents(model))) == ("zebra", 500, 4)


def test_nothing_is_dropped_silently(api):
    corpus = api.upload([*rows(), *[(" ", "refund")] * 120, ("refund money " * 40, None)])
    report = corpus["report"]
    assert (corpus["n_utterances"], sum(report["skipped"].values()), len(report["skipped_rows"])) == (161, 120, 100)
    assert "162" in report["skipped_rows"][0]["place"]

    broken = "".join(json.dumps({"text": f"row {number}"}) + "\n" for number in range(35_000)) + '{"text": '
    assert "35" in refused(api.post(f"/v1/corpora/{corpus['id']}/files", files={"file": ("log.jsonl", broken)}), 422)
    model = ok(api.get(f"/v1/models/{api.discover(corpus)}"))
    assert (model["n_utterances"], model["n_truncated"]) == (161, 1)


ODD_CORPORA = {
    "no labels": rows(known=()),
    "all labels": rows(known=TOPICS, labeled=40),
    "one label": rows(known=["refund"]),
    "one example of a label": rows(labeled=1),
    "ten rows": rows(topics=["refund", "invoice"], size=5, labeled=1),
    "identical rows": [("refund my money", None)] * 30,
    "identical rows under two labels": [("refund my money", "a"), ("refund my money", "b")],
    "one row": [("hi", None)],
    "only punctuation": [("?", None), ("!!", None), ("...", None)],
}


@pytest.mark.parametrize("n_intents", [None, 4, 500])
@pytest.mark.parametrize("pairs", ODD_CORPORA.values(), ids=ODD_CORPORA)
def test_odd_corpora_are_ordinary(built, pairs, n_intents):
    result = built(pairs, n_intents=n_intents)
    names, intents = names_of_rows(result), result.taxonomy.intents

    assert 1 <= len(intents) <= (n_intents or len(pairs))
    assert set(names) - {None} == {intent.name for intent in intents}
    assert all(name == label for name, (_, label) in zip(names, pairs, strict=True) if label)
    assert np.all((result.verdicts.confidences >= 0) & (result.verdicts.confidences <= 1))


def test_unknown_stays_unknown(api, model):
    assert api.intent_ids(model, ["zebra volcano opera", "xqzt vbnm", "", "  ", "?"]) == [None] * 5


def test_artifacts_are_data(deployment, model, tiny_source):
    root = deployment.settings.data_dir / "artifacts"
    [folder] = root.glob(f"corpora/*/models/{model}")
    readers = {".json": lambda path: json.loads(path.read_text()), ".safetensors": load_file, ".onnx": onnx.load}
    for path in [*folder.rglob("*.*"), *root.glob("encoders/*/*/*")]:
        assert path.name.endswith(".onnx.data") or readers[path.suffix](path)
    manifest = json.loads((folder / "serving" / "manifest.json").read_text())

    assert (manifest["format_version"], manifest["encoder"]["revision"]) == (2, tiny_source.revision)


def test_memory_does_not_grow_with_the_square_of_the_corpus(built):
    from torch.profiler import profile

    def peak(size):
        """NumPy's peak, and the largest tensor that torch made."""
        tracemalloc.start()
        with profile(profile_memory=True) as trace:
            built(rows(topics=TOPICS, size=size))
        arrays = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([arrays, max(event.self_cpu_memory_usage for event in trace.events())])

    assert np.all(peak(3000) < 6 * peak(750))


def test_text_stays_text(api):
    hostile = ["=SUM(A1) refund", '"; DROP TABLE utterances; --', "<script>alert(1)</script>", "a: [b]\n- {c}\t\\N"]
    model = api.discover(api.upload([*rows(), *((text, "=label") for text in hostile)]))
    table = api.get(f"/v1/models/{model}/export", params={"format": "csv"}).text

    assert [row["text"] for row in api.export(model)[-4:]] == hostile
    assert "'=SUM(A1) refund" in table
    assert ",=" not in table
