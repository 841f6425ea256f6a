"""Replays a corpus's decisions in order, on whichever models they were made."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from models.taxonomy.decisions import SAMPLE_SIZE, Decision, Labelings, Placing, Sighting, Texts
from models.taxonomy.edits import Create, Describe, Edit, Marking, Merge, Move, Rename, Split
from models.taxonomy.intents import Intent, Intents
from models.text.names import label_key

MIN_OVERLAP = 0.5
"""Intents of two models are the same one when their members agree with this F1."""


class History:
    """Models with no common base give one intent different ids. Here it has the id under which it was first seen."""

    def __init__(self, decisions: Iterable[Decision] = (), labelings: Labelings | None = None) -> None:
        self.decisions, self.labelings = list(decisions), labelings or {}
        self.parts = Intents()
        self.first_seen: dict[str, Intent] = {}
        self.samples: dict[str, Texts] = {}
        self.edits: list[tuple[Decision, Edit]] = []
        """Those in force, with this history's ids."""
        self._aliases: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        self._former_names: dict[str, str] = {}
        self._sample_keys: list[tuple[str, list[int]]] = []
        self._samples_with: defaultdict[int, list[int]] = defaultdict(list)
        for decision in self.decisions:
            for sighting in decision.evidence.sightings:
                self._meet(sighting)
            self._meet_new_parts(decision)
            if not decision.undone_at:
                self._apply(decision)

    def own_id(self, part: str) -> str:
        return self._aliases.get(part, part)

    def is_decided(self, part: str) -> bool:
        return part in self.parts and self.parts.owner(part).edited

    def recognise(self, sighting: Sighting, other_than: Collection[str] = ()) -> str:
        """The id of the decided part that is the sighted one, or else the sighted one's own."""
        if (part := self.own_id(sighting.intent.id)) in self.parts:
            return part
        by_label = [self._labels[label] for label in sighting.labels if label in self._labels]
        candidates = [*by_label, *self._overlapping(sighting.sample.keys)]
        return next((each for each in candidates if self.is_decided(each) and each not in other_than), part)

    def part_of_label(self, label: str) -> str | None:
        """The decided part that a label stood for when that part was edited."""
        return self._if_decided(self._labels.get(label))

    def part_named(self, name: str) -> str | None:
        names = {label_key(intent.name): intent.id for intent in self.parts.live() if intent.edited}
        return names.get(label_key(name))

    def part_once_named(self, name: str) -> str | None:
        return self._if_decided(self._former_names.get(label_key(name)))

    def placings(self) -> list[tuple[int, Placing]]:
        """The texts that people have placed by hand, each with its decision's number, oldest first."""
        placed = [
            (decision.number, replace(placing, intent_id=placing.intent_id and self.own_id(placing.intent_id)))
            for decision, _ in self.edits
            for placing in decision.evidence.placings
        ]
        rejected: defaultdict[int, list[int]] = defaultdict(list)
        for row, labeling in self.labelings.items():
            if labeling.none_of_these:
                rejected[labeling.number].append(row)
        placed += [(number, Placing(None, Texts([], rows))) for number, rows in rejected.items()]
        return sorted(placed, key=lambda each: each[0])

    def decided_after(self, number: int) -> Texts:
        """The texts that have been placed or labeled since a decision."""
        placed = [placing.texts for later, placing in self.placings() if later > number]
        labeled = [row for row, labeling in self.labelings.items() if labeling.number > number and labeling.label]
        return Texts(
            [key for each in placed for key in each.keys], [*labeled, *(row for each in placed for row in each.rows)]
        )

    def _if_decided(self, part: str | None) -> str | None:
        return part if part and self.is_decided(part) else None

    def _meet(self, sighting: Sighting) -> None:
        part = self._aliases[sighting.intent.id] = self.recognise(sighting)
        if part not in self.parts:
            self.parts[part] = self.first_seen[part] = replace(sighting.intent, edited=False)
            self._remember(part, sighting.sample)
        self._labels.update(dict.fromkeys(sighting.labels, part))
        self._former_names[label_key(sighting.intent.name)] = part

    def _meet_new_parts(self, decision: Decision) -> None:
        """Those of an undone edit too, since an edit to another model may rest on one."""
        for edit in decision.edits:
            for part, name in edit.parts.items() if isinstance(edit, Split) else ():
                self.parts[part] = self.first_seen[part] = Intent(part, name)
                self.samples[part] = decision.evidence.outcome[part]
            if isinstance(edit, Create):
                part = edit.intent_id
                self.parts[part] = self.first_seen[part] = Intent(part, edit.name, known=True)
                self.samples[part] = decision.evidence.placings[0].texts

    def _apply(self, decision: Decision) -> None:
        for edit in filter(None, map(self._in_own_terms, decision.edits)):
            edit.revise(self.parts)
            self.edits.append((decision, edit))
            for part, sample in decision.evidence.outcome.items():
                self._remember(self.own_id(part), sample)

    def _in_own_terms(self, edit: Edit) -> Edit | None:
        """None for an edit whose intent was merged away on another model, and so is no longer there to change."""
        if isinstance(edit, Merge):
            into = self._owner_id(edit.into)
            merged = [owner for owner in dict.fromkeys(map(self._owner_id, edit.intent_ids)) if owner != into]
            return Merge(merged, into)
        if isinstance(edit, Move):
            return replace(edit, intent_id=edit.intent_id and self._owner_id(edit.intent_id))
        parts = [part for part in map(self.own_id, edit.named()) if self._is_live(part)]
        if isinstance(edit, Marking):
            return replace(edit, intent_ids=parts) if parts else None
        assert isinstance(edit, Rename | Describe | Split)
        return replace(edit, intent_id=parts[0]) if parts else None

    def _is_live(self, part: str) -> bool:
        return part in self.parts and part not in self.parts.merged_into

    def _owner_id(self, part: str) -> str:
        return self.parts.owner(self.own_id(part)).id

    def _remember(self, part: str, sample: Texts) -> None:
        self.samples[part] = sample
        for key in sample.keys:
            self._samples_with[key].append(len(self._sample_keys))
        self._sample_keys.append((part, sample.keys))

    def _overlapping(self, keys: list[int]) -> list[str]:
        """The parts that have had about these members, the likest first."""
        overlaps = []
        for number, shared in Counter(each for key in keys for each in self._samples_with.get(key, ())).items():
            part, other = self._sample_keys[number]
            # A full sample says nothing of the keys beyond its last.
            last = min((sample[-1] for sample in (keys, other) if len(sample) >= SAMPLE_SIZE), default=2**63)
            overlaps.append((2 * shared / (bisect_right(keys, last) + bisect_right(other, last)), part))
        return [part for overlap, part in sorted(overlaps, reverse=True) if overlap > MIN_OVERLAP]
