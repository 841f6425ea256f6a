"""Carries ids, names and edits from a base model into the next job.

An intent that a user has edited is kept by force: its members join the training as if they had labels.
Every other intent is found afresh, and inherits from the one with which it shares most members.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import UNLABELED, Ints, Mask, evenly
from models.inference.entries import Entries
from models.inference.model import NO_CLUSTER, Model
from models.taxonomy.edits import Intent, Move
from models.taxonomy.routing import NO_INTENT, new_intent_id
from models.text.corpus import ABSENT, Corpus, majority, positions

NEW_LABEL = -2
MAX_ANCHORS = 300
MIN_CELL = 3
MIN_OVERLAP = 0.5


@dataclass(frozen=True)
class Base:
    model: Model
    """With its edits."""
    placements: Entries
    relabeled_at: Ints | int = 0
    """For each text of the new job, the corpus's revision that last set its label since the base, or 0."""


@dataclass
class Seeds:
    """The clusters that are settled before training: one for each label, then those of edited intents."""

    names: list[str]
    intents: list[Intent]
    """The intent of each seed; several seeds can share one."""
    of_text: Ints
    """Each text's seed, or UNLABELED."""
    pinned: Mask
    """Texts that stay in their seed, by label or by edit. Those without a seed stay in none."""
    moved: Mask
    """Pinned by an edit."""
    former_intents: list[Intent] = field(default_factory=list)
    former_of_text: Ints | None = None
    """Each text's index in `former_intents`, NO_INTENT, or a number past their end for a new text."""

    def add(self, intent: Intent) -> int:
        self.names.append(intent.name)
        self.intents.append(intent)
        return len(self.intents) - 1


@dataclass(frozen=True)
class Past:
    """What the base made of the new job's texts and labels. Clusters and intents are numbered as in the base."""

    is_old: Mask
    labels: Ints
    clusters: Ints
    owners: Ints
    """Each text's intent, dismissed or not, or NO_INTENT."""
    label_clusters: Ints
    label_owners: Ints


def seeds_of(corpus: Corpus, base: Base | None) -> Seeds:
    labels = corpus.text_labels()
    intents = [Intent(new_intent_id(), label, known=True) for label in corpus.label_names]
    seeds = Seeds(list(corpus.label_names), intents, labels.copy(), labels != UNLABELED, np.zeros(len(labels), bool))
    if base:
        past, formers = _recall(seeds, corpus, base), base.model.taxonomy.intents
        seeds.former_intents, seeds.former_of_text = formers, np.where(past.is_old, past.owners, len(formers))
        _carry_moves(seeds, corpus, base, past)
        for index in np.flatnonzero([former.edited for former in formers]):
            _anchor(seeds, base.model, past, int(index))
    return seeds


def _recall(seeds: Seeds, corpus: Corpus, base: Base) -> Past:
    taxonomy, placements, threshold = base.model.taxonomy, base.placements, base.model.threshold
    order = np.argsort(placements.keys, kind="stable")
    found = positions(placements.keys[order], corpus.keys)
    is_old, entries = found != ABSENT, order[found]
    label_clusters = _carry_labels(seeds, base, np.where(is_old, placements.labels[entries], UNLABELED))
    decisions = placements.decide(taxonomy, threshold)
    return Past(
        is_old=is_old,
        labels=placements.labels[entries],
        clusters=placements.clusters[entries],
        owners=np.where(is_old & (decisions.confidences[entries] >= threshold), decisions.nearest[entries], NO_INTENT),
        label_clusters=label_clusters,
        label_owners=np.array([taxonomy.index.get(intent.id, NO_INTENT) for intent in seeds.intents], dtype=np.int64),
    )


def _carry_labels(seeds: Seeds, base: Base, former_labels: Ints) -> Ints:
    """Give labels the intents that they had, and return the cluster that each had in the base, or NEW_LABEL."""
    taxonomy, former = base.model.taxonomy, base.model.label_clusters
    named = {intent.name.casefold(): intent for intent in taxonomy.intents}
    vanished = {cluster: label for label, cluster in former.items() if label not in seeds.names}
    labeled = seeds.of_text != UNLABELED
    usual = majority(seeds.of_text[labeled], former_labels[labeled], len(seeds.names))
    clusters = np.array([former.get(label, NEW_LABEL) for label in seeds.names], dtype=np.int64)
    for seed, label in enumerate(seeds.names):
        if label in former:
            seeds.intents[seed] = taxonomy.intent_of_cluster(former[label])
        elif label.casefold() in named:
            seeds.intents[seed] = replace(named[label.casefold()], name=label, known=True, dismissed=False)
        elif old_spelling := vanished.pop(usual[seed], None):  # Its texts had a label that is gone: it is that one.
            clusters[seed], intent = usual[seed], taxonomy.intent_of_cluster(usual[seed])
            seeds.intents[seed] = replace(intent, name=label) if intent.name == old_spelling else intent
    return clusters


def _carry_moves(seeds: Seeds, corpus: Corpus, base: Base, past: Past) -> None:
    """Of an edit and a label, the later one holds. A label that changed with no record came with an import."""
    labels, labeled = seeds.of_text, seeds.of_text != UNLABELED
    same_label = past.is_old & labeled & (np.append(past.label_clusters, NEW_LABEL)[labels] == past.labels)
    overruled = same_label & (np.append(past.label_owners, NO_INTENT)[labels] != past.owners)
    label_is_later = labeled & np.where(base.relabeled_at, base.relabeled_at > _moved_at(corpus, base), ~same_label)
    seeds.moved = (overruled | np.isin(corpus.keys, base.model.moved_keys())) & ~label_is_later
    seeds.pinned |= seeds.moved
    seeds.of_text[seeds.moved] = UNLABELED


def _anchor(seeds: Seeds, model: Model, past: Past, index: int) -> None:
    """Seed an edited intent with its members. A merged one keeps a cluster for each part, as they may lie apart."""
    former = model.taxonomy.intents[index]
    intent = next((seeded for seeded in seeds.intents if seeded.id == former.id), former)
    # A borrowed label names the intent, but the base was not trained on it. As one more cluster, it would be a rival.
    borrowed = (past.label_clusters == NEW_LABEL) | (model.sources[past.label_clusters.clip(min=0)] == NO_CLUSTER)
    spare, trained = (np.flatnonzero((past.label_owners == index) & kind).tolist() for kind in (borrowed, ~borrowed))
    borrowing = np.isin(seeds.of_text, spare)
    if trained:
        seeds.of_text[borrowing], spare = trained[0], []
    seed_of_cell = {past.label_clusters[label]: label for label in trained}

    free = (past.owners == index) & ~seeds.pinned
    cells, sizes = np.unique(past.clusters[free], return_counts=True)
    for cell in cells[sizes >= min(MIN_CELL, sizes.max(initial=0))]:
        if cell not in seed_of_cell:
            seed_of_cell[cell] = spare.pop() if spare else seeds.add(intent)
        in_cell = past.is_old & (past.clusters == cell)
        anchors = evenly(np.flatnonzero(free & in_cell), MAX_ANCHORS)
        seeds.of_text[anchors] = seeds.of_text[borrowing & in_cell] = seed_of_cell[cell]

    if intent not in seeds.intents:
        seeds.add(intent)
    seeds.of_text[(past.owners == index) & seeds.moved] = trained[0] if trained else seeds.intents.index(intent)


def _moved_at(corpus: Corpus, base: Base) -> Ints:
    """For each text, the corpus's revision when an edit of the base last moved it, or 0."""
    revisions = np.zeros(len(corpus.keys), dtype=np.int64)
    for edit in base.model.taxonomy.edits:
        if isinstance(edit, Move):
            revisions[np.isin(corpus.keys, edit.keys)] = edit.corpus_revision
    return revisions


def inherit(intents: list[Intent], of_text: Ints, seeds: Seeds) -> list[Intent]:
    """Give the former intents that no seed holds to the fresh ones that share at least half of their texts (F1)."""
    if seeds.former_of_text is None:
        return intents
    formers = seeds.former_intents
    shared = np.zeros((len(intents) + 1, len(formers) + 1))  # The last row and column are NO_INTENT.
    is_old = seeds.former_of_text < len(formers)
    np.add.at(shared, (of_text[is_old], seeds.former_of_text[is_old]), 1)
    overlap = (2 * shared / np.maximum(shared.sum(axis=0) + shared.sum(axis=1, keepdims=True), 1))[:-1, :-1]
    ids, former_ids = {intent.id for intent in intents}, {former.id for former in formers}
    overlap[[intent.id in former_ids for intent in intents]] = 0
    overlap[:, [former.id in ids for former in formers]] = 0

    heirs = list(intents)
    for heir, former in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[heir, former] >= MIN_OVERLAP:
            heirs[heir] = replace(intents[heir], id=formers[former].id, name=intents[heir].name or formers[former].name)
    return heirs
