"""The one rule that turns a text's cluster confidences into its intent, for stored and live texts alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from secrets import token_hex

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.taxonomy.edits import Board, Edit, Intent, Intents, Merge, Move, Points, Split

NO_INTENT = -1


def new_intent_id() -> str:
    return f"int_{token_hex(6)}"


@dataclass(frozen=True)
class Decisions:
    """For each text, indexes into `Taxonomy.intents`."""

    intents: Ints
    """NO_INTENT for "none of these"."""
    nearest: Ints
    confidences: Floats


class Taxonomy:
    """A job's intents with the user's edits applied. Raises ModelError if an edit does not fit those before it."""

    def __init__(self, found: Sequence[Intent], cluster_intents: Sequence[str], edits: Sequence[Edit] = ()) -> None:
        self.found, self.cluster_intents, self.edits = found, cluster_intents, edits
        intents = Intents((intent.id, intent) for intent in found)
        for edit in edits:
            edit.revise(intents)
        self._reroutings = [edit for edit in edits if isinstance(edit, Merge | Split | Move)]
        self.intents = list(intents.values())
        self.index = {intent.id: index for index, intent in enumerate(self.intents)}
        self.dismissed = np.array([intent.dismissed for intent in self.intents])

        # A column for each cluster, then for each part of a split. An intent lives in its first column.
        parts = [part for edit in edits if isinstance(edit, Split) for part in edit.parts]
        self._column_intents = [*cluster_intents, *parts]
        self._columns = {intent_id: column for column, intent_id in reversed(list(enumerate(self._column_intents)))}
        self._further_columns = [
            (self._columns[intent_id], column)
            for column, intent_id in enumerate(cluster_intents)
            if self._columns[intent_id] != column
        ]
        self._live_columns = np.array([self._columns[intent_id] for intent_id in intents])

    def with_edits(self, edits: Sequence[Edit]) -> "Taxonomy":
        return Taxonomy(self.found, self.cluster_intents, edits)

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

    def decide(self, confidences: Floats, threshold: float) -> Decisions:
        return self.settle(confidences.argmax(axis=1), confidences.max(axis=1), threshold)

    def settle(self, nearest: Ints, top: Floats, threshold: float) -> Decisions:
        return Decisions(np.where((top < threshold) | self.dismissed[nearest], NO_INTENT, nearest), nearest, top)

    def depends_on_text(self, clusters: Ints, keys: Ints) -> Mask:
        """Where a text's cluster does not settle its intent: it was moved, or its intent was split."""
        owners, depends = np.array(self.cluster_intents, dtype=object), np.zeros(len(keys), dtype=bool)
        for edit in self._reroutings:
            if isinstance(edit, Merge):
                owners[np.isin(owners, edit.intent_ids)] = edit.into
            else:
                depends |= np.isin(keys, edit.keys) if isinstance(edit, Move) else (owners == edit.intent_id)[clusters]
        return depends

    def intent_of_cluster(self, cluster: int) -> Intent:
        """Follows merges; of a split, the parent."""
        intent_id = self.cluster_intents[cluster]
        for edit in self.edits:
            if isinstance(edit, Merge) and intent_id in edit.intent_ids:
                intent_id = edit.into
        return self.intents[self.index[intent_id]]
