import numpy as np
import pytest

from models.inference.refusals import Keywords
from models.text.lexicon import Words

TEXTS = ["cancel my order", "please cancel it", "don't cancel my order", "I do not want to cancel"]
KEYWORDS = Keywords.of(TEXTS, Words.of(TEXTS), np.array([0, 0, 1, 1]))


@pytest.mark.parametrize(
    "text", ["Don’t cancel it", "wait, do not cancel", "I no longer wish to cancel", "no need to cancel anything"]
)
def test_a_refusal_rules_out_the_intent_that_asks_for_it_but_not_one_that_refuses_too(text):
    assert KEYWORDS.refused_by([text], 2).tolist() == [[True, False]]


@pytest.mark.parametrize(
    "text", ["I can't cancel", "I don't know how to cancel", "why don't you cancel it", "I don't want it, cancel it"]
)
def test_other_negations_refuse_nothing(text):
    assert not KEYWORDS.refused_by([text], 2).any()
