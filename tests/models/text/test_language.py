import json

import pytest

from benchmarks import datasets
from models.text.language import needs_multilingual


def texts_of(shared, dataset):
    return datasets.load(shared / "datasets", dataset).texts


def turns_of(shared, dataset):
    lines = (shared / "datasets" / dataset / "train.jsonl").read_text().splitlines()
    return {turn["content"] for line in lines for turn in json.loads(line)["messages"] if turn["role"] == "user"}


@pytest.mark.parametrize("dataset", ["star", "multidogo_finance", "multidogo_airline"])
def test_english_chat_full_of_names_and_codes_is_english(shared, dataset):
    assert not needs_multilingual(turns_of(shared, dataset))


def test_german_chat_of_short_turns_names_and_codes_is_not():
    said = "Hallo,ja,nein,danke,Tschüss,genau,ok,passt,guten Tag,vielen Dank,alles klar,Paket fehlt,Rechnung bitte,"
    said += "Passwort vergessen,Karte sperren,bitte stornieren,falsche Größe,wo ist mein Paket,Anna Schmidt,Jonas"
    assert needs_multilingual([*said.split(","), *(f"AB {number}" for number in range(100, 120))])


def test_codes_and_numbers_are_no_foreign_language():
    assert not needs_multilingual(["ok", "12345", "???", "refund pls", "where is my order"])
    assert needs_multilingual(["where is my order", "Wo bleibt meine Bestellung?"])


@pytest.mark.parametrize("dataset", ["stackoverflow", "massive", "hint3_curekart"])
def test_short_and_technical_english_is_english(shared, dataset):
    assert not needs_multilingual(texts_of(shared, dataset))


@pytest.mark.parametrize("dataset", ["xsid_de", "xsid_zh"])
def test_five_in_a_hundred_foreign_texts_are_enough_and_three_are_not(shared, dataset):
    english, foreign = texts_of(shared, "clinc"), texts_of(shared, dataset)
    assert needs_multilingual(english[:950] + foreign[:50])
    assert not needs_multilingual(english[:970] + foreign[:30])
