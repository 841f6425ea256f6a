"""The one rule that turns a text's cluster confidences into its intent, for stored and live texts alike."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.taxonomy.edits import Board, Edit, Merge, Move, Points, Split
from models.taxonomy.intents import NO_INTENT, Intent, Intents


@dataclass(frozen=True)
class Verdicts:
    """For each text, indexes into `Taxonomy.intents`."""

    intents: Ints
    """NO_INTENT for "none of these"."""
    nearest: Ints
    confidences: Floats


class Taxonomy:
    """The intents that a job found, with edits applied. Raises ModelError if an edit does not fit those before it."""

    def __init__(
        self,
        found: Sequence[Intent],
        cluster_intents: Sequence[str],
        label_intents: Mapping[str, str],
        edits: Sequence[Edit] = (),
    ) -> None:
        """Clusters and labels refer to `found` by id. An intent can have several of either, or none."""
        self.found, self.cluster_intents, self.label_intents, self.edits = found, cluster_intents, label_intents, edits
        self.parts = Intents(found)
        for edit in edits:
            edit.revise(self.parts)
        self.intents = self.parts.live()
        self.index = {intent.id: index for index, intent in enumerate(self.intents)}
        self.dismissed = np.array([intent.dismissed for intent in self.intents])
        self._reroutings = [edit for edit in edits if isinstance(edit, Merge | Split | Move)]

        # A column for each cluster, then for each intent that has none. An intent lives in its first column.
        clustered = set(cluster_intents)
        self._column_intents = [*cluster_intents, *(part for part in self.parts if part not in clustered)]
        self._columns: dict[str, int] = {}
        self._further_columns = []
        for column, intent_id in enumerate(self._column_intents):
            if (first := self._columns.setdefault(intent_id, column)) != column:
                self._further_columns.append((first, column))
        self._live_columns = np.array([self._columns[intent.id] for intent in self.intents])

    def extended(self, edits: Sequence[Edit]) -> "Taxonomy":
        return Taxonomy(self.found, self.cluster_intents, self.label_intents, [*self.edits, *edits])

    def to_json(self) -> dict[str, Any]:
        return {
            "intents": [asdict(intent) for intent in self.found],
            "cluster_intents": self.cluster_intents,
            "label_intents": self.label_intents,
            "edits": [edit.to_json() for edit in self.edits],
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Taxonomy":
        found = [Intent(**intent) for intent in values["intents"]]
        edits = [Edit.from_json(edit) for edit in values["edits"]]
        return cls(found, values["cluster_intents"], values["label_intents"], edits)

    def decides_as(self, other: "Taxonomy") -> bool:
        """Whether two sets of edits to one job's intents give every text the same intent."""
        return self._reroutings == other._reroutings and np.array_equal(self.dismissed, other.dismissed)

    def route(self, cluster_confidences: Floats, points: Points, keys: Ints) -> Floats:
        """From (texts, clusters) to (texts, intents)."""
        confidences = np.zeros((len(keys), len(self._column_intents)), dtype=np.float32)
        confidences[:, : len(self.cluster_intents)] = cluster_confidences
        for first, further in self._further_columns:
            np.maximum(confidences[:, first], confidences[:, further], out=confidences[:, first])
        board = Board(confidences, self._columns, points, keys)
        for edit in self._reroutings:
            edit.reroute(board)
        return confidences[:, self._live_columns]

    def decide(self, confidences: Floats, threshold: float) -> Verdicts:
        return self.settle(confidences.argmax(axis=1), confidences.max(axis=1), threshold)

    def settle(self, nearest: Ints, top: Floats, threshold: float) -> Verdicts:
        return Verdicts(np.where((top < threshold) | self.dismissed[nearest], NO_INTENT, nearest), nearest, top)

    def intents_of_clusters(self) -> Ints:
        """Follows merges; of a split, the parent."""
        return np.array([self.index[self.parts.owner(part).id] for part in self.cluster_intents])

    def depends_on_text(self, clusters: Ints, keys: Ints) -> Mask:
        """Where a text's cluster does not settle its intent: it was moved, or its intent was split."""
        owners = np.array(self.cluster_intents, dtype=object)
        depends = np.zeros(len(keys), dtype=bool)
        for edit in self._reroutings:
            if isinstance(edit, Merge):
                owners[np.isin(owners, edit.intent_ids)] = edit.into
            elif isinstance(edit, Move):
                depends |= np.isin(keys, edit.keys)
            else:
                depends |= (owners == edit.intent_id)[clusters]
        return depends


def changes(old: Taxonomy, before: Verdicts, new: Taxonomy, after: Verdicts) -> tuple[Ints, set[str]]:
    """The texts whose verdict differs, and the ids of the intents that have gained or lost texts."""
    gone = len(new.intents)
    renumbered = np.array([*(new.index.get(intent.id, gone) for intent in old.intents), NO_INTENT])
    moved = (renumbered[before.nearest] != after.nearest) | (before.confidences != after.confidences)
    touched = np.union1d(renumbered[before.nearest[moved]], after.nearest[moved])
    changed = np.flatnonzero(moved | (renumbered[before.intents] != after.intents))
    return changed, {new.intents[index].id for index in touched if index != gone}
