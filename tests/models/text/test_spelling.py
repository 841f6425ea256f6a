import pytest

from models.text.lexicon import Words
from models.text.spelling import Speller

SPELLER = Speller(Words.of(["where is my password card refund lock"] * 2).vocabulary())


@pytest.mark.parametrize("typed", ["paswsord", "pasword", "passsword", "passwprd", "Paswsord"])
def test_a_slip_of_any_kind_is_put_right(typed):
    assert SPELLER(f"my {typed}, please!") == "my password, please!"


@pytest.mark.parametrize(
    "text", ["block", "there", "cord", "pswsord", "refnud " + "x" * 200, "refnud aaaa bbbb cccc dddd"]
)
def test_other_words_and_long_or_foreign_texts_stay_as_they_are(text):
    assert SPELLER(text) == text
