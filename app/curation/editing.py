"""Turns a user's request into an edit, and records it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np

from app.curation.opened import OpenModel
from app.curation.outcomes import outcome_of
from app.errors import ConflictError, InvalidError, NotFoundError, StaleError
from app.formats.text import listed
from app.serving.catalog import Catalog
from app.store import Store, corpora, decisions, edits, members, models, tables
from models.arrays import evenly
from models.clustering import splitting
from models.errors import ModelError
from models.taxonomy.decisions import Evidence
from models.taxonomy.edits import Accept, Create, Describe, Dismiss, Edit, Group, Merge, Move, Rename, Split
from models.taxonomy.intents import new_intent_id
from models.taxonomy.routing import Taxonomy
from models.text.names import label_key

SPLIT_SAMPLE = 5000
MAX_MATCHES = 10_000
LISTED_NAMES = 8


def edit(
    store: Store,
    catalog: Catalog,
    id_or_alias: str,
    action: Callable[["Editor"], tables.Edit],
    revision: int | None = None,
    seen_id: str | None = None,
) -> tables.Edit:
    """Make one edit, provided that the model is still the one that was seen, at `revision`."""
    while True:
        row = models.get(store, id_or_alias)
        if seen_id not in (None, row.id):
            raise StaleError(f"{id_or_alias!r} is now {row.id}, not {seen_id}. Look at that model, then try again.")
        if revision is not None:
            edits.check_revision(row, revision)
        with suppress(edits.OvertakenError):
            return action(Editor(store, catalog, row))


def undo_decision(store: Store, catalog: Catalog, corpus_id: str, number: int) -> None:
    """An edit is undone on its model too, if that is still there."""
    decision = decisions.get(store, corpus_id, number)
    model_id, revision = decision.model_id, decision.model_revision
    if model_id and revision and not decision.undone_at and models.versions(store, [model_id]):
        edit(store, catalog, model_id, lambda editor: editor.undo(revision))
    else:
        decisions.undo(store, corpus_id, number)


class Editor:
    def __init__(self, store: Store, catalog: Catalog, row: tables.Model) -> None:
        self.store, self.catalog, self.row = store, catalog, row
        self.seen_at = corpora.get(store, row.corpus_id).revision
        loaded = catalog.load(row)
        self.opened, self.encoder = OpenModel(store, row, loaded.model), loaded.batcher.encoder
        self.taxonomy = self.opened.taxonomy

    def rename(self, intent_id: str, name: str) -> tables.Edit:
        summary = f"Renamed {self._name(intent_id)} to {name}"
        self._check_free(name, intent_id)
        return self._make(Rename(intent_id, name), summary)

    def describe(self, intent_id: str, description: str | None) -> tables.Edit:
        summary = f"{'Described' if description else 'Reset the description of'} {self._name(intent_id)}"
        return self._make(Describe(intent_id, description), summary)

    def accept(self, intent_ids: list[str]) -> tables.Edit:
        return self._make(Accept(intent_ids), f"Accepted {self._names(intent_ids)} as known")

    def dismiss(self, intent_ids: list[str]) -> tables.Edit:
        return self._make(Dismiss(intent_ids), f"Dismissed {self._names(intent_ids)}")

    def group(self, intent_ids: list[str], group: str | None) -> tables.Edit:
        """A group's name in another case is that group, unless all of it is being renamed."""
        others = [each.group for each in models.intents(self.store, self.row) if each.id not in intent_ids]
        group = next((each for each in others if each and group and label_key(each) == label_key(group)), group)
        names = self._names(intent_ids)
        return self._make(
            Group(intent_ids, group), f"Put {names} in {group}" if group else f"Reset the group of {names}"
        )

    def create(self, name: str, utterance_ids: list[int] | None, q: str | None) -> tables.Edit:
        self._check_free(name)
        keys = self._keys(utterance_ids or members.with_each_match(self.store, self.row, q or "", MAX_MATCHES))
        return self._make(Create(keys, new_intent_id(), name), f"Created {name} from {_texts(keys)}")

    def merge(self, intent_ids: list[str], into: str) -> tables.Edit:
        merged = [intent_id for intent_id in dict.fromkeys(intent_ids) if intent_id != into] or [into]
        return self._make(Merge(merged, into), f"Merged {self._names(merged)} into {self._live_name(into)}")

    def move(self, utterance_ids: list[int], intent_id: str | None) -> tables.Edit:
        keys, target = self._keys(utterance_ids), "none of these" if intent_id is None else self._live_name(intent_id)
        return self._make(Move(keys, intent_id), f"Moved {_texts(keys)} to {target}")

    def split(self, intent_id: str, parts: int) -> tables.Edit:
        summary, entries = f"Split {self._live_name(intent_id)} into {parts}", self.opened.entries
        own = np.flatnonzero(self.opened.verdicts.intents == self.taxonomy.index[intent_id])
        centroids = splitting.split(entries.points_of(evenly(own, SPLIT_SAMPLE)), parts)
        # The part with most of the labeled rows, or else the largest, keeps the id and the name.
        labeled = entries.points_of(own[entries.labeled[own]])
        votes = np.bincount((labeled @ centroids.T).argmax(axis=1), minlength=parts)
        ids = [new_intent_id() for _ in range(parts - 1)]
        ordered = centroids[np.argsort(-votes, kind="stable")]
        return self._make(Split(intent_id, dict(zip(ids, ids, strict=True)), ordered.tolist()), summary)

    def undo(self, revision: int) -> tables.Edit:
        log = edits.in_force(self.store, self.row)
        if revision not in log:
            raise NotFoundError(f"No edit in force has the revision {revision}. An undo cannot itself be undone.")
        refusal = ConflictError(f"A later edit depends on revision {revision}; undo that one first.")
        try:
            taxonomy = Taxonomy.from_json(self.row.taxonomy).extended([log[each] for each in log if each != revision])
        except ModelError as error:
            raise refusal from error
        later_splits = [each for number, each in log.items() if number > revision and isinstance(each, Split)]
        if _count_namesakes(taxonomy) > _count_namesakes(self.taxonomy) or self._spoils(taxonomy, later_splits):
            raise refusal
        outcome = outcome_of(self.opened, taxonomy, self.encoder)
        return self._record(edits.UNDO, {"revision": revision}, f"Undid revision {revision}", None, outcome)

    def _spoils(self, taxonomy: Taxonomy, splits: list[Split]) -> bool:
        """Whether a split would then divide something other than it did, or be left with an empty part."""
        if not splits:
            return False
        present, after = self.taxonomy, self.opened.entries.decide(taxonomy, self.opened.model.threshold)
        filled_before = {present.intents[index].id for index in np.unique(self.opened.verdicts.nearest)}
        emptied = filled_before - {taxonomy.intents[index].id for index in np.unique(after.nearest)}
        return any(
            _divided(present, split) != _divided(taxonomy, split) or emptied & {split.intent_id, *split.parts}
            for split in splits
        )

    def _check_free(self, name: str, own_id: str | None = None) -> None:
        if any(label_key(each.name) == label_key(name) and each.id != own_id for each in self.taxonomy.intents):
            raise InvalidError(f"Another intent is named {name!r}. Choose another name, or merge the two.")

    def _keys(self, utterance_ids: list[int]) -> list[int]:
        entries = members.entries_by_row(self.store, self.row, utterance_ids)
        if missing := sorted(set(utterance_ids) - entries.keys()):
            raise NotFoundError(f"The model has no utterances with the ids {listed(missing)}.")
        keys: list[int] = np.unique(self.opened.entries.keys[list(entries.values())]).tolist()
        return keys

    def _names(self, intent_ids: list[str]) -> str:
        names = list(map(self._name, intent_ids))
        more = f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else ""
        return ", ".join(names[:LISTED_NAMES]) + more

    def _name(self, intent_id: str) -> str:
        return models.intent(self.store, self.row, intent_id).name

    def _live_name(self, intent_id: str) -> str:
        if (intent := models.intent(self.store, self.row, intent_id)).dismissed:
            raise ConflictError(f"{intent.name} is dismissed. Accept it, or undo its dismissal, first.")
        return intent.name

    def _make(self, edit: Edit, summary: str) -> tables.Edit:
        outcome = outcome_of(self.opened, self.taxonomy.extended([edit]), self.encoder)
        if isinstance(edit, Split):  # Its parts have names only now that their members are known.
            names = {id_: each.profile.name for id_, each in outcome.summaries.items() if each.profile}
            edit = replace(edit, parts={part: names[part] for part in edit.parts})
            outcome = replace(outcome, taxonomy=self.taxonomy.extended([edit]))
        evidence = models.witness(self.store, self.row, self.opened.model, self.opened.entries).evidence(edit)
        self._check_other_models(edit, evidence)
        return self._record(edit.kind, asdict(edit), summary, evidence, outcome)

    def _check_other_models(self, edit: Edit, evidence: Evidence) -> None:
        """Refuse an edit that the next job could not keep together with one made on another model."""
        history = self.opened.history
        parts = {each.intent.id: history.recognise(each) for each in evidence.sightings}
        advice = "on another model of this corpus. Run a job, which brings all edits together, and edit its model."
        for intent_id in [] if isinstance(edit, Move) else edit.named():
            if parts[intent_id] in history.parts.merged_into:
                owner = history.parts.owner(parts[intent_id])
                raise ConflictError(f"{self._name(intent_id)} was merged into {owner.name} {advice}")
        if isinstance(edit, Rename | Create) and history.part_named(edit.name) not in (None, parts.get(edit.intent_id)):
            raise ConflictError(f"The name {edit.name!r} was given to another intent {advice}")

    def _record(
        self, kind: str, change: dict[str, object], summary: str, evidence: Evidence | None, outcome: edits.Outcome
    ) -> tables.Edit:
        step = tables.Edit(model_id=self.row.id, revision=self.row.revision + 1, kind=kind, change=change)
        step.summary, step.created_at = summary, tables.now()
        self.catalog.load(edits.record(self.store, self.row, self.seen_at, step, evidence, outcome))
        return step


def _texts(keys: list[int]) -> str:
    return f"{len(keys):,} text{'s' * (len(keys) > 1)}"


def _count_namesakes(taxonomy: Taxonomy) -> int:
    return len(taxonomy.intents) - len({label_key(intent.name) for intent in taxonomy.intents})


def _divided(taxonomy: Taxonomy, split: Split) -> list[str]:
    """The parts of the intent at the time when it was split."""
    earlier = taxonomy.edits[: taxonomy.edits.index(split)]
    return Taxonomy(taxonomy.found, taxonomy.cluster_intents, {}, earlier).parts.parts_of(split.intent_id)
