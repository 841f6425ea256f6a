"""Carries ids, names and edits from a base model into the next job.

An intent that a user has edited is kept by force: its surest members, or after a split all, join the training as
if they had labels. Every other intent is found afresh, and inherits from the one with which it shares most members.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Ints, Mask, evenly
from models.edits import Intent, Move
from models.methods.interface import UNLABELED
from models.model import NO_CLUSTER, Model
from models.placements import Placements
from models.taxonomy import NO_INTENT, new_intent_id
from models.texts import ABSENT, Corpus, majority, positions

NEW_LABEL = -2
MAX_ANCHORS = 100
MIN_CELL = 3
MIN_OVERLAP = 0.5


@dataclass(frozen=True)
class Base:
    model: Model
    """With its edits."""
    placements: Placements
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


def seeds_of(corpus: Corpus, base: Base | None) -> Seeds:
    labels = corpus.text_labels()
    intents = [Intent(new_intent_id(), label, known=True) for label in corpus.label_names]
    seeds = Seeds(list(corpus.label_names), intents, labels.copy(), labels != UNLABELED, np.zeros(len(labels), bool))
    if base:
        order = np.argsort(base.placements.keys, kind="stable")
        found = positions(base.placements.keys[order], corpus.keys)
        entries = np.where(found == ABSENT, ABSENT, order[found])
        _carry_edits(seeds, corpus, base, entries, _carry_labels(seeds, base, entries))
    return seeds


def _carry_labels(seeds: Seeds, base: Base, entries: Ints) -> Ints:
    """Give labels the intents that they had, and return the cluster that each had in the base, or NEW_LABEL."""
    taxonomy, former = base.model.taxonomy, base.model.label_clusters
    named = {intent.name.casefold(): intent for intent in taxonomy.intents}
    vanished = {cluster: label for label, cluster in former.items() if label not in seeds.names}
    old = (entries != ABSENT) & (seeds.of_text != UNLABELED)
    usual = majority(seeds.of_text[old], base.placements.labels[entries[old]], len(seeds.names))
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


def _carry_edits(seeds: Seeds, corpus: Corpus, base: Base, entries: Ints, label_clusters: Ints) -> None:
    """`entries` holds each text's entry in the base, or ABSENT."""
    taxonomy, placements, is_old = base.model.taxonomy, base.placements, entries != ABSENT
    decisions = placements.decide(taxonomy, base.model.threshold)
    clusters, confidences = placements.clusters[entries], decisions.confidences[entries]
    owners = np.where(is_old & (confidences >= base.model.threshold), decisions.nearest[entries], NO_INTENT)
    seeds.former_intents, seeds.former_of_text = taxonomy.intents, np.where(is_old, owners, len(taxonomy.intents))

    # Of an edit and a label, the later one holds. A label that changed with no record came with an import.
    labels, labeled = seeds.of_text.copy(), seeds.of_text != UNLABELED
    label_owners = np.array([taxonomy.index.get(intent.id, NO_INTENT) for intent in seeds.intents], dtype=np.int64)
    same_label = is_old & labeled & (np.append(label_clusters, NEW_LABEL)[labels] == placements.labels[entries])
    overruled = same_label & (np.append(label_owners, NO_INTENT)[labels] != owners)
    label_is_later = labeled & np.where(base.relabeled_at, base.relabeled_at > _moved_at(corpus, base), ~same_label)
    seeds.moved = (overruled | np.isin(corpus.keys, base.model.moved_keys())) & ~label_is_later
    seeds.pinned |= seeds.moved
    seeds.of_text[seeds.moved] = UNLABELED

    # Labels that name an intent, but that the base was not trained on.
    borrowed = (label_clusters == NEW_LABEL) | (base.model.sources[label_clusters.clip(min=0)] == NO_CLUSTER)
    for index, former in enumerate(taxonomy.intents):
        if not former.edited:
            continue
        intent = next((seeded for seeded in seeds.intents if seeded.id == former.id), former)
        members = np.flatnonzero(owners == index)
        # A borrowed label joins the intent's clusters. As one more, it would be trained as their rival.
        spare, trained = (np.flatnonzero((label_owners == index) & kind).tolist() for kind in (borrowed, ~borrowed))
        borrowing = np.isin(seeds.of_text, spare)
        if trained:
            seeds.of_text[borrowing], spare = trained[0], []
        # A merged intent keeps a cluster for each of its parts, since they need not lie together.
        cells, sizes = np.unique(clusters[members[~seeds.pinned[members]]], return_counts=True)
        for cell in cells[sizes >= min(MIN_CELL, sizes.max(initial=0))]:
            texts = members[(clusters[members] == cell) & ~seeds.pinned[members]]
            was_split = np.any((clusters == cell) & ~seeds.pinned & (owners != index) & (owners != NO_INTENT))
            if not was_split:  # The border of a split shows only in its doubtful members.
                texts = evenly(
                    texts[np.argsort(-confidences[texts], kind="stable")][: -(-len(texts) // 2)], MAX_ANCHORS
                )
            own_labels = [label for label in trained if label_clusters[label] == cell]
            seed = own_labels[0] if own_labels else spare.pop() if spare else seeds.add(intent)
            seeds.of_text[texts] = seeds.of_text[borrowing & is_old & (clusters == cell)] = seed
        first = trained[0] if trained else seeds.intents.index(intent) if intent in seeds.intents else seeds.add(intent)
        seeds.of_text[members[seeds.moved[members]]] = first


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
