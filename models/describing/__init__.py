"""Names, descriptions, keywords and examples for intents, from their members' own words."""

from collections.abc import Collection, Sequence

import numpy as np

from models.arrays import unit
from models.describing.descriptions import make_descriptions
from models.describing.examples import pick_varied
from models.describing.names import make_names
from models.describing.particulars import Particulars
from models.describing.rewording import Ask, reword
from models.describing.samples import Profile, Sample
from models.describing.terms import wordings
from models.encoding.runtime import Encoder

__all__ = ["Profile", "Sample", "describe", "pick_varied"]

KEYWORDS = 8
EXAMPLES = 5


def describe(
    samples: Sequence[Sample],
    encoder: Encoder,
    background: Sequence[str] = (),
    taken_names: Collection[str] = (),
    ask: Ask | None = None,
) -> list[Profile]:
    """`background` holds texts of the model's other intents. Made names are unique, ignoring case."""
    worded = wordings([sample.counted() for sample in samples], background)
    particulars = Particulars([text for sample in samples for text in sample.texts], encoder)
    centroids = np.zeros((len(samples), encoder.width), dtype=np.float32)
    for centroid, sample in zip(centroids, samples, strict=True):
        if sample.texts:
            centroid += unit(sample.embeddings.mean(axis=0))

    given = {number: sample.name for number, sample in enumerate(samples) if sample.name is not None}
    unnamed = {number: wording for number, wording in enumerate(worded) if number not in given}
    names = given | make_names(unnamed, centroids, encoder, particulars, [*taken_names, *given.values()])
    descriptions = make_descriptions([sample.texts for sample in samples], worded, particulars)
    profiles = [
        Profile(
            name=names[number],
            keywords=worded[number].keywords(KEYWORDS),
            examples=pick_varied(sample.embeddings, EXAMPLES),
            description=description.line if description else None,
            sources=[description.source] if description else [],
            centroid=centroids[number],
        )
        for number, (sample, description) in enumerate(zip(samples, descriptions, strict=True))
    ]
    return reword(profiles, samples, ask, encoder, particulars, taken_names) if ask else profiles
