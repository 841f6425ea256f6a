"""A job's result, and a text's way through it: classifier, pins, edits, threshold. It needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.inference.classifier import Classifier
from models.taxonomy.edits import OVERRULED, Move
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
    """Placed by hand before the job, which outranks a label."""


@dataclass(frozen=True)
class Rekeying:
    """The texts that today's cleaner gives another key than the one under which the model knows them."""

    new_keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted."""
    old_keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __call__(self, keys: Ints) -> Ints:
        found = positions(self.new_keys, keys)
        changed, own = found != ABSENT, keys.copy()
        own[changed] = self.old_keys[found[changed]]
        return own


@dataclass(frozen=True)
class IntentModel:
    classifier: Classifier
    sources: Ints
    """For each of the model's clusters, the classifier's; NO_CLUSTER for one that holds only pinned texts."""
    pins: Pins
    taxonomy: Taxonomy
    rekeying: Rekeying = field(default_factory=Rekeying)

    @property
    def threshold(self) -> float:
        return float(self.classifier.threshold)

    def confidences(self, texts: Sequence[str], embeddings: Floats) -> Floats:
        """(texts, intents), for cleaned texts. `taxonomy.decide` turns them into intents."""
        keys = self.rekeying(keys_of(texts))
        scores = self.classifier.score(texts, embeddings)
        confidences = select(scores.confidences, self.sources)
        pins = positions(self.pins.keys, keys)
        if len(rows := np.flatnonzero(pins != ABSENT)):
            confidences[rows] = pinned(confidences[rows], self.pins.clusters[pins[rows]], self.sources, self.threshold)
        return self.taxonomy.route(confidences, scores.points, keys)

    def moved_keys(self) -> Ints:
        """The texts that people have placed by hand, before the job or since."""
        since = [key for edit in self.taxonomy.edits if isinstance(edit, Move) for key in edit.keys]
        return np.concatenate([self.pins.keys[self.pins.moved], np.array(since, dtype=np.int64)])


def select(confidences: Floats, sources: Ints) -> Floats:
    """From the classifier's clusters to the model's."""
    return np.where(sources == NO_CLUSTER, 0, confidences[:, sources])


def pinned(confidences: Floats, clusters: Ints, sources: Ints, threshold: float) -> Floats:
    """Make each text win its given cluster, by a margin that still shows how typical of it the text is."""
    rows = np.flatnonzero(clusters != NO_CLUSTER)
    own = np.where(sources[clusters[rows]] == NO_CLUSTER, 1, confidences[rows, clusters[rows]])
    least = np.float32(max(threshold, 0.5))
    result = confidences * OVERRULED
    result[rows, clusters[rows]] = least + (1 - least) * own
    return result
