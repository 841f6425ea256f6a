"""Carries the history's decisions onto a job's fresh clusters, as edits.

Splits, moves and labels from before the job are in its clusters already. Those made while it ran are made again here.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from models.arrays import UNLABELED, Ints, unit
from models.taxonomy.decisions import Decision, Labeling, Texts
from models.taxonomy.edits import Create, Dismiss, Edit, Merge, Move, Points, Rename, Split
from models.taxonomy.history import History
from models.taxonomy.inheritance import ids_in_history
from models.taxonomy.intents import NO_INTENT, Intent, new_intent_id
from models.taxonomy.routing import Taxonomy
from models.text.corpus import Corpus
from models.text.names import label_key


def carry(draft: Taxonomy, history: History, trained_at: int, corpus: Corpus, parts: Ints, points: Points) -> Taxonomy:
    """`draft` has no edits, and was trained at that revision. `parts` and `points` are those of the corpus's texts."""
    # A known intent that has swallowed an edited one is still itself, so its members do not identify it.
    known = [index for index, part in enumerate(draft.parts.values()) if part.known]
    ids = ids_in_history(draft, np.where(np.isin(parts, known), NO_INTENT, parts), corpus.keys, history)
    carrier = _Carrier(history, trained_at, corpus, points)
    for intent in draft.found:
        part = ids[intent.id]
        is_unseeded = history.is_decided(part) and not (intent.edited or intent.known)
        carrier.found[part] = replace(history.first_seen[part] if is_unseeded else intent, id=part, edited=False)
    carrier.label_intents = {label: ids[part] for label, part in draft.label_intents.items()}
    carrier.replay()

    clusters = [ids[part] for part in draft.cluster_intents]
    taxonomy = Taxonomy(list(carrier.found.values()), clusters, carrier.label_intents, carrier.edits)
    return taxonomy.extended(_renames_of_namesakes(taxonomy))


class _Carrier:
    def __init__(self, history: History, trained_at: int, corpus: Corpus, points: Points) -> None:
        self.history, self.trained_at, self.corpus, self.points = history, trained_at, corpus, points
        self.found: dict[str, Intent] = {}
        self.label_intents: dict[str, str] = {}
        self.edits: list[Edit] = []
        self.merged_into: dict[str, str] = {}

    def replay(self) -> None:
        history = self.history
        split_off = {part for _, edit in history.edits if isinstance(edit, Split) for part in edit.parts}
        for part in filter(history.is_decided, history.parts):
            if part not in self.found and part not in split_off:
                self._add(history.first_seen[part], history.samples[part])
        for decision in history.decisions:
            if decision.undone_at and decision.number <= self.trained_at < decision.undone_at:
                self._take_back(decision)

        labelings = self._late_labelings()
        for decision, edit in history.edits:
            while labelings and labelings[0][0].number < decision.number:
                self._label(*labelings.pop(0))
            self._edit(decision, edit)
        for labeling, rows in labelings:
            self._label(labeling, rows)

    def _edit(self, decision: Decision, edit: Edit) -> None:
        if isinstance(edit, Split):
            self._split(decision, edit)
        elif isinstance(edit, Merge):
            self._merge(edit.intent_ids, edit.into)
        elif not isinstance(edit, Move):
            self.edits.append(edit)
        elif decision.number > self.trained_at:
            self._move(decision.evidence.placings[0].texts.among(self.corpus), edit.intent_id)

    def _split(self, decision: Decision, split: Split) -> None:
        parts = {part: name for part, name in split.parts.items() if part not in self.found}
        outcome = decision.evidence.outcome
        if parts:
            staying = [sample for part, sample in outcome.items() if part not in split.parts]
            centroids = [self._centre(staying), *(self._centre([outcome[part]]) for part in parts)]
            self.edits.append(Split(split.intent_id, parts, centroids))

    def _take_back(self, decision: Decision) -> None:
        """Reverse what the job had already learned when it was undone."""
        for edit in decision.edits:
            if isinstance(edit, Split) and (parent := self.history.own_id(edit.intent_id)) in self.found:
                unwanted = [part for part in edit.parts if part in self.found and not self.history.is_decided(part)]
                self._merge(unwanted, parent)
            if (
                isinstance(edit, Create)
                and edit.intent_id in self.found
                and not self.history.is_decided(edit.intent_id)
            ):
                self.edits.append(Dismiss([edit.intent_id]))
        for origin in decision.evidence.origins:
            part = origin.intent_id and self.history.own_id(origin.intent_id)
            texts = np.setdiff1d(
                origin.texts.among(self.corpus), self.history.decided_after(decision.number).among(self.corpus)
            )
            self._move(texts, part if part in self.found else None)

    def _late_labelings(self) -> list[tuple[Labeling, list[int]]]:
        rows: defaultdict[Labeling, list[int]] = defaultdict(list)
        for row, labeling in self.history.labelings.items():
            if labeling.number > self.trained_at and (labeling.label or labeling.none_of_these):
                rows[labeling].append(row)
        return sorted(rows.items(), key=lambda each: each[0].number)

    def _label(self, labeling: Labeling, rows: list[int]) -> None:
        if not len(texts := Texts([], rows).among(self.corpus)):
            return
        part = labeling.label and self._part_of(labeling.label, labeling.intent_id)
        if part in self.found:
            self.found[part] = replace(self.found[part], known=True)
        self._move(texts, part)

    def _part_of(self, label: str, intent_id: str | None) -> str:
        part = intent_id and self.history.own_id(intent_id)
        if part and (part in self.found or self.history.is_decided(part)):
            return part
        named = [*self.label_intents.items(), *((intent.name, intent.id) for intent in self.found.values())]
        part = next((part for name, part in named if label_key(name) == label_key(label)), part or new_intent_id())
        self.found.setdefault(part, Intent(part, label))
        return self.label_intents.setdefault(label, part)

    def _add(self, intent: Intent, members: Texts) -> None:
        """An intent that was edited while the job ran, and that the job did not find, holds its undecided members."""
        self.found[intent.id] = intent
        placed = self.history.decided_after(0).among(self.corpus)
        labeled = np.flatnonzero(self.corpus.text_labels() != UNLABELED)
        self._move(np.setdiff1d(members.among(self.corpus), np.union1d(placed, labeled)), intent.id)

    def _merge(self, parts: list[str], into: str) -> None:
        if parts:
            self.edits.append(Merge(parts, into))
            self.merged_into.update(dict.fromkeys(parts, into))

    def _move(self, texts: Ints, target: str | None) -> None:
        while target in self.merged_into:
            target = self.merged_into[target]
        self.edits.append(Move(self.corpus.keys[texts].tolist(), target))

    def _centre(self, samples: Iterable[Texts]) -> list[float]:
        texts = np.concatenate([sample.among(self.corpus) for sample in samples])
        centre: list[float] = unit(self.points[texts].sum(axis=0, dtype=np.float32)).tolist()
        return centre


def _renames_of_namesakes(taxonomy: Taxonomy) -> list[Rename]:
    """Two people can give one name to two intents, on different models. The later keeps it; the other is numbered."""
    renamed_at = {edit.intent_id: index for index, edit in enumerate(taxonomy.edits) if isinstance(edit, Rename)}
    named = [intent for intent in taxonomy.intents if intent.name]
    names, taken, renames = {intent.name.casefold() for intent in named}, set(), []
    for intent in sorted(named, key=lambda intent: (-renamed_at.get(intent.id, -1), not intent.known)):
        if intent.name.casefold() in taken:
            numbered = (f"{intent.name}_{number}" for number in count(2))
            renames.append(Rename(intent.id, next(name for name in numbered if name.casefold() not in names)))
            names.add(renames[-1].name.casefold())
        taken.add(intent.name.casefold())
    return renames
