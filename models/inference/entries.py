"""Where a job put each text before any edit, from which its intent can be worked out again after one."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import UNLABELED, Floats, Ints, Mask
from models.taxonomy.intents import NO_INTENT
from models.taxonomy.routing import Taxonomy, Verdicts

BLOCK = 8192


@dataclass(frozen=True)
class Entries:
    """An entry for each distinct text, then further ones for rows that differ from it in label or in context."""

    keys: Ints
    labels: Ints
    """The cluster of the entry's label, or UNLABELED."""
    clusters: Ints
    confidences: Floats
    """In the entry's cluster."""
    doubts: Floats
    """Above 0 where the label looks wrong, and the higher the plainer."""
    likelier: Ints
    """The cluster that such an entry seems to belong to."""
    points: NDArray[np.float16]
    set_aside: Mask
    """It states no request, and has no intent unless it is moved to one."""

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def labeled(self) -> Mask:
        return np.not_equal(self.labels, UNLABELED)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def at(self, entries: Ints) -> "Entries":
        return Entries(**{name: array[entries] for name, array in self.arrays().items()})

    def points_of(self, entries: Ints) -> Floats:
        return self.points[entries].astype(np.float32)

    def decide(self, taxonomy: Taxonomy, threshold: float) -> Verdicts:
        """Most entries go where their cluster goes, so only the others are routed one by one."""
        nearest, top = taxonomy.intents_of_clusters()[self.clusters], self.confidences.copy()
        singled_out = np.flatnonzero(taxonomy.depends_on_text(self.clusters, self.keys))
        for block in np.array_split(singled_out, 1 + len(singled_out) // BLOCK):
            confidences = np.zeros((len(block), len(taxonomy.cluster_intents)), dtype=np.float32)
            confidences[np.arange(len(block)), self.clusters[block]] = self.confidences[block]
            routed = taxonomy.route(confidences, self.points[block], self.keys[block])
            nearest[block], top[block] = routed.argmax(axis=1), routed.max(axis=1)
        return taxonomy.settle(nearest, top, threshold)

    def parts(self, taxonomy: Taxonomy, threshold: float) -> Ints:
        """Each entry's index in `taxonomy.parts`, dismissed or not, or NO_INTENT."""
        verdicts = self.decide(taxonomy, threshold)
        index = {part: number for number, part in enumerate(taxonomy.parts)}
        of_cluster = np.array([index[part] for part in taxonomy.cluster_intents])
        of_intent = np.array([index[intent.id] for intent in taxonomy.intents])
        stayed = taxonomy.intents_of_clusters()[self.clusters] == verdicts.nearest
        parts = np.where(stayed, of_cluster[self.clusters], of_intent[verdicts.nearest])
        return np.where(verdicts.confidences < threshold, NO_INTENT, parts)
