"""Turns a user's request into an edit, and records it."""

from dataclasses import replace

import numpy as np

from app.curation.effects import Replay
from app.errors import ConflictError, NotFoundError, StaleError
from app.serving.catalog import Catalog
from app.store import Store, corpora, edits, members, models, tables
from models.arrays import evenly
from models.clustering import splitting
from models.errors import ModelError
from models.taxonomy.edits import Accept, Dismiss, Edit, Merge, Move, Rename, Split
from models.taxonomy.routing import new_intent_id

SPLIT_SAMPLE = 5000


class Editor:
    """Makes one edit to a model, provided that it is still at `revision`."""

    def __init__(
        self, store: Store, catalog: Catalog, id_or_alias: str, revision: int | None, seen_id: str | None
    ) -> None:
        self.store, self.catalog, self.row = store, catalog, models.get(store, id_or_alias)
        if seen_id not in (None, self.row.id):
            raise StaleError(
                f"{id_or_alias!r} is now {self.row.id}, not {seen_id}. Look at that model, then try again."
            )
        if revision is not None:
            edits.check_revision(self.row, revision)
        loaded, self.log = catalog.load(self.row), edits.in_force(store, self.row)
        self.replay = Replay(store, self.row, loaded.model.with_edits(list(self.log.values())), loaded.batcher.encoder)
        self.taxonomy = self.replay.model.taxonomy

    def rename(self, intent_id: str, name: str) -> tables.Edit:
        return self._make(Rename(intent_id, name), f"Renamed {self._name(intent_id)} to {name}")

    def accept(self, intent_id: str) -> tables.Edit:
        return self._make(Accept(intent_id), f"Accepted {self._name(intent_id)} as known")

    def dismiss(self, intent_id: str) -> tables.Edit:
        return self._make(Dismiss(intent_id), f"Dismissed {self._name(intent_id)}")

    def merge(self, intent_ids: list[str], into: str) -> tables.Edit:
        merged = [intent_id for intent_id in dict.fromkeys(intent_ids) if intent_id != into] or [into]
        return self._make(
            Merge(merged, into), f"Merged {', '.join(map(self._name, merged))} into {self._live_name(into)}"
        )

    def move(self, utterance_ids: list[int], intent_id: str | None) -> tables.Edit:
        keys = np.unique(self.replay.placements.keys[members.entries_of(self.store, self.row, utterance_ids)])
        target = "none of these" if intent_id is None else self._live_name(intent_id)
        move = Move(keys.tolist(), intent_id, corpora.get(self.store, self.row.corpus_id).revision)
        return self._make(move, f"Moved {len(keys)} text{'s' * (len(keys) > 1)} to {target}")

    def split(self, intent_id: str, parts: int) -> tables.Edit:
        summary = f"Split {self._live_name(intent_id)} into {parts}"
        entries = np.flatnonzero(self.replay.decisions.intents == self.taxonomy.index[intent_id])
        centroids = splitting.split(self.replay.placements.points_of(evenly(entries, SPLIT_SAMPLE)), parts)
        # The part with most of the labeled rows, or else the largest, keeps the id and the name.
        labeled = entries[self.replay.placements.labeled[entries]]
        votes = np.bincount((self.replay.placements.points_of(labeled) @ centroids.T).argmax(axis=1), minlength=parts)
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
        return self._record(
            edits.UNDO, {"revision": revision}, f"Undid revision {revision}", self.replay.effect(taxonomy)
        )

    def _name(self, intent_id: str) -> str:
        return models.intent(self.store, self.row, intent_id).name

    def _live_name(self, intent_id: str) -> str:
        if (intent := models.intent(self.store, self.row, intent_id)).dismissed:
            raise ConflictError(f"{intent.name} is dismissed. Accept it, or undo its dismissal, first.")
        return intent.name

    def _make(self, edit: Edit, summary: str) -> tables.Edit:
        effect = self.replay.effect(self.taxonomy.with_edits([*self.log.values(), edit]))
        if isinstance(edit, Split):  # Its parts have names only now that their members are known.
            names = {id_: each.description.name for id_, each in effect.profiles.items() if each.description}
            edit = replace(edit, parts={part: names[part] for part in edit.parts})
            effect = replace(effect, taxonomy=self.taxonomy.with_edits([*self.log.values(), edit]))
        return self._record(edit.kind, edit.fields(), summary, effect)

    def _record(self, kind: str, change: dict[str, object], summary: str, effect: edits.Effect) -> tables.Edit:
        entry = tables.Edit(
            model_id=self.row.id, revision=self.row.revision + 1, kind=kind, change=change, summary=summary
        )
        self.catalog.load(edits.record(self.store, entry, effect))
        return entry
