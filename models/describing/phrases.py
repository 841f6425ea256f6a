"""The phrases that could name an intent: those that several of its members say, and pairs of its main words."""

# ruff: noqa: SIM905

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product

from models.describing.terms import Term, Wording
from models.describing.words import NEGATIONS, PAUSE

MAX_TERMS = 4
MAX_WORDS = 5  # With the small words between the terms.
MAX_GAP = 3  # The words that may stand between two terms of a phrase. One of them may be a detail.
SAID_SHARE = 0.03  # Of the members. A phrase that fewer say is an accident of word order.
PAIRED_TERMS = 5  # The weightiest are also paired where they do not stand together.
DETAIL_SHARE = 0.6  # A word of time or a proper noun is a detail, unless this share of the members use it.
FREQUENCY_POWER = 0.1  # Of a phrase's uses, in its score.
OVERLAP_PENALTY = 0.6  # The share of its score that a phrase loses if one with the same terms is shortlisted.

PARTICLES = {"up", "out", "off", "back", "down"}
LINKS = {"of", "or", "to", "on", "by", "for", "from", "with", "are", "in", "into", "at"}
DETERMINERS = {"a", "an", "the", "my", "this", "your", "our"}
BEFORE_VERB = {"to", "please", "cannot"}
AUXILIARIES = {"can", "could", "do", "would", "should"}
AFTER_NEGATION = {"be", "been", "being", "yet"}
TIMES = set("day days week weeks month months year years times morning now today tomorrow yesterday".split())
CLAUSE_STARTS = {PAUSE, *"and but because so if when that which as since i we it they he she".split()}


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    terms: frozenset[Term]
    score: float  # Grows with the weight of its terms and, slowly, with how often the texts say it.
    support: float  # The share of the members that use the rarest of its terms.
    is_action: bool  # It starts with a verb, and goes on to its object.
    wholeness: float  # The share of its uses in which no further word belongs to it, as "card" does to "new credit".


@dataclass
class _Uses:
    votes: float = 0
    whole_votes: float = 0
    spellings: Counter[tuple[str, ...]] = field(default_factory=Counter)


def shortlist(wording: Wording, banned: Collection[str], proper: Collection[str], count: int) -> list[Phrase]:
    """The phrases whose words weigh most, but not several that say nearly the same."""
    ranked = sorted(_Phraser(wording, banned, proper).phrases(), key=lambda phrase: -phrase.score)
    overlap = dict.fromkeys(ranked[: 10 * count], 0.0)
    chosen: list[Phrase] = []
    while overlap and len(chosen) < count:
        best = max(overlap, key=lambda phrase: phrase.score * (1 - OVERLAP_PENALTY * overlap[phrase]))
        chosen.append(best)
        del overlap[best]
        for phrase in overlap:
            overlap[phrase] = max(overlap[phrase], len(phrase.terms & best.terms) / len(phrase.terms | best.terms))
    return chosen


class _Phraser:
    def __init__(self, wording: Wording, banned: Collection[str], proper: Collection[str]) -> None:
        self.wording = wording
        self.n_votes = sum(wording.votes)
        details = {*TIMES, *(proper if wording.language.code == "en" else ())}  # German capitalises every noun.
        self.terms = {
            word: term
            for word, term in wording.recurring.items()
            if word not in banned and (word not in details or term.votes >= DETAIL_SHARE * self.n_votes)
        }
        leanings: Counter[str] = Counter()
        for words in wording.texts:
            for earlier, before, word in zip(["", *words], words, words[1:], strict=False):
                is_asked = before in BEFORE_VERB or (earlier in AUXILIARIES and before in ("i", "you"))
                leanings[word] += is_asked - (before in DETERMINERS)
        self.verbs = {word for word in self.terms if leanings[word] > 0 and not word.endswith(("ed", "not"))}

    def phrases(self) -> Iterator[Phrase]:
        """One for each set of terms, in the wording that most texts use."""
        said = self._said()
        for terms, uses in (self._paired() | said).items():
            words = self._with_gerund(uses.spellings.most_common(1)[0][0])
            weight = math.fsum(term.weight for term in terms)  # Exact, so the set's order cannot break a tie.
            yield Phrase(
                words=words,
                terms=terms,
                score=weight * uses.votes**FREQUENCY_POWER,
                support=min(term.votes for term in terms) / self.n_votes,
                is_action=len(terms) > 1 and words[0] in self.verbs,
                wholeness=uses.whole_votes / uses.votes,
            )

    def _with_gerund(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """From "won't charge" comes "not charge", where "not charging" reads better, if a member has that form."""
        if words[-2:-1] != ("not",) or words[-1].endswith(("ed", "ing")):
            return words
        forms = (word for word, term in self.terms.items() if term is self.terms[words[-1]] and word.endswith("ing"))
        return (*words[:-1], next(forms, words[-1]))

    def _said(self) -> dict[frozenset[Term], _Uses]:
        found: dict[frozenset[Term], _Uses] = defaultdict(_Uses)
        for words, vote in zip(self.wording.texts, self.wording.votes, strict=True):
            runs = {frozenset(self.terms[words[position]] for position in run): run for run in self._runs(words)}
            for terms, run in runs.items():
                if len(terms) == len(run):
                    found[terms].votes += vote
                    found[terms].whole_votes += vote * self._is_whole(words, run)
                    found[terms].spellings[_spell_out(words, run)] += 1
        return {terms: uses for terms, uses in found.items() if self._is_usual(terms, uses)}

    def _is_usual(self, terms: frozenset[Term], uses: _Uses) -> bool:
        """Among few texts, one use is enough to show that two of their shared words go together."""
        if len(terms) > 2:
            return self.wording.is_shared(uses.votes, SAID_SHARE)
        return uses.votes >= SAID_SHARE * self.n_votes

    def _paired(self) -> dict[frozenset[Term], _Uses]:
        """A verb and any other main word, or two that a text has both of, in its order."""
        plain = dict.fromkeys(term for word, term in self.terms.items() if word not in NEGATIONS | PARTICLES)
        main = sorted(plain, key=lambda term: -term.weight)[:PAIRED_TERMS]
        verbs = [term for term in main if term.spelling in self.verbs]
        others = [term for term in main if term not in verbs and not term.spelling.endswith("ly")]
        pairs = list(product(verbs, others))
        for words in self.wording.texts:
            pairs += combinations(dict.fromkeys(term for word in words if (term := self.terms.get(word)) in others), 2)
        found: dict[frozenset[Term], _Uses] = defaultdict(lambda: _Uses(votes=1))
        for first, second in pairs:
            found[frozenset((first, second))].spellings[first.spelling, second.spelling] += 1
        return dict(found)

    def _runs(self, words: list[str]) -> Iterator[list[int]]:
        """The positions of up to MAX_TERMS terms that follow each other within a clause."""

        def negates_a_term(position: int) -> bool:
            return next((word for word in words[position + 1 :] if word not in AFTER_NEGATION), None) in self.terms

        kept = [at for at, word in enumerate(words) if word in self.terms]
        kept = [at for at in kept if words[at] not in NEGATIONS or negates_a_term(at)]
        for start, first in enumerate(kept):
            if words[first] in PARTICLES:
                continue
            for end, last in enumerate(kept[start : start + MAX_TERMS], start + 1):
                if last != first and not self._can_skip(words[kept[end - 2] + 1 : last]):
                    break
                if words[last] not in NEGATIONS:
                    yield kept[start:end]

    def _can_skip(self, gap: list[str]) -> bool:
        n_details = sum(word in self.wording.terms for word in gap)
        return len(gap) <= MAX_GAP and n_details <= 1 and CLAUSE_STARTS.isdisjoint(gap) and NEGATIONS.isdisjoint(gap)

    def _is_whole(self, words: list[str], run: list[int]) -> bool:
        before, after = words[: run[0]][-1:], words[run[-1] + 1 :][:1]
        is_negated = any(word in NEGATIONS for word in before)
        return not is_negated and not any(word in self.wording.terms for word in after)


def _spell_out(words: list[str], run: list[int]) -> tuple[str, ...]:
    """The run's words, with the small ones that make them readable: "how long", "meaning of life"."""
    first = run[0]
    spelled = ["how", words[first]] if first and words[first - 1] == "how" else [words[first]]
    spare = MAX_WORDS - len(run) - len(spelled) + 1
    for before, position in pairwise(run):
        gap = [word for word in words[before + 1 : position] if word not in DETERMINERS]
        if spare and len(gap) == 1 and gap[0] in LINKS and not words[position].endswith("ed"):
            spelled += gap
            spare -= 1
        spelled.append(words[position])
    return tuple(spelled)
