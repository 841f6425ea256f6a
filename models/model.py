"""A job's result: it classifies embeddings into intents, without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.classifier import Classifier
from models.edits import OVERRULED, Edit
from models.taxonomy import Taxonomy
from models.texts import ABSENT, keys_of, positions

NO_CLUSTER = -1


@dataclass(frozen=True)
class Pins:
    """Texts whose cluster is settled, whatever the classifier says, sorted by key."""

    keys: Ints
    clusters: Ints
    """NO_CLUSTER pins a text to "none of these"."""
    moved: Mask
    """Pinned by a user's edit of an earlier model, which outranks a label."""


@dataclass(frozen=True)
class Model:
    classifier: Classifier
    sources: Ints
    """For each of the model's clusters, the classifier's; NO_CLUSTER for one that holds only pinned texts."""
    pins: Pins
    label_clusters: Mapping[str, int]
    taxonomy: Taxonomy

    @property
    def threshold(self) -> float:
        return float(self.classifier.threshold)

    def with_edits(self, edits: Sequence[Edit]) -> "Model":
        return replace(self, taxonomy=self.taxonomy.with_edits(edits))

    def confidences(self, texts: Sequence[str], embeddings: Floats) -> Floats:
        """(texts, intents), for cleaned texts."""
        keys = keys_of(texts)
        scores = self.classifier.score(texts, embeddings)
        confidences = select(scores.confidences, self.sources)
        confidences[[not text for text in texts]] *= OVERRULED
        pins = positions(self.pins.keys, keys)
        rows = np.flatnonzero(pins != ABSENT)
        clusters = self.pins.clusters[pins[rows]]
        confidences[rows] *= OVERRULED
        confidences[rows[clusters != NO_CLUSTER], clusters[clusters != NO_CLUSTER]] = 1
        return self.taxonomy.route(confidences, scores.points, keys)


def select(confidences: Floats, sources: Ints) -> Floats:
    """From the classifier's clusters to the model's."""
    return np.where(sources == NO_CLUSTER, 0, confidences[:, sources])
