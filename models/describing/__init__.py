"""Names, keywords and examples for intents, from their members' own words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, unit
from models.describing.examples import pick_varied
from models.describing.names import make_names
from models.describing.terms import wordings
from models.encoding.runtime import Encoder

__all__ = ["SAMPLE_SIZE", "Description", "Group", "describe", "pick_varied"]

SAMPLE_SIZE = 100
KEYWORDS = 8
EXAMPLES = 5


@dataclass(frozen=True)
class Group:
    texts: Sequence[str]  # An even sample of at most SAMPLE_SIZE distinct cleaned texts, most typical first.
    embeddings: Floats
    name: str | None = None


@dataclass(frozen=True)
class Description:
    name: str
    keywords: list[str]
    examples: list[int]  # Indexes into the group's texts.


def describe(
    groups: Sequence[Group], encoder: Encoder, background: Sequence[str] = (), taken_names: Collection[str] = ()
) -> list[Description]:
    """`background` holds texts of the model's other intents. Made names are unique, ignoring case."""
    worded = wordings([group.texts for group in groups], background)
    given = {number: group.name for number, group in enumerate(groups) if group.name is not None}
    unnamed = {number: wording for number, wording in enumerate(worded) if number not in given}
    centroids = np.zeros((len(groups), encoder.width), dtype=np.float32)
    for centroid, group in zip(centroids, groups, strict=True):
        if group.texts:
            centroid += unit(group.embeddings.mean(axis=0))
    names = given | make_names(unnamed, centroids, encoder, [*taken_names, *given.values()])
    return [
        Description(names[number], worded[number].keywords(KEYWORDS), pick_varied(group.embeddings, EXAMPLES))
        for number, group in enumerate(groups)
    ]
