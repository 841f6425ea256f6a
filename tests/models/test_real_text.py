"""What a real encoder and the defaults make of small corpora, as people have them. All are model-written."""

import csv
from pathlib import Path

import numpy as np
import pytest

from models.evaluation import matched_rows
from models.text.cleaning import clean
from tests.fixtures.building import build, names_of_rows

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
SUPPORT_LOG = Path(__file__).parents[2] / "examples" / "support_log.csv"


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [(row["text"], row["label"] or None) for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def support(fast_encoder):
    return build(rows_of(SUPPORT_LOG), fast_encoder)


@pytest.fixture
def answers(fast_encoder):
    def ask(result, texts):
        cleaned = list(map(clean, texts))
        confidences = result.model.answer(cleaned, fast_encoder.embed(cleaned), fast_encoder.embed).main
        names = [*(intent.name for intent in result.taxonomy.intents), None]
        intents = result.taxonomy.decide(confidences, result.model.threshold).intents
        return {text: names[intent] for text, intent in zip(texts, intents, strict=True)}

    return ask


def test_emoji_mean_what_they_show_and_an_unknown_script_nothing(fast_encoder, answers):
    expected = {"👍👍👍": "affirm", "👍🏽": "affirm", "👎🏽": "deny", "🍕": None, "😡": None, "สวัสดีครับ": None}
    assert answers(build(rows_of(CASES / "emoji_labels.csv"), fast_encoder), expected) == expected


def test_one_large_intent_does_not_silence_those_of_two_examples(fast_encoder, answers):
    expected = {
        "I lost my password": "reset_password",
        "my card got declined": "payment_declined",
        "I need an invoice": "request_invoice",
        "where is my parcel": "track_order",
        "order a pizza": None,
    }
    assert answers(build(rows_of(CASES / "imbalanced_labels.csv"), fast_encoder), expected) == expected


def test_a_refusal_goes_to_the_intent_that_was_taught_with_refusals(fast_encoder, answers):
    expected = {"don't cancel my purchase": "keep", "cancel my purchase": "cancel"}
    assert answers(build(rows_of(CASES / "negation_labels.csv"), fast_encoder), expected) == expected


def test_a_few_labels_sort_templates_by_request_and_not_by_product(fast_encoder):
    texts, requests = [text for text, _ in rows_of(CASES / "product_templates.csv")], np.arange(216) // 54
    chosen = [54 * block + row for block in range(4) for row in np.random.default_rng(block).choice(54, 5, False)]
    labels = [f"request_{request}" if row in chosen else None for row, request in enumerate(requests)]
    result = build(list(zip(texts, labels, strict=True)), fast_encoder)
    # By product it is 0.17. A wording that no label covers can still become an intent, which costs 0.08 each.
    assert matched_rows(requests, result.verdicts.nearest[result.row_entries]).mean() > 0.5


def test_scraps_get_no_intent_but_a_typo_does(support, answers):
    expected = {"123": None, "4471902238": None, "test": None, "i forgot my paswsord": "reset_password"}
    assert answers(support, expected) == expected


def test_a_refusal_or_a_shared_word_is_no_request_to_cancel(support, answers):
    assert "cancel_order" not in answers(support, ["don't cancel my order", "order a pizza"]).values()


def test_few_right_labels_are_doubted(support):
    assert np.count_nonzero(support.entries.doubts) <= 6


def test_off_topic_rows_and_an_odd_label_stay_out_of_the_intents(fast_encoder):
    strangers = [(text, None) for text in (CASES / "strangers.txt").read_text().splitlines()]
    names = names_of_rows(build([*strangers, ("do you ship to Norway", "abroad"), *rows_of(SUPPORT_LOG)], fast_encoder))
    assert names[:100].count(None) >= 88
    assert names.count("abroad") < 15
