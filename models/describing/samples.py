"""What an intent is described from, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.arrays import Floats

SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Sample:
    texts: Sequence[str]  # At most SAMPLE_SIZE cleaned texts, evenly drawn, most typical first.
    embeddings: Floats
    name: str | None = None
    n_rows: Sequence[int] | None = None  # That have each text. One each, if left out.

    def counted(self) -> list[tuple[str, int]]:
        return list(zip(self.texts, self.n_rows or [1] * len(self.texts), strict=True))


@dataclass(frozen=True)
class Profile:
    name: str
    keywords: list[str]
    examples: list[int]  # Indexes into the sample's texts.
    description: str | None
    sources: list[int]  # The texts from which the description was written.
    centroid: Floats  # In the encoder's own space.
