"""Which words set each group of texts apart from the others."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from models.describing.words import NEGATIONS, Language, languages_of, words_of

TELLING_SHARE = 0.3  # A stop word counts after all in a group where it is this common,
TELLING_LIFT = 5  # and this many times as common as elsewhere.


@dataclass(frozen=True, eq=False)
class Term:
    """The forms of one word in one group."""

    spelling: str  # The commonest form.
    count: int  # How many of the texts hold it.
    weight: float


@dataclass(frozen=True)
class Wording:
    """A group's texts as words, and the term of each word that carries meaning."""

    texts: list[list[str]]
    terms: dict[str, Term]

    def keywords(self, count: int) -> list[str]:
        ranked = sorted(dict.fromkeys(self.terms.values()), key=lambda term: -term.weight)
        return [term.spelling for term in ranked if term.spelling not in NEGATIONS][:count]


def wordings(groups: Sequence[Sequence[str]], background: Sequence[str]) -> list[Wording]:
    """Weigh each group's words against the other groups and the background."""
    texts = [[words_of(text) for text in group] for group in [*groups, background]]
    counts = [Counter(chain.from_iterable(group)) for group in texts]
    languages = languages_of(counts)
    stems = [{word: language.stem(word) for word in words} for words, language in zip(counts, languages, strict=True)]
    holders = [
        Counter(chain.from_iterable({stem_of[word] for word in words} for words in group))
        for group, stem_of in zip(texts, stems, strict=True)
    ]
    everywhere: Counter[str] = Counter()
    for held in holders:
        everywhere.update(held)
    n_texts = sum(map(len, texts))

    def wording(group: int) -> Wording:
        size = len(texts[group])
        terms: dict[str, Term] = {}
        by_stem: dict[str, Term] = {}
        for word, _ in counts[group].most_common():
            stem = stems[group][word]
            count = holders[group][stem]
            share = count / size
            elsewhere = (everywhere[stem] - count + 1) / (n_texts - size + 2)
            if _carries_meaning(word, languages[group], share, elsewhere):
                rarity = math.log(1 + 1 / (elsewhere + 0.01))
                terms[word] = by_stem.setdefault(stem, Term(word, count, share * rarity))
        return Wording(texts[group], terms)

    return [wording(group) for group in range(len(groups))]


def _carries_meaning(word: str, language: Language, share: float, elsewhere: float) -> bool:
    if not language.is_stop_word(word):
        return True
    return share >= max(TELLING_SHARE, TELLING_LIFT * elsewhere) and not language.is_grammar(word)
