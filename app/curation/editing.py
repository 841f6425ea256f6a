"""Makes an edit: replays the log with it, and rewrites the members and intents that come out differently."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from app.errors import ConflictError, NotFoundError
from app.serving.catalog import Catalog
from app.store import Store, edits, members, models, results, tables
from models import splitting
from models.arrays import Ints, evenly
from models.cleaning import clean
from models.edits import Accept, Dismiss, Edit, Merge, Move, Rename, Split
from models.errors import ModelError
from models.placements import Placements
from models.profiles import profile
from models.taxonomy import Decisions, Taxonomy, new_intent_id

SPLIT_SAMPLE = 5000


class Editor:
    """Makes one edit to a model, provided that it is still at `revision`."""

    def __init__(self, store: Store, catalog: Catalog, id_or_alias: str, revision: int | None) -> None:
        self.store, self.catalog, self.row = store, catalog, models.get(store, id_or_alias)
        if revision is not None:
            edits.check_revision(self.row, revision)
        loaded, self.log = catalog.load(self.row), edits.in_force(store, self.row)
        self.encoder, self.model = loaded.batcher.encoder, loaded.model.with_edits(list(self.log.values()))
        self.taxonomy = self.model.taxonomy

    def rename(self, intent_id: str, name: str) -> tables.Edit:
        return self._make(Rename(intent_id, name), f"Renamed {self._name(intent_id)} to {name}")

    def accept(self, intent_id: str) -> tables.Edit:
        return self._make(Accept(intent_id), f"Accepted {self._name(intent_id)} as known")

    def dismiss(self, intent_id: str) -> tables.Edit:
        return self._make(Dismiss(intent_id), f"Dismissed {self._name(intent_id)}")

    def merge(self, intent_ids: list[str], into: str) -> tables.Edit:
        merged = [intent_id for intent_id in dict.fromkeys(intent_ids) if intent_id != into] or [into]
        return self._make(Merge(merged, into), f"Merged {', '.join(map(self._name, merged))} into {self._name(into)}")

    def move(self, utterance_ids: list[int], intent_id: str | None) -> tables.Edit:
        keys = np.unique(self.placements.keys[members.entries_of(self.store, self.row, utterance_ids)])
        target = "none of these" if intent_id is None else self._name(intent_id)
        return self._make(Move(keys.tolist(), intent_id), f"Moved {len(keys)} text{'s' * (len(keys) > 1)} to {target}")

    def split(self, intent_id: str, parts: int) -> tables.Edit:
        summary = f"Split {self._name(intent_id)} into {parts}"
        entries = np.flatnonzero(self.decisions.intents == self.taxonomy.index[intent_id])
        centroids = splitting.split(self.placements.points_of(evenly(entries, SPLIT_SAMPLE)), parts)
        # The part with most of the labeled rows, or else the largest, keeps the id and the name.
        labeled = np.intersect1d(entries, members.labeled_entries(self.store, self.row)).astype(np.int64)
        votes = np.bincount((self.placements.points_of(labeled) @ centroids.T).argmax(axis=1), minlength=parts)
        ids = [new_intent_id() for _ in range(parts - 1)]
        ordered = centroids[np.argsort(-votes, kind="stable")]
        return self._make(Split(intent_id, dict(zip(ids, ids, strict=True)), ordered.tolist()), summary)

    def undo(self, revision: int) -> tables.Edit:
        if revision not in self.log:
            raise NotFoundError(f"No edit in force has the revision {revision}. An undo cannot itself be undone.")
        try:
            taxonomy = self.taxonomy.with_edits([edit for other, edit in self.log.items() if other != revision])
        except ModelError as error:
            raise ConflictError(f"A later edit depends on revision {revision}; undo that one first.") from error
        return self._record(edits.UNDO, {"revision": revision}, f"Undid revision {revision}", self._effect(taxonomy))

    @cached_property
    def placements(self) -> Placements:
        return models.load_placements(self.store, self.row)

    @cached_property
    def decisions(self) -> Decisions:
        return self.placements.decide(self.taxonomy, self.model.threshold)

    def _name(self, intent_id: str) -> str:
        return models.intent(self.store, self.row, intent_id).name

    def _make(self, edit: Edit, summary: str) -> tables.Edit:
        effect = self._effect(self.taxonomy.with_edits([*self.log.values(), edit]))
        if isinstance(edit, Split):  # Its parts have names only now that their members are known.
            names = {
                intent.id: each.naming(intent).name
                for intent, each in zip(effect.taxonomy.intents, effect.profiles, strict=True)
            }
            edit = replace(edit, parts={part: names[part] for part in edit.parts})
            effect = replace(effect, taxonomy=self.taxonomy.with_edits([*self.log.values(), edit]))
        return self._record(edit.kind, edit.fields(), summary, effect)

    def _record(self, kind: str, change: dict[str, object], summary: str, effect: edits.Effect) -> tables.Edit:
        entry = tables.Edit(
            model_id=self.row.id, revision=self.row.revision + 1, kind=kind, change=change, summary=summary
        )
        self.catalog.load(edits.record(self.store, entry, effect))
        return entry

    def _effect(self, taxonomy: Taxonomy) -> edits.Effect:
        before, after = self.decisions, self.placements.decide(taxonomy, self.model.threshold)
        renumbered = np.array(
            [*(taxonomy.index.get(intent.id, len(taxonomy.intents)) for intent in self.taxonomy.intents), -1]
        )
        moved = (renumbered[before.nearest] != after.nearest) | (before.confidences != after.confidences)
        changed = np.flatnonzero(moved | (renumbered[before.intents] != after.intents))
        touched = {*renumbered[before.nearest[moved]].tolist(), *after.nearest[moved].tolist()}
        described = {
            intent.id
            for index, intent in enumerate(taxonomy.intents)
            if index in touched or intent.id not in self.taxonomy.index
        }
        example_ids: dict[int, int] = {}

        def texts_of(entries: Ints) -> dict[int, str]:
            rows = members.of_entries(self.store, self.row, entries.tolist())
            example_ids.update((entry, row.id) for entry, row in rows.items())
            return {entry: clean(row.text) for entry, row in rows.items()}

        unnamed = [replace(each, name="") if each.name == each.id else each for each in taxonomy.intents]
        profiles = profile(
            unnamed,
            self.placements,
            after,
            described,
            texts_of,
            lambda _, texts: self.encoder.embed(texts),
            self.encoder,
        )
        verdicts = zip(changed.tolist(), results.verdicts(taxonomy, after, changed), strict=True)
        return edits.Effect(taxonomy, profiles, example_ids, verdicts)
