"""Decides whether a corpus needs a multilingual encoder."""

import heapq
import zlib
from collections.abc import Iterable

from py3langid.langid import MODEL_FILE, LanguageIdentifier

SAMPLE, CHARACTERS = 2000, 300
MAX_FOREIGN_SHARE = 0.04  # One in twenty, less the foreign texts that are too short to tell.
MIN_ODDS = 10  # A few words of English often look slightly more like another language.
MIN_CHANCE = 0.3  # Names and codes look a little like some language. Higher also misses short foreign turns.
NO_LANGUAGE = "zxx"


def needs_multilingual(texts: Iterable[str]) -> bool:
    """Whether more than about 5% of the texts are not English. The sample does not depend on their order."""
    sample = heapq.nsmallest(SAMPLE, texts, key=lambda text: (zlib.crc32(text.encode()), text))
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    foreign = sum(_is_foreign(identifier.rank(text[:CHARACTERS])) for text in sample)
    return foreign > MAX_FOREIGN_SHARE * len(sample)


def _is_foreign(ranking: list[tuple[str, float]]) -> bool:
    language, chance = ranking[0]
    return language != NO_LANGUAGE and chance > max(MIN_CHANCE, MIN_ODDS * dict(ranking)["en"])
