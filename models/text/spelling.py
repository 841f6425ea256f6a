"""Reads a word that a corpus lacks as the word of the corpus that is one slip of the finger away."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from models.arrays import Ints
from models.text.lexicon import key_of

_WORD = re.compile(r"\b[^\W\d_]{4,20}\b")
MAX_CHARACTERS = 200  # In a longer text, the other words carry the meaning.
MAX_UNKNOWN = 4  # Words that are looked up for a text. With more, it is off topic and not mistyped.
CACHED_WORDS = 4096


class Speller:
    """It knows the corpus's words only by their hashes, so it tries every slip."""

    def __init__(self, vocabulary: Ints) -> None:
        self._known = frozenset(vocabulary.tolist())
        self._meant = lru_cache(CACHED_WORDS)(self._look_up)

    def __call__(self, text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            return text
        unknown = [word for word in _WORD.findall(text) if key_of(word) not in self._known]
        if len(unknown) > MAX_UNKNOWN:
            return text
        meant = {word: found for word in unknown if (found := self._meant(word.casefold()))}
        return _WORD.sub(lambda word: meant.get(word[0], word[0]), text) if meant else text

    def _look_up(self, word: str) -> str | None:
        return next((each for each in _slips(word) if key_of(each) in self._known), None)


def _slips(word: str) -> Iterator[str]:
    """The likeliest first. The first letter is seldom mistyped, and tells many real words apart."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    yield from (start + rest[1] + rest[0] + rest[2:] for start, rest in cuts[:-1])
    yield from (start + letter + rest for start, rest in cuts for letter in ascii_lowercase)
    if len(word) > 4:  # A shorter word is one letter away from many others.
        yield from (start + rest[1:] for start, rest in cuts[:-1])
        yield from (start + letter + rest[1:] for start, rest in cuts[:-1] for letter in ascii_lowercase)
