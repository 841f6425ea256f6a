"""The words that belong to one customer or one case, and so in no intent's name: people's names and codes."""

# ruff: noqa: SIM905

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from models.arrays import Floats
from models.describing.words import ENGLISH_FILLERS, ENGLISH_GRAMMAR, NEGATIONS
from models.encoding.runtime import Encoder

PEOPLE = "john maria ahmed priya olga wei sarah david fatima kenji smith garcia novak okafor patel schmidt".split()
THINGS = "account payment change book weather music paypal iphone london monday late hello konto cuenta carte".split()
MARGIN = 0.04
"""By which a word must be liker to PEOPLE than to THINGS. Higher lets in names that are also words, such as Rose."""
PROPER_MARGIN = -0.02
"""The same, for a word that is written as a proper noun."""

_ABBREVIATION = re.compile(r"\d{1,3}[a-z]{1,2}|[a-z]{1,3}\d")  # As in 401k, 2fa and mp3.
_INTRODUCED = re.compile(r"\b(?i:my name is|my name's|mr\.?|mrs\.?|ms\.?|dr\.?) ([A-Z][a-z]+)(?: ([A-Z][a-z]+))?")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]+\b")
_AFTER_ARTICLE = re.compile(r"\b(?:(?i:an?|the|my|your|mi|el|una|mon|ma|le) (?=[a-z])|(?i:meine?|eine?) )(\w+)")


class Particulars:
    """A person is one whom a text introduces, or a word that takes no article and that the encoder puts among names."""

    def __init__(self, texts: Sequence[str], encoder: Encoder) -> None:
        self._encoder = encoder
        whole = "\n".join(texts)
        self.proper = {word.lower() for word in _CAPITALISED.findall(whole)} - set(re.findall(r"\b[a-z]+\b", whole))
        """The words that have a capital wherever they stand, as a place or a brand does."""
        introduced = [name.lower() for names in _INTRODUCED.findall(whole) for name in names if name]
        common = [*map(str.lower, _AFTER_ARTICLE.findall(whole)), *ENGLISH_GRAMMAR, *ENGLISH_FILLERS, *NEGATIONS]
        self._is_personal = dict.fromkeys(introduced, True) | dict.fromkeys(common, False)

    def among(self, words: Iterable[str]) -> set[str]:
        words = set(words)
        # The names that it is compared with say nothing about a script without capitals.
        if unjudged := sorted(word for word in words - self._is_personal.keys() if word != word.upper()):
            leanings = self._read(unjudged) @ self._towards_people
            for word, leaning in zip(unjudged, leanings.tolist(), strict=True):
                self._is_personal[word] = leaning > (PROPER_MARGIN if word in self.proper else MARGIN)
        return {word for word in words if self._is_personal.get(word) or _is_code(word)}

    @cached_property
    def _towards_people(self) -> Floats:
        direction: Floats = self._read(PEOPLE).mean(axis=0) - self._read(THINGS).mean(axis=0)
        return direction

    def _read(self, words: Sequence[str]) -> Floats:
        """Zero for a word that the encoder cannot read, which leans neither way."""
        vectors = self._encoder.embed(words)
        vectors[[bool(self._encoder.tokenizer.unknown_words(word)) for word in words]] = 0
        return vectors


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) and not _ABBREVIATION.fullmatch(word)
