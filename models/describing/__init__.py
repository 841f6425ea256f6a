"""Names, keywords and examples for intents, from their members' own words."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from icu4py.breakers import WordBreaker

from models.arrays import Floats
from models.describing.examples import pick_varied
from models.encoding.runtime import Encoder

__all__ = ["SAMPLE_SIZE", "Description", "Group", "describe", "pick_varied"]

SAMPLE_SIZE = 200


@dataclass(frozen=True)
class Group:
    texts: Sequence[str]
    """An even sample of at most SAMPLE_SIZE of an intent's distinct cleaned texts, most typical first."""
    embeddings: Floats
    name: str | None = None


@dataclass(frozen=True)
class Description:
    name: str
    keywords: list[str]
    examples: list[int]
    """Indexes into the group's texts."""


def describe(
    groups: Sequence[Group], encoder: Encoder, background: Sequence[str] = (), taken_names: Collection[str] = ()
) -> list[Description]:
    counts = [
        Counter(w for text in group.texts for w in WordBreaker(text.lower(), "en") if w.isalpha()) for group in groups
    ]
    total: Counter[str] = sum(counts, Counter())
    taken = {name.casefold() for name in [*taken_names, *(group.name or "" for group in groups)]}
    descriptions = []
    for group, words in zip(groups, counts, strict=True):
        keywords = sorted(words, key=lambda word: -(words[word] ** 2) / total[word])[:8]
        stem = "_".join(keywords[:3]) or "intent"
        name = group.name or next(
            n for i in count(1) if (n := f"{stem}_{i}" if i > 1 else stem).casefold() not in taken
        )
        taken.add(name.casefold())
        descriptions.append(Description(name, keywords, pick_varied(group.embeddings, 5)))
    return descriptions
