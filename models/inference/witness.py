"""Writes down what an edit's ids and keys stand for, so that other models can follow it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.arrays import Ints
from models.inference.entries import Entries
from models.inference.model import IntentModel
from models.taxonomy.decisions import Evidence, Placing, Sighting, Texts, sample_of
from models.taxonomy.edits import Edit, Move, Split
from models.taxonomy.intents import NO_INTENT
from models.taxonomy.routing import Taxonomy


@dataclass(frozen=True)
class Witness:
    """A model as it is just before the edit."""

    model: IntentModel
    entries: Entries
    n_texts: int
    """The entries after these repeat a text, for a label that lost the vote on it."""
    rows_of: Callable[[list[int]], list[int]]
    """The ids of rows that have some entries' texts."""

    def evidence(self, edit: Edit) -> Evidence:
        before = self.model.taxonomy
        parts = [part for intent_id in edit.named() for part in before.parts.parts_of(intent_id)]
        sightings = self.sightings(parts)
        if isinstance(edit, Move):
            moved = np.flatnonzero(np.isin(self.entries.keys[: self.n_texts], edit.keys))
            origins = self.placings(before, moved)
            return Evidence(sightings, placings=[Placing(edit.intent_id, self._texts(moved))], origins=origins)
        if isinstance(edit, Split):
            after = before.extended([edit])
            is_held = self.entries.labeled | np.isin(self.entries.keys, self.model.moved_keys())
            placings = self.placings(after, np.flatnonzero(is_held[: self.n_texts]), only=list(edit.parts))
            return Evidence(sightings, self._samples(after, [*parts, *edit.parts]), placings)
        return Evidence(sightings)

    def sightings(self, parts: list[str]) -> list[Sighting]:
        taxonomy = self.model.taxonomy
        return [Sighting.of(taxonomy, part, sample) for part, sample in self._samples(taxonomy, parts).items()]

    def placings(self, taxonomy: Taxonomy, chosen: Ints, only: list[str] | None = None) -> list[Placing]:
        """Where these entries are."""
        parts, ids = self.entries.at(chosen).parts(taxonomy, self.model.threshold), list(taxonomy.parts)
        groups = {None if part == NO_INTENT else ids[part]: chosen[parts == part] for part in np.unique(parts)}
        return [Placing(part, self._texts(own)) for part, own in groups.items() if only is None or part in only]

    def _samples(self, taxonomy: Taxonomy, parts: list[str]) -> dict[str, Texts]:
        of_text, ids = self.entries.parts(taxonomy, self.model.threshold)[: self.n_texts], list(taxonomy.parts)
        samples = {}
        for part in parts:
            own = np.flatnonzero(of_text == ids.index(part))
            samples[part] = self._texts(own[sample_of(self.entries.keys[own])])
        return samples

    def _texts(self, chosen: Ints) -> Texts:
        return Texts(self.entries.keys[chosen].tolist(), self.rows_of(chosen.tolist()))
