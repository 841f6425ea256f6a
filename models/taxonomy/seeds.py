"""The clusters that are settled before training: one for each label or declared name, and those of edited intents.

An edited intent is kept by force: its members join the training as if they had labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly, unit
from models.clustering.kmeans import kinships
from models.taxonomy.decisions import SAMPLE_SIZE
from models.taxonomy.declared import Declared
from models.taxonomy.edits import Split
from models.taxonomy.history import History
from models.taxonomy.inheritance import Base, ids_in_history
from models.taxonomy.intents import Intent, new_intent_id
from models.text.corpus import ABSENT, Corpus, majority, positions
from models.text.names import label_key

MIN_CLUSTER = 3
"""Fewer members than this, from one of the base's clusters, are strays and get no cluster of their own."""
MIN_TAUGHT = 10
"""The texts that it takes to show a method where an intent lies, when the labeled ones may be its least typical."""


@dataclass(frozen=True)
class Seeds:
    intents: list[Intent]
    """The intent of each seed, before any edit. Several seeds can share one."""
    label_intents: dict[str, str]
    of_text: Ints
    """Each text's seed, or UNLABELED."""
    of_label: Ints
    """For each row, the seed of its label, or UNLABELED."""
    pinned: Mask
    """Texts that stay in their seed, by label or by hand. Those without a seed stay in none."""
    moved: Mask
    """Pinned by hand, which outranks a label."""
    formers: list[Intent]
    """The base's parts, with the ids that the history has for them."""
    declared: dict[int, Declared]
    """By seed."""

    def yielding(self, base: Base, embeddings: Floats) -> "Seeds":
        """Where texts inside an edited intent have been labeled since, the members like them are no longer held."""
        of_text = self.of_text.copy()
        is_held = (of_text != UNLABELED) & ~self.pinned
        is_fresh = self.pinned & ~self.moved & (of_text != UNLABELED) & (base.labels == UNLABELED) & (base.parts >= 0)
        for part, seed in np.unique(np.stack([base.parts, of_text])[:, is_fresh], axis=1).T:
            if self.formers[part].id == self.intents[seed].id:
                continue
            inside = base.parts == part
            labeled, held = inside & is_fresh & (self.of_text == seed), np.flatnonzero(inside & is_held)
            if len(held):
                to_labeled = embeddings[held] @ unit(embeddings[labeled].sum(axis=0))
                of_text[held[to_labeled > kinships(embeddings[held], self.of_text[held])]] = UNLABELED
        return replace(self, of_text=of_text)

    def without(self, texts: Mask, *, pin: bool) -> "Seeds":
        """With these texts in no seed, and if `pin`, held out of every cluster."""
        return replace(self, of_text=np.where(texts, UNLABELED, self.of_text), pinned=self.pinned | (texts & pin))


def seeds_of(corpus: Corpus, history: History, base: Base | None, declared: Sequence[Declared] = ()) -> Seeds:
    sower = _Sower(corpus, history, base)
    of_label = sower.sow_labels()
    by_seed = sower.sow_names(declared)
    of_text = majority(corpus.row_texts, of_label, len(corpus.texts))
    moved = sower.sow_placings(of_text)
    pinned = moved | (of_text != UNLABELED)
    for part in filter(history.is_decided, history.parts):
        sower.anchor(part, of_text, pinned)
    if base:
        sower.reinforce_labels(base, of_text, pinned)

    # A labeled row follows its text to another cluster of the same intent.
    parts = np.array([*(intent.id for intent in sower.intents), None])
    of_row = of_text[corpus.row_texts]
    of_label = np.where(parts[of_label] == parts[of_row], of_row, of_label)
    return Seeds(sower.intents, sower.label_intents, of_text, of_label, pinned, moved, sower.formers, by_seed)


class _Sower:
    def __init__(self, corpus: Corpus, history: History, base: Base | None) -> None:
        self.corpus, self.history, self.base = corpus, history, base
        self.intents: list[Intent] = []
        self.label_intents: dict[str, str] = {}
        self.first_seeds: dict[str, int] = {}
        self.base_ids = ids_in_history(base.taxonomy, base.parts, corpus.keys, history) if base else {}
        self.formers = [replace(part, id=self.base_ids[part.id]) for part in base.unedited()] if base else []
        self.base_labels = {
            label: self.base_ids[part] for label, part in (base.taxonomy.label_intents.items() if base else ())
        }
        self.unedited = history.first_seen.copy()
        # Where the base has an edit built in, only the history knows what was there before.
        self.unedited.update((each.id, each) for each in self.formers if not (each.edited and each.id in history.parts))

    def seed(self, part: str, *, another: bool = False) -> int:
        if another or part not in self.first_seeds:
            self.intents.append(replace(self.unedited[part], edited=self.history.is_decided(part)))
            self.first_seeds.setdefault(part, len(self.intents) - 1)
        return len(self.intents) - 1 if another else self.first_seeds[part]

    def sow_labels(self) -> Ints:
        """Each row's seed. A label set in an intent's name refers to that intent, whatever it is called now."""
        corpus, by_name = self.corpus, self.corpus.row_labels.copy()
        referring: dict[int, str] = {}
        spare_ids: dict[str, str] = {}
        rows = positions(corpus.row_ids, np.fromiter(self.history.labelings, np.int64))
        for row, labeling in zip(rows.tolist(), self.history.labelings.values(), strict=True):
            if row == ABSENT or not (labeling.intent_id and labeling.label):
                continue
            if (part := self.history.own_id(labeling.intent_id)) in self.base_ids or self.history.is_decided(part):
                referring[row] = self.base_ids.get(part, part)
            else:
                spare_ids[labeling.label] = part
        by_name[list(referring)] = UNLABELED

        for label in np.unique(by_name[by_name != UNLABELED]):
            name = corpus.label_names[label]
            owner = self._part_of_label(name) or self._respelt(label, by_name)
            self.label_intents[name] = owner or self._new_intent(name, spare_ids.get(name))
        for part in [
            *self.label_intents.values(),
            *sorted(set(referring.values()), key=lambda part: self.unedited[part].name),
        ]:
            self.unedited[part] = replace(self.unedited[part], known=True)
            self.seed(part)

        seeds = [self.first_seeds.get(self.label_intents.get(name, ""), UNLABELED) for name in corpus.label_names]
        of_row: Ints = np.array([*seeds, UNLABELED])[by_name]
        of_row[list(referring)] = [self.first_seeds[part] for part in referring.values()]
        return of_row

    def sow_names(self, declared: Sequence[Declared]) -> dict[int, Declared]:
        """A declared name is a label that need have no rows."""
        labeled = {label_key(label): part for label, part in self.label_intents.items()}
        labeled |= {label_key(intent.name): intent.id for intent in self.intents}
        by_seed = {}
        for each in declared:
            part = labeled.get(label_key(each.name)) or self._part_of_label(each.name) or self._new_intent(each.name)
            self.label_intents[each.name] = part
            self.unedited[part] = replace(self.unedited[part], known=True)
            by_seed[self.seed(part)] = each
        return by_seed

    def sow_placings(self, of_text: Ints) -> Mask:
        """Seed the texts that were placed by hand, unless they were labeled later still. Gives those texts."""
        labeled_at = np.zeros(len(of_text), dtype=np.int64)
        numbers = {row: each.number for row, each in self.history.labelings.items() if each.label}
        rows = positions(self.corpus.row_ids, np.fromiter(numbers, np.int64))
        present = rows != ABSENT
        np.maximum.at(
            labeled_at, self.corpus.row_texts[rows[present]], np.fromiter(numbers.values(), np.int64)[present]
        )

        moved = np.zeros(len(of_text), dtype=bool)
        for number, placing in self.history.placings():
            texts = placing.texts.among(self.corpus)
            texts = texts[labeled_at[texts] < number]
            of_text[texts] = self.seed(placing.intent_id) if placing.intent_id else UNLABELED
            moved[texts] = True
        return moved

    def anchor(self, part: str, of_text: Ints, pinned: Mask) -> None:
        """Seed a part with its members. It gets a cluster for each that it had, as they may lie apart."""
        first = self.seed(part)
        for number, members in enumerate(self._clusters_of(part, pinned)):
            seed = self.seed(part, another=number > 0)
            of_text[evenly(members[~pinned[members]], SAMPLE_SIZE)] = seed
            of_text[members[pinned[members] & (of_text[members] == first)]] = seed

    def reinforce_labels(self, base: Base, of_text: Ints, pinned: Mask) -> None:
        """Where a few labels refer to an intent that a job found, some of its members stand beside them."""
        for index, former in enumerate(self.formers):
            is_named = former.id in self.label_intents.values()
            if former.id in self.first_seeds and not is_named and not self.history.is_decided(former.id):
                seed = self.first_seeds[former.id]
                lacking = max(MIN_TAUGHT - int((of_text == seed).sum()), 0)
                members = np.flatnonzero((base.parts == index) & (of_text == UNLABELED) & ~pinned)
                of_text[evenly(members, lacking)] = seed

    def _clusters_of(self, part: str, pinned: Mask) -> list[Ints]:
        """The members in the base, which are the freshest, or else those that the history kept. Largest first."""
        former_ids = [former.id for former in self.formers]
        sample = self.history.samples[part].among(self.corpus)
        if not self.base or self._is_split_otherwise(part, self.base):
            return [sample]
        if part not in former_ids:
            # A base of the first format has the clusters of a merged intent all under one id.
            siblings = self.history.parts.parts_of(self.history.parts.owner(part).id)
            is_held = np.isin(self.base.parts[sample], np.flatnonzero(np.isin(former_ids, siblings)))
            return [] if 2 * is_held.sum() > len(sample) else [sample]
        members = np.flatnonzero(self.base.parts == former_ids.index(part))
        clusters = self.base.clusters[members]
        found, sizes = np.unique(clusters[~pinned[members]], return_counts=True)
        order = np.argsort(-sizes, kind="stable")
        kept = found[order][sizes[order] >= min(MIN_CLUSTER, sizes.max(initial=0))]
        return [members[clusters == cluster] for cluster in kept]

    def _is_split_otherwise(self, part: str, base: Base) -> bool:
        """Whether the base lacks a split of this part, or holds one that has been undone."""
        return any(
            (decision.number in base.decisions) == bool(decision.undone_at)
            for decision in self.history.decisions
            if isinstance(decision.edits[0], Split) and part in map(self.history.own_id, decision.evidence.outcome)
        )

    def _new_intent(self, name: str, wanted_id: str | None = None) -> str:
        part = wanted_id if wanted_id and wanted_id not in self.unedited else new_intent_id()
        self.unedited[part] = Intent(part, name)
        return part

    def _part_of_label(self, label: str) -> str | None:
        undecided = (part for part in self.formers if not self.history.is_decided(part.id))
        return (
            self.history.part_of_label(label)
            or self.base_labels.get(label)
            or self.history.part_named(label)
            or next((part.id for part in undecided if label_key(part.name) == label_key(label)), None)
            or self.history.part_once_named(label)
        )

    def _respelt(self, label: int, row_labels: Ints) -> str | None:
        """The part of a label that is gone, if this one has taken its place on the same texts."""
        if not self.base:
            return None
        former_labels = self.base.labels[self.corpus.row_texts[row_labels == label]]
        [cluster] = majority(np.zeros_like(former_labels), former_labels, 1)
        if cluster == ABSENT:
            return None
        part = self.base_ids[self.base.taxonomy.cluster_intents[cluster]]
        spellings = [spelling for spelling, owner in self.base_labels.items() if owner == part]
        if not spellings or part in self.label_intents.values() or set(spellings) & set(self.corpus.label_names):
            return None
        if self.unedited[part].name in spellings:
            self.unedited[part] = replace(self.unedited[part], name=self.corpus.label_names[label])
        return part
