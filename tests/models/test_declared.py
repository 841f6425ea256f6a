import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from models.arrays import UNLABELED
from models.taxonomy.declared import Declared, guess_examples

with (Path(__file__).parents[2] / "examples/support_log.csv").open(encoding="utf-8") as file:
    LABELS = {row["text"]: row["label"] for row in csv.DictReader(file)}
TEXTS = sorted(LABELS)


@pytest.fixture(scope="module")
def guess(fast_encoder):
    embeddings = fast_encoder.embed(TEXTS)

    def run(declared, labeled=()):
        labels = np.array([0 if LABELS[text] in labeled else UNLABELED for text in TEXTS])
        guesses = guess_examples(declared, TEXTS, embeddings, labels, fast_encoder.embed)
        return [[text for text, guess in zip(TEXTS, guesses, strict=True) if guess == n] for n in range(len(declared))]

    return run


def test_each_name_gets_texts_of_its_own_intent_and_one_that_matches_nothing_gets_none(guess):
    names = ["cancel_order", "resetPassword", "REQUEST_INVOICE", "opening_hours", "refund_status"]
    *found, mortgage, vaccine = guess(list(map(Declared, [*names, "apply_for_mortgage", "book_vaccination"])))

    commonest = [Counter(filter(None, map(LABELS.get, texts))).most_common(1)[0][0] for texts in found]
    assert commonest == ["cancel_order", "reset_password", "request_invoice", "opening_hours", "refund_status"]
    assert mortgage == vaccine == []


def test_a_description_finds_the_texts_that_a_code_name_cannot(guess):
    bare, described = guess([Declared("FAQ_07")]), guess([Declared("FAQ_07", "The customer forgot their password")])

    assert bare == [[]]
    assert sum("password" in text.lower() for text in described[0]) > len(described[0]) / 2
