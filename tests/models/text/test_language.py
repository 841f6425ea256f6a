import pytest

from benchmarks import datasets
from models.text.language import needs_multilingual


def texts_of(shared, dataset):
    return datasets.load(shared / "datasets", dataset).texts


def test_codes_and_numbers_are_no_foreign_language():
    assert not needs_multilingual(["ok", "12345", "???", "refund pls", "where is my order"])
    assert needs_multilingual(["where is my order", "Wo bleibt meine Bestellung?"])


@pytest.mark.parametrize("dataset", ["stackoverflow", "massive", "hint3_curekart"])
def test_short_and_technical_english_is_english(shared, dataset):
    assert not needs_multilingual(texts_of(shared, dataset))


@pytest.mark.parametrize("dataset", ["xsid_de", "xsid_zh"])
def test_six_in_a_hundred_foreign_texts_are_enough_and_three_are_not(shared, dataset):
    english, foreign = texts_of(shared, "clinc"), texts_of(shared, dataset)
    assert needs_multilingual(english[:940] + foreign[:60])
    assert not needs_multilingual(english[:970] + foreign[:30])
