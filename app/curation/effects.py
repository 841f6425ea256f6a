"""Works out what a change to the log of edits does to a model's stored members and intents."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from app.store import Store, members, models, results, tables
from app.store.edits import Effect
from models.arrays import Ints
from models.describing.summaries import profile
from models.encoding.runtime import Encoder
from models.inference.entries import Entries
from models.inference.model import Model
from models.taxonomy.routing import NO_INTENT, Decisions, Taxonomy
from models.text.cleaning import clean


class Replay:
    """A model as it is before the change."""

    def __init__(self, store: Store, row: tables.Model, model: Model, encoder: Encoder) -> None:
        self.store, self.row, self.model, self.encoder = store, row, model, encoder

    @cached_property
    def placements(self) -> Entries:
        return models.load_placements(self.store, self.row)

    @cached_property
    def decisions(self) -> Decisions:
        return self.placements.decide(self.model.taxonomy, self.model.threshold)

    def effect(self, taxonomy: Taxonomy) -> Effect:
        """An intent that is named by its id gets a name from its members."""
        present = self.model.taxonomy
        if taxonomy.decides_as(present):
            return Effect(taxonomy)
        before, after = self.decisions, self.placements.decide(taxonomy, self.model.threshold)
        gone = len(taxonomy.intents)
        renumbered = np.array([*(taxonomy.index.get(intent.id, gone) for intent in present.intents), NO_INTENT])
        moved = (renumbered[before.nearest] != after.nearest) | (before.confidences != after.confidences)
        changed = np.flatnonzero(moved | (renumbered[before.intents] != after.intents))
        touched = np.union1d(renumbered[before.nearest[moved]], after.nearest[moved])
        described = {id_ for id_, index in taxonomy.index.items() if index in touched or id_ not in present.index}
        example_ids: dict[int, int] = {}

        def texts_of(entries: Ints) -> dict[int, str]:
            rows = members.of_entries(self.store, self.row, entries.tolist())
            example_ids.update((entry, row.id) for entry, row in rows.items())
            return {entry: clean(row.text) for entry, row in rows.items()}

        intents = [replace(each, name="") if each.name == each.id else each for each in taxonomy.intents]
        profiles = profile(
            intents,
            self.placements,
            after,
            described,
            texts_of,
            lambda _, texts: self.encoder.embed(texts),
            self.encoder,
        )
        return Effect(
            taxonomy,
            profiles,
            example_ids,
            zip(changed.tolist(), results.verdicts(taxonomy, after, changed), strict=True),
        )
