"""In a corpus of single utterances, finds the pleasantries that are said so often that they would swamp an intent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.text.corpus import keys_of
from models.text.requests import saving
from models.text.requests.examples import PLEASANTRY, Examples
from models.text.requests.lessons import Lessons
from models.text.requests.regression import Score, ScoreFitter

MIN_COPIES = 5  # A real `thank_you` intent is made of many texts; filler is the same few, again and again.
MAX_ANCHORS = 256
MIN_COSINE = 0.7  # A rarer pleasantry is filler if it is this near to a frequent one.
MAX_SCORE = -1.0  # In log odds of being more than a pleasantry.


@dataclass(frozen=True)
class Filler:
    substance: Score
    anchors: Floats  # (anchors, width): the embeddings of the frequent pleasantries.
    labeled: Ints  # The keys of texts that would be filler but for a label.

    @classmethod
    def fit(
        cls, texts: Sequence[str], embeddings: Floats, counts: Ints, examples: Examples, labeled: Mask
    ) -> "Filler | None":
        """None if the corpus has no filler. Without a text of MIN_COPIES rows, it has none."""
        frequent = np.flatnonzero((counts >= MIN_COPIES) & ~labeled)
        lessons = Lessons.of(examples, examples.kinds != PLEASANTRY, texts, embeddings, labeled, np.zeros_like(labeled))
        fitter = ScoreFitter(lessons.texts, lessons.embeddings)
        substance = fitter.fit(np.arange(len(lessons.texts)), lessons.wanted, lessons.weights)
        empty = frequent[substance([texts[text] for text in frequent.tolist()], embeddings[frequent]) < MAX_SCORE]
        if not len(empty):
            return None
        anchors = embeddings[empty[np.argsort(-counts[empty], kind="stable")[:MAX_ANCHORS]]]
        overruled = cls(substance, anchors, keys_of([]))(texts, embeddings) & labeled
        return cls(substance, anchors, keys_of(compress(texts, overruled)))

    def __call__(self, texts: Sequence[str], embeddings: Floats) -> Mask:
        near = np.flatnonzero((embeddings @ self.anchors.T).max(axis=1) > MIN_COSINE)
        suspects = [texts[text] for text in near.tolist()]
        is_empty = self.substance(suspects, embeddings[near]) < MAX_SCORE
        is_filler = np.zeros(len(texts), dtype=bool)
        is_filler[near] = is_empty & ~np.isin(keys_of(suspects), self.labeled)
        return is_filler

    def save(self, path: Path) -> None:
        saving.save(self, path)

    @classmethod
    def load(cls, path: Path) -> "Filler":
        return saving.load(cls, path)
