"""Takes words out of made names, once the texts that taught them are gone."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import chain, count

from models.describing.names import NAMELESS
from models.describing.words import NEGATIONS, join, title_of, words_of

_LETTERS = re.compile(r"[^\W\d_]+")
_LAST_SPACED_LETTER = "\u052f"
"""Latin, Greek and Cyrillic end here. In other scripts a run of letters need not be one word."""


def words_of_name(name: str) -> set[str]:
    return set() if name.startswith(NAMELESS) else set(words_of(name))


def words_in(texts: Sequence[str], words: Collection[str]) -> set[str]:
    """Those of the words that stand in any of the texts. A negation tells nothing, and always counts as there."""
    whole = unicodedata.normalize("NFC", "\n".join(texts)).lower()
    runs = set(_LETTERS.findall(whole)) | NEGATIONS
    return {
        word
        for word in words
        if word in runs or (not (word.isalpha() and max(word) <= _LAST_SPACED_LETTER) and word in whole)
    }


def names_without(gone: Collection[str], names: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """A new name for each that holds one of the words."""
    used, renamed = {name.casefold() for name in taken}, {}
    for name in sorted(names):
        if words_of_name(name).isdisjoint(gone):
            continue
        kept = [word for word in words_of(name) if word not in gone]
        stem = join(kept, "_") if kept else NAMELESS
        wishes = chain([stem], (f"{stem}_{number}" for number in count(2)))
        renamed[name] = next(wish for wish in wishes if wish not in used)
        used.add(renamed[name])
    return renamed


def title_without(gone: Collection[str], title: str) -> str:
    """Of a group."""
    words = words_of(title)
    return title if set(words).isdisjoint(gone) else title_of([word for word in words if word not in gone])
