"""In a corpus of single utterances, finds the pleasantries that are said so often that they would swamp an intent."""

from collections.abc import Callable, Sequence

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.text.requests.examples import PLEASANTRY, Examples
from models.text.requests.lessons import Lessons
from models.text.requests.regression import ScoreFitter

MIN_COPIES = 5  # A real `thank_you` intent is made of many texts; filler is the same few, again and again.
MAX_ANCHORS = 256
MIN_COSINE = 0.7  # A rarer pleasantry is filler if it is this near to a frequent one.
MAX_SCORE = -1.0  # In log odds of being more than a pleasantry.


def filler_among(
    texts: Sequence[str], embeddings: Floats, counts: Ints, embed: Callable[[Sequence[str]], Floats], labeled: Mask
) -> Mask:
    """A labeled text is never filler, and a corpus without a text of MIN_COPIES rows has none."""
    is_filler = np.zeros(len(texts), dtype=bool)
    if not len(frequent := np.flatnonzero((counts >= MIN_COPIES) & ~labeled)):
        return is_filler
    examples = Examples.embedded_by(embed)
    lessons = Lessons.of(examples, examples.kinds != PLEASANTRY, texts, embeddings, labeled, np.zeros_like(labeled))
    fitter = ScoreFitter(lessons.texts, lessons.embeddings)
    substance = fitter.fit(np.arange(len(lessons.texts)), lessons.wanted, lessons.weights)

    def pleasantries(among: Ints) -> Ints:
        return among[substance([texts[text] for text in among.tolist()], embeddings[among]) < MAX_SCORE]

    if len(anchors := pleasantries(frequent)):
        anchors = anchors[np.argsort(-counts[anchors], kind="stable")[:MAX_ANCHORS]]
        is_near = (embeddings @ embeddings[anchors].T).max(axis=1) > MIN_COSINE
        is_filler[pleasantries(np.flatnonzero(is_near & ~labeled))] = True
    return is_filler
