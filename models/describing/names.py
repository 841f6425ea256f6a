"""Chooses each group's name among its phrases."""

from collections.abc import Collection, Sequence
from itertools import chain, count

import numpy as np

from models.arrays import Floats
from models.describing.phrases import MAX_WORDS, Phrase, shortlist
from models.describing.terms import Wording
from models.describing.words import join, words_of
from models.encoding.runtime import Encoder

SHORTLIST = 12
RIVAL_PENALTY = 0.8  # For a phrase's cosine to the closest other group.
TAKEN_PENALTY = 0.3  # For its cosine to the closest name that is taken.
WORDING_BONUS = 0.15  # For the weight of its words.
ONE_WORD_PENALTY = 0.08  # One word names a topic rather than an intent: "delivery", where "track_delivery" would do.
NAMELESS = "unnamed_intent"


def make_names(
    wordings: dict[int, Wording], centroids: Floats, encoder: Encoder, taken: Collection[str]
) -> dict[int, str]:
    """A name for each group in `wordings`. `centroids` holds every group's, named or not."""
    phrases = {group: shortlist(wording, SHORTLIST) for group, wording in wordings.items()}
    texts = [join(phrase.words, " ") for phrase in chain.from_iterable(phrases.values())]
    vectors = encoder.embed(texts)
    others = encoder.embed([name.replace("_", " ") for name in taken] if texts else [])
    scores = zip(vectors @ centroids.T, (vectors @ others.T).max(axis=1, initial=0), strict=True)
    fits = {group: {phrase: _fit(phrase, group, *next(scores)) for phrase in phrases[group]} for group in phrases}

    names, register = {}, _Register(taken)
    # Where two groups want one name, the one that it fits better gets it.
    for group in sorted(fits, key=lambda group: -max(fits[group].values(), default=-np.inf)):
        ranked = sorted(fits[group], key=fits[group].__getitem__, reverse=True)
        wishes = [join(phrase.words, "_") for phrase in ranked]
        names[group] = register.claim(wishes or [_opening_words(wordings[group])])
    return names


def _fit(phrase: Phrase, group: int, similarities: Floats, likeness_to_taken: float) -> float:
    """High for a phrase that means what its group means, and not what another group or a taken name does."""
    rival = np.delete(similarities, group).max(initial=0)
    meaning = similarities[group] - RIVAL_PENALTY * rival - TAKEN_PENALTY * likeness_to_taken
    return float(meaning + WORDING_BONUS * np.log(phrase.score) - ONE_WORD_PENALTY * (len(phrase.words) == 1))


def _opening_words(wording: Wording) -> str:
    """For a group of nothing but stop words, such as "who are you", or of no words at all."""
    return next((join(words[:MAX_WORDS], "_") for words in wording.texts if words), NAMELESS)


class _Register:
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
