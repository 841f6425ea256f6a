import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.arrays import unit
from models.describing import Sample, describe, pick_varied
from models.describing.words import join, words_of
from models.text.cleaning import PLACEHOLDERS

CANCEL = [
    "I want to cancel a card payment",
    "Please cancel my card payment from Monday",
    "can you cancel the card payment I just made?",
    "How do I cancel a card payment",
]
BROKEN = ["My card isn't working", "the card is not working at all", "Why is my card not working?", "card doesn't work"]
ADDRESS = ["change my address", "I moved and need to change the address", "How can I change my address?"]


def described(encoder, *groups, **options):
    return describe([Sample(texts, encoder.embed(texts)) for texts in groups], encoder, **options)


def test_names_are_the_members_shared_phrases_and_keep_a_negation(fast_encoder):
    names = [found.name for found in described(fast_encoder, CANCEL, BROKEN, ADDRESS)]
    assert names == ["cancel_payment", "card_not_working", "change_address"]


def test_a_name_keeps_the_small_words_that_make_it_readable(fast_encoder):
    groups = ["What is the meaning of life?", "the meaning of life"], ["How long is a delivery?"], ADDRESS
    assert [found.name for found in described(fast_encoder, *groups)][:2] == ["meaning_of_life", "how_long_delivery"]


def test_a_name_does_not_join_words_from_different_clauses(fast_encoder):
    texts = ["can I pause? Billing should stop", "I want to pause, and billing must stop", "pause it so billing stops"]
    found, _ = described(fast_encoder, texts, CANCEL)
    assert len(found.name.split("_")) == 2


@pytest.mark.parametrize("particular", ["Maria Gonzalez", "kowalski", "Thandiwe", "SPRING15", "ref AB1234"])
def test_neither_a_name_nor_a_description_holds_a_person_or_a_code(fast_encoder, particular):
    texts = [f"{start} {particular}" for start in ("I want to speak to", "can I speak to", "put me through to")]
    found, _ = described(fast_encoder, texts, CANCEL)
    assert "speak" in found.name
    assert particular.split()[-1].lower() not in f"{found.name} {found.description}".lower()


def test_brands_and_abbreviations_stay_in_names(fast_encoder):
    groups = ["pay with PayPal", "can I pay by PayPal"], ["rollover my 401k", "I want to rollover a 401k"]
    first, second = described(fast_encoder, *groups)
    assert "paypal" in first.name
    assert second.name == "rollover_401k"


def test_a_name_does_not_come_from_one_row_among_hundreds(tiny_encoder):
    texts = ["yes please", "yes", "yes, the purple invoice"]
    [found] = describe([Sample(texts, tiny_encoder.embed(texts), n_rows=[300, 74, 1])], tiny_encoder)
    assert found.name == "yes_please"


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("Hi, I'd like to change my address please.", "Wants to change their address."),
        ("how do I close my account?", "Asks how to close their account."),
        ("Could you tell me my balance?", "Wants to know their balance."),
        ("please send me a new card", "Asks us to send them a new card."),
        ("I need a receipt", "Wants a receipt."),
        ("where is my parcel", "Asks “Where is my parcel”"),
        ("I want to know why I was charged", "Says “I want to know why I was charged”"),
        ("my card NUMBER is lost", None),
    ],
)
def test_a_description_retells_the_request_or_quotes_it(fast_encoder, text, description):
    assert described(fast_encoder, [text])[0].description == description


def test_a_given_name_is_kept_and_not_made_again_in_another_spelling(tiny_encoder):
    embeddings = tiny_encoder.embed(ADDRESS)
    made, kept = describe([Sample(ADDRESS, embeddings), Sample(ADDRESS, embeddings, "Address Change")], tiny_encoder)
    assert kept.name == "Address Change"
    assert set(made.name.split("_")) != {"change", "address"}


def test_names_are_numbered_when_the_words_run_out(tiny_encoder):
    found = described(tiny_encoder, ["refund"], ["Refund!"], taken_names=["REFUND", "Refund_2"])
    assert sorted(description.name for description in found) == ["refund_3", "refund_4"]


@pytest.mark.parametrize(
    ("texts", "name"), [([], "unnamed_intent"), (["👍", "12345"], "unnamed_intent"), (["Is it me?"], "is_it_me")]
)
def test_a_group_without_a_meaningful_word_still_gets_a_name(tiny_encoder, texts, name):
    (found,) = described(tiny_encoder, texts)
    assert (found.name, found.keywords, sorted(found.examples)) == (name, [], list(range(len(texts))))


def test_the_background_demotes_a_word_that_other_intents_use_too(tiny_encoder):
    texts = ["card stolen", "card stolen abroad", "card gone"]
    assert described(tiny_encoder, texts)[0].keywords[0] == "card"
    assert described(tiny_encoder, texts, background=BROKEN + CANCEL)[0].keywords[0] == "stolen"


def test_the_forms_of_a_word_are_one_keyword(tiny_encoder):
    assert described(tiny_encoder, ["my refunds", "a refund", "refunded", "the refund"])[0].keywords == ["refund"]


def test_placeholders_are_no_keywords_but_the_same_words_in_lower_case_are(tiny_encoder):
    texts = [f"phone {placeholder} 发票{placeholder}呢" for placeholder in PLACEHOLDERS]
    assert {word for word in described(tiny_encoder, texts)[0].keywords if word.isascii()} == {"phone"}


@pytest.mark.parametrize(
    ("texts", "keywords"),
    [
        (["取消我的闹钟", "请取消明天的闹钟", "把闹钟取消了"], {"取消", "闹钟"}),
        (["パスワードを変更したいです", "パスワードの変更はできますか"], {"パスワード", "変更"}),
        (["Ich möchte meine Bestellung stornieren", "Bitte die Bestellung stornieren"], {"bestellung", "stornieren"}),
        (["Я хочу отменить заказ", "как мне отменить этот заказ"], {"отменить", "заказ"}),
    ],
)
def test_keywords_are_words_in_any_script(tiny_encoder, texts, keywords):
    assert set(described(tiny_encoder, texts)[0].keywords[:2]) == keywords


def test_a_listed_stop_word_counts_where_it_sets_an_intent_apart(tiny_encoder):
    account = ["quiero cerrar mi cuenta", "cómo puedo cerrar la cuenta", "cerrar una cuenta"]
    (found,) = described(tiny_encoder, account, background=["dónde está el pedido que hice"] * 10)
    assert found.keywords[:2] == ["cerrar", "cuenta"]


def test_contractions_numbers_and_punctuation_are_resolved():
    assert words_of("I can’t top-up my 401k, it's 20.50 & won't go") == [
        *("i", "cannot", "top", "up", "my", "401k", "it", "not", "go")
    ]


def test_only_scripts_with_spaces_get_a_separator():
    assert join(["播放", "音乐", "on", "spotify"], "_") == "播放音乐_on_spotify"


@given(st.lists(st.lists(st.text(max_size=30), max_size=4), max_size=4))
def test_any_texts_get_distinct_names(tiny_encoder, groups):
    names = [found.name for found in described(tiny_encoder, *groups)]
    assert all(names)
    assert len({name.casefold() for name in names}) == len(groups)


def test_examples_skip_a_near_copy_and_an_outlier():
    first, second, outlier = [1, 0.5, 0, 0], [1, 0, 0.5, 0], [1, 0, 0, 0.7]
    points = unit(np.array([first, first, second, *[first, second] * 3, outlier], dtype=np.float32))
    assert pick_varied(points, 2) == [0, 2]


def test_asking_for_too_many_examples_gives_each_row_once():
    assert sorted(pick_varied(unit(np.ones((4, 3), dtype=np.float32)), 9)) == [0, 1, 2, 3]


def test_what_the_api_process_imports_stays_light():
    modules = "models.describing.map, models.describing.review, models.clustering.splitting"
    code = f"import sys, {modules}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "sklearn", "scipy"} & set(modules)
