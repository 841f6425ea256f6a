"""What a score learns from before it sees a corpus: the examples, and what people decided."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, Mask, evenly
from models.text.requests.examples import Examples

MAX_DECIDED = 4000  # Of each kind.
DECISION_WEIGHT = 5.0  # A person's decision counts as this many examples.


@dataclass(frozen=True)
class Lessons:
    texts: Sequence[str]
    embeddings: Floats
    wanted: Mask  # Whether the text is one that belongs in an intent.
    weights: Floats

    @classmethod
    def of(
        cls, examples: Examples, wanted: Mask, texts: Sequence[str], embeddings: Floats, labeled: Mask, dismissed: Mask
    ) -> "Lessons":
        """`wanted` is for each example. `labeled` and `dismissed`, moved to no intent, are for each of `texts`."""
        decided: Ints = np.concatenate([evenly(np.flatnonzero(each), MAX_DECIDED) for each in (labeled, dismissed)])
        return cls(
            texts=[*examples.texts, *(texts[text] for text in decided)],
            embeddings=np.vstack([examples.embeddings, embeddings[decided]]),
            wanted=np.concatenate([wanted, ~dismissed[decided]]),
            weights=np.repeat(np.array([1, DECISION_WEIGHT], dtype=np.float32), [len(wanted), len(decided)]),
        )
