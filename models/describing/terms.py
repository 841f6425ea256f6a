"""Which words set each intent's texts apart from the others'."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from models.describing.words import NEGATIONS, PAUSE, Language, languages_of, words_and_pauses

TELLING_SHARE = 0.3  # A stop word counts after all in an intent where it is this common,
TELLING_LIFT = 5  # and this many times as common as elsewhere.
RECURRING_SHARE = 0.08  # Rarer words are mostly details, such as a city or a product.


@dataclass(frozen=True, eq=False)
class Term:
    """The forms of one word in one intent."""

    spelling: str  # The commonest form.
    votes: float  # Of the texts that hold it.
    weight: float


@dataclass(frozen=True)
class Wording:
    """An intent's texts as words, and the term of each word that carries meaning."""

    texts: list[list[str]]
    votes: list[float]  # The root of each text's rows, so that neither a stock phrase nor a lone row decides.
    terms: dict[str, Term]
    language: Language

    def keywords(self, count: int) -> list[str]:
        ranked = sorted(dict.fromkeys(self.terms.values()), key=lambda term: -term.weight)
        return [term.spelling for term in ranked if term.spelling not in NEGATIONS][:count]

    def is_shared(self, votes: float, share: float) -> bool:
        """Whether these are the votes of more than one row, if there are several, and that share of all."""
        total = math.fsum(self.votes)
        return (votes > 1 or total <= 1) and votes >= share * total

    @cached_property
    def recurring(self) -> dict[str, Term]:
        return {word: term for word, term in self.terms.items() if self.is_shared(term.votes, RECURRING_SHARE)}


def wordings(samples: Sequence[Sequence[tuple[str, int]]], background: Sequence[str]) -> list[Wording]:
    """Weigh each sample's words against the other samples and the background. A sample gives each text's rows."""
    samples = [*samples, [(text, 1) for text in background]]
    texts = [[words_and_pauses(text) for text, _ in sample] for sample in samples]
    votes = [[math.sqrt(n_rows) for _, n_rows in sample] for sample in samples]
    counts = [Counter(word for word in chain.from_iterable(own) if word != PAUSE) for own in texts]
    languages = languages_of(counts)
    stems = [{word: language.stem(word) for word in words} for words, language in zip(counts, languages, strict=True)]
    holders = list(map(_votes_by_stem, texts, votes, stems))
    everywhere: dict[str, float] = {}
    for stem, held in chain.from_iterable(each.items() for each in holders):
        everywhere[stem] = everywhere.get(stem, 0) + held
    all_votes = sum(map(sum, votes))

    def wording(sample: int) -> Wording:
        size = sum(votes[sample])
        terms: dict[str, Term] = {}
        by_stem: dict[str, Term] = {}
        for word, _ in counts[sample].most_common():
            stem = stems[sample][word]
            held = holders[sample][stem]
            share = held / size
            elsewhere = (everywhere[stem] - held + 1) / (all_votes - size + 2)
            if _carries_meaning(word, languages[sample], share, elsewhere):
                rarity = math.log(1 + 1 / (elsewhere + 0.01))
                terms[word] = by_stem.setdefault(stem, Term(word, held, share * rarity))
        return Wording(texts[sample], votes[sample], terms, languages[sample])

    return [wording(sample) for sample in range(len(samples) - 1)]


def _votes_by_stem(texts: list[list[str]], votes: list[float], stems: dict[str, str]) -> dict[str, float]:
    held = dict.fromkeys(stems.values(), 0.0)
    for words, vote in zip(texts, votes, strict=True):
        for stem in {stems[word] for word in words if word != PAUSE}:
            held[stem] += vote
    return held


def _carries_meaning(word: str, language: Language, share: float, elsewhere: float) -> bool:
    if not language.is_stop_word(word):
        return True
    return share >= max(TELLING_SHARE, TELLING_LIFT * elsewhere) and not language.is_grammar(word)
