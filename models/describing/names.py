"""Chooses each intent's name among its phrases."""

import math
from collections.abc import Collection, Sequence
from itertools import chain, count

import numpy as np

from models.arrays import Floats
from models.describing.particulars import Particulars
from models.describing.phrases import MAX_WORDS, Phrase, shortlist
from models.describing.terms import Wording
from models.describing.words import PAUSE, join, words_of
from models.encoding.runtime import Encoder

SHORTLIST = 12
RIVAL_PENALTY = 0.9  # For a phrase's cosine to the closest other intent.
TAKEN_PENALTY = 0.3  # For its cosine to the closest name that is taken.
WORDING_BONUS = 0.1  # For the weight of its words.
SUPPORT_BONUS = 0.08  # For the share of the members that use the rarest of them.
ACTION_BONUS = 0.07  # A verb and its object read as what is asked.
WHOLENESS_BONUS = 0.05
ONE_WORD_PENALTY = 0.07  # One word names a topic rather than an intent: "delivery", where "track_delivery" would do.
USUAL_WORDS, LENGTH_PENALTY = 3, 0.04  # For each word beyond those.
NAMELESS = "unnamed_intent"


def make_names(
    wordings: dict[int, Wording], centroids: Floats, encoder: Encoder, particulars: Particulars, taken: Collection[str]
) -> dict[int, str]:
    """A name for each intent in `wordings`. `centroids` holds every intent's, named or not."""
    banned = particulars.among(word for wording in wordings.values() for word in wording.recurring)
    phrases = {
        intent: shortlist(wording, banned, particulars.proper, SHORTLIST) for intent, wording in wordings.items()
    }
    texts = [join(phrase.words, " ") for phrase in chain.from_iterable(phrases.values())]
    vectors = encoder.embed(texts)
    others = encoder.embed([name.replace("_", " ") for name in taken] if texts else [])
    scores = zip(vectors @ centroids.T, (vectors @ others.T).max(axis=1, initial=0), strict=True)
    fits = {
        intent: {phrase: _meaning(intent, *next(scores)) + _form(phrase) for phrase in own}
        for intent, own in phrases.items()
    }

    names, register = {}, Register(taken)
    # Where two intents want one name, the one that it fits better gets it.
    for intent in sorted(fits, key=lambda intent: -max(fits[intent].values(), default=-np.inf)):
        ranked = sorted(fits[intent], key=fits[intent].__getitem__, reverse=True)
        wishes = [join(phrase.words, "_") for phrase in ranked]
        names[intent] = register.claim(wishes or [_opening_words(wordings[intent])])
    return names


def _meaning(intent: int, similarities: Floats, likeness_to_taken: float) -> float:
    """High for a phrase that means what its intent means, and not what another intent or a taken name does."""
    rival = np.delete(similarities, intent).max(initial=0)
    return float(similarities[intent] - RIVAL_PENALTY * rival - TAKEN_PENALTY * likeness_to_taken)


def _form(phrase: Phrase) -> float:
    """High for a phrase that many members say, and that reads as a name."""
    support = WORDING_BONUS * math.log(phrase.score) + SUPPORT_BONUS * math.log(phrase.support)
    grammar = ACTION_BONUS * phrase.is_action + WHOLENESS_BONUS * phrase.wholeness
    length = ONE_WORD_PENALTY * (len(phrase.words) == 1) + LENGTH_PENALTY * max(len(phrase.words) - USUAL_WORDS, 0)
    return support + grammar - length


def _opening_words(wording: Wording) -> str:
    """For an intent that shares nothing but stop words, such as "who are you", or no words at all."""
    by_votes = sorted(zip(wording.texts, wording.votes, strict=True), key=lambda text: -text[1])
    plain = ([word for word in words if word != PAUSE and word not in wording.terms] for words, _ in by_votes)
    return next((join(words[:MAX_WORDS], "_") for words in plain if words), NAMELESS)


class Register:
    """Hands out names that differ from all others by more than case, punctuation or the order of words."""

    def __init__(self, taken: Collection[str]) -> None:
        self._folded = {name.casefold() for name in taken}
        self._word_sets = {frozenset(words_of(name.lower())) for name in taken}

    def claim(self, wishes: Sequence[str]) -> str:
        """The first wish that is free, or else the first with a number."""
        free = (wish for wish in wishes if frozenset(words_of(wish)) not in self._word_sets)
        numbered = (f"{wishes[0]}_{number}" for number in count(2))
        name = next(name for name in chain(free, numbered) if name.casefold() not in self._folded)
        self._folded.add(name.casefold())
        self._word_sets.add(frozenset(words_of(name)))
        return name
