"""A job's result: it classifies embeddings into intents, without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.inference.classifier import Classifier
from models.taxonomy.edits import OVERRULED, Edit, Move
from models.taxonomy.routing import Taxonomy
from models.text.corpus import ABSENT, keys_of, positions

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

    def moved_keys(self) -> Ints:
        """The texts that a user has moved, in this model or in those that it inherits from."""
        own = [key for edit in self.taxonomy.edits if isinstance(edit, Move) for key in edit.keys]
        return np.concatenate([self.pins.keys[self.pins.moved], np.array(own, dtype=np.int64)])

    def confidences(self, texts: Sequence[str], embeddings: Floats) -> Floats:
        """(texts, intents), for cleaned texts."""
        keys = keys_of(texts)
        scores = self.classifier.score(texts, embeddings)
        confidences = select(scores.confidences, self.sources)
        pins = positions(self.pins.keys, keys)
        if len(rows := np.flatnonzero(pins != ABSENT)):
            confidences[rows] = pinned(confidences[rows], self.pins.clusters[pins[rows]], self.sources, self.threshold)
        return self.taxonomy.route(confidences, scores.points, keys)


def select(confidences: Floats, sources: Ints) -> Floats:
    """From the classifier's clusters to the model's."""
    return np.where(sources == NO_CLUSTER, 0, confidences[:, sources])


def pinned(confidences: Floats, clusters: Ints, sources: Ints, threshold: float) -> Floats:
    """Make each text win its given cluster, by a margin that still shows how typical of it the text is."""
    rows = np.flatnonzero(clusters != NO_CLUSTER)
    own = np.where(sources[clusters[rows]] == NO_CLUSTER, 1, confidences[rows, clusters[rows]])
    least, result = np.float32(max(threshold, 0.5)), confidences * OVERRULED
    result[rows, clusters[rows]] = least + (1 - least) * own
    return result
