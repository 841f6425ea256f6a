"""The members' own phrases that could name a group."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from models.describing.terms import Term, Wording
from models.describing.words import NEGATIONS

MAX_TERMS = 4
MAX_WORDS = 5  # With the small words between the terms.
RECURRING_SHARE = 0.12  # Rarer words are mostly details, such as a city or a product, and are left out of phrases.
FREQUENCY_POWER = 0.1  # Of a phrase's count, in its score.
OVERLAP_PENALTY = 0.6  # The share of its score that a phrase loses if one with the same terms is shortlisted.
CHANCE = 0.8  # Taken off each phrase's count, since one that is said once is mostly an accident of word order.

PARTICLES = {"up", "out", "off", "back", "down"}
LINKS = {"of", "or", "to", "on", "by", "for", "from", "with", "are"}
DETERMINERS = {"a", "an", "the", "my", "this"}
AFTER_NEGATION = {"be", "been", "being", "yet"}


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    terms: frozenset[Term]
    score: float  # Grows with the weight of its terms and, slowly, with how often the texts say it.


def shortlist(wording: Wording, count: int) -> list[Phrase]:
    """The phrases whose words weigh most, but not several that say nearly the same."""
    ranked = sorted(_phrases(wording), key=lambda phrase: -phrase.score)
    overlap = dict.fromkeys(ranked[: 10 * count], 0.0)
    chosen: list[Phrase] = []
    while overlap and len(chosen) < count:
        best = max(overlap, key=lambda phrase: phrase.score * (1 - OVERLAP_PENALTY * overlap[phrase]))
        chosen.append(best)
        del overlap[best]
        for phrase in overlap:
            overlap[phrase] = max(overlap[phrase], len(phrase.terms & best.terms) / len(phrase.terms | best.terms))
    return chosen


def _phrases(wording: Wording) -> Iterator[Phrase]:
    """One phrase for each set of terms that texts use in a row, in the wording that most of them use."""
    most = max((term.count for term in wording.terms.values()), default=0)
    floor = min(most, RECURRING_SHARE * len(wording.texts))
    recurring = {word: term for word, term in wording.terms.items() if term.count >= floor}
    forms: dict[frozenset[Term], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for words in wording.texts:
        for run in _runs(words, recurring):
            terms = frozenset(recurring[words[position]] for position in run)
            if len(terms) == len(run):
                forms[terms][_spell_out(words, run)] += 1
    for terms, counts in forms.items():
        weight = math.fsum(term.weight for term in terms)  # Exact, so the set's order cannot break a tie.
        yield Phrase(counts.most_common(1)[0][0], terms, weight * (counts.total() - CHANCE) ** FREQUENCY_POWER)


def _runs(words: list[str], recurring: dict[str, Term]) -> Iterator[list[int]]:
    """The positions of up to MAX_TERMS recurring words with no other recurring word between them."""

    def negates_a_term(position: int) -> bool:
        return next((word for word in words[position + 1 :] if word not in AFTER_NEGATION), None) in recurring

    kept = [at for at, word in enumerate(words) if word in recurring and (word not in NEGATIONS or negates_a_term(at))]
    for start, first in enumerate(kept):
        if words[first] not in PARTICLES:
            for end, last in enumerate(kept[start : start + MAX_TERMS], start + 1):
                if words[last] not in NEGATIONS:
                    yield kept[start:end]


def _spell_out(words: list[str], run: list[int]) -> tuple[str, ...]:
    """The run's words, with the small ones that make them readable: "how long", "meaning of life"."""
    first = run[0]
    spelled = ["how", words[first]] if first and words[first - 1] == "how" else [words[first]]
    spare = MAX_WORDS - len(run) - len(spelled) + 1
    for before, position in pairwise(run):
        gap = [word for word in words[before + 1 : position] if word not in DETERMINERS]
        if spare and len(gap) == 1 and gap[0] in LINKS:
            spelled += gap
            spare -= 1
        spelled.append(words[position])
    return tuple(spelled)
