"""From a corpus and its embeddings to a whole model: discover, assign, inherit and describe."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.arrays import UNLABELED, Ints
from models.describing.summaries import Profile, profile
from models.errors import ModelError
from models.inference.entries import Entries
from models.inference.membership import assign
from models.inference.model import Model
from models.methods.discovery import Discovery, discover
from models.methods.interface import Task
from models.taxonomy.edits import Intent
from models.taxonomy.inheritance import Base, Seeds, inherit, seeds_of
from models.taxonomy.routing import Decisions, Taxonomy, new_intent_id
from models.text.corpus import Corpus


@dataclass(frozen=True)
class Built:
    model: Model
    discovery: Discovery
    placements: Entries
    row_entries: Ints
    """For each row of the corpus, its entry in `placements` and `decisions`."""
    decisions: Decisions
    profiles: dict[str, Profile]


def build(corpus: Corpus, task: Task, method: str, parameters: Any, base: Base | None = None) -> Built:
    """Run `task` on the corpus's texts. The base's edits join its labels."""
    seeds = seeds_of(corpus, base)
    room = None if task.n_intents is None else _room(task.n_intents, seeds)
    trained = np.unique(seeds.of_text[seeds.of_text != UNLABELED])
    seeded_task = replace(
        task,
        labels=np.where(seeds.of_text == UNLABELED, UNLABELED, np.searchsorted(trained, seeds.of_text)),
        label_names=[seeds.names[seed] for seed in trained],
        n_intents=None if room is None else len(trained) + room,
        progress=task.progress.part(0, 0.9),
    )
    discovery = discover(seeded_task, method, parameters)
    assigned = assign(corpus, seeds, trained, discovery, room, replace(task, progress=task.progress.part(0.9, 0.95)))

    task.progress.report("describing", 0.95)
    of_cluster = seeds.intents + [Intent(new_intent_id(), "") for _ in assigned.sources[len(seeds.intents) :]]
    draft = Taxonomy(list({intent.id: intent for intent in of_cluster}.values()), [intent.id for intent in of_cluster])
    decisions = assigned.placements.decide(draft, discovery.classifier.threshold)
    intents = inherit(draft.intents, decisions.intents[: len(corpus.texts)], seeds)
    profiles = profile(
        intents,
        assigned.placements,
        decisions,
        described={intent.id for intent in intents},
        texts_of=lambda entries: {entry: corpus.texts[assigned.entry_texts[entry]] for entry in entries.tolist()},
        embeddings_of=lambda entries, _: task.embeddings[assigned.entry_texts[entries]],
        encoder=task.encoder,
    )
    named = [profiles[intent.id].naming(intent) for intent in intents]
    taxonomy = Taxonomy(named, [named[draft.index[intent_id]].id for intent_id in draft.cluster_intents])
    label_clusters = {label: cluster for cluster, label in enumerate(corpus.label_names)}
    model = Model(discovery.classifier, assigned.sources, assigned.pins, label_clusters, taxonomy)
    return Built(model, discovery, assigned.placements, assigned.row_entries, decisions, profiles)


def _room(n_intents: int, seeds: Seeds) -> int:
    """How many new intents may be found."""
    settled = len({intent.id for intent in seeds.intents if not intent.dismissed})
    if settled > n_intents:
        raise ModelError(
            f"n_intents is {n_intents}, but the labels and the base model's edits already make {settled} intents. "
            "Raise n_intents, or set base_model_id to null to leave the edits behind."
        )
    return n_intents - settled
