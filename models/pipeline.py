"""A job, from a corpus and its embeddings to a model: seed, screen, discover, assign, inherit, carry and describe."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly
from models.describing import review
from models.describing.names import NAMELESS
from models.describing.summaries import Summary, summarise
from models.inference.contexts import in_context
from models.inference.entries import Entries
from models.inference.membership import Membership, Scorer, assign
from models.inference.model import IntentModel
from models.inference.reading import LONG_TURN, main_passages
from models.inference.reasons import Unit
from models.inference.screening import Screener, Syllabus
from models.methods.discovery import Discovery, discover, embeddings_by_passages
from models.methods.interface import Task
from models.taxonomy.carrying import carry
from models.taxonomy.history import History
from models.taxonomy.inheritance import NEW_TEXT, Base, inherit
from models.taxonomy.intents import Intent, new_intent_id, room_for_new
from models.taxonomy.routing import Taxonomy, Verdicts
from models.taxonomy.seeds import Seeds, seeds_of
from models.text.conversations import Conversations
from models.text.corpus import ABSENT, Corpus, positions

CHECKED_TEXTS = 20_000


@dataclass(frozen=True)
class Trained:
    """All that takes long. Its model has no edits yet, and its new intents have no names."""

    corpus: Corpus
    conversations: Conversations
    task: Task
    discovery: Discovery
    membership: Membership
    model: IntentModel
    passages: Mapping[int, str]
    """For the texts that one of their parts stands for, that part."""
    ranks: Ints
    """See `Screening.ranks`."""

    def wording(self, text: int) -> str:
        return self.passages.get(text) or self.corpus.texts[text]


@dataclass(frozen=True)
class Result:
    taxonomy: Taxonomy
    verdicts: Verdicts
    """Of the trained model's entries."""
    summaries: dict[str, Summary]


def base_of(corpus: Corpus, model: IntentModel, entries: Entries, decisions: Collection[int]) -> Base:
    found = positions(entries.keys, model.rekeying(corpus.keys), np.argsort(entries.keys, kind="stable"))
    of_entry = (entries.parts(model.taxonomy, model.threshold), entries.clusters, entries.labels)
    return Base(model.taxonomy, decisions, *(np.where(found == ABSENT, NEW_TEXT, each[found]) for each in of_entry))


def train(
    corpus: Corpus,
    conversations: Conversations,
    unit: Unit,
    task: Task,
    method: str,
    parameters: Any,
    history: History,
    base: Base | None,
) -> Trained:
    """The task's labels are made here, from the corpus's and from the history."""
    seeds = seeds_of(corpus, history, base)
    room = room_for_new(task.n_intents, _count_settled(seeds, history))

    wanted = _wanted(seeds, history)
    screener = Screener(corpus, conversations, wanted, rejected=seeds.pinned & ~wanted)
    choose = screener.by_conversation if unit == "conversation" else screener.by_utterance
    syllabus = choose(task.encoder, task.embeddings)

    taught = np.setdiff1d(seeds.of_text[syllabus.texts], [UNLABELED])
    discovery = discover(_task_on(syllabus, task, seeds, taught, room), method, parameters)
    classifier, encoder, embeddings = discovery.classifier, discovery.encoder, task.embeddings
    if discovery.tuned_encoder:
        embeddings = _tuned_embeddings(task, discovery, syllabus.texts)
        if syllabus.reader:  # The tuned encoder alone will serve, and it has learned from requests without context.
            reader = choose(encoder, embeddings).reader
            syllabus = replace(syllabus, reader=reader and reader.without_context())

    shortest = LONG_TURN if syllabus.reader else 0
    mains = main_passages(classifier, corpus.texts, embeddings, encoder.embed, task.progress.part(0.9, 0.93), shortest)
    screening = screener.screen(syllabus, embeddings, mains)
    counts = screening.request_counts(corpus)
    seeds = seeds.without(counts == 0, pin=not syllabus.reader)
    scorer = Scorer(corpus, classifier, embeddings, mains, screening.mean_shifts(corpus))
    membership = assign(scorer, seeds, taught, room, counts, task.progress.part(0.93, 0.95))
    passages = {text: main.text for text, main in mains.items()}
    _doubt_labels(membership, task, passages)
    if syllabus.reader:
        membership = in_context(membership, scorer, screening)

    taxonomy = _draft(seeds, membership, classifier.threshold, base)
    model = IntentModel(classifier, membership.sources, membership.pins, taxonomy, reader=syllabus.reader)
    return Trained(corpus, conversations, task, discovery, membership, model, passages, screening.ranks)


def conclude(trained: Trained, history: History, trained_at: int) -> Result:
    """Apply the history, which may have grown since the revision that the job was trained at, and name the intents."""
    corpus, task, threshold = trained.corpus, trained.task, trained.model.threshold
    entries, entry_texts = trained.membership.entries, trained.membership.entry_texts
    task.progress.report("describing", 0.95)
    parts = entries.parts(trained.model.taxonomy, threshold)[: len(corpus.texts)]
    taxonomy = carry(trained.model.taxonomy, history, trained_at, corpus, parts, entries.points)
    verdicts = entries.decide(taxonomy, threshold)
    summaries = summarise(
        taxonomy.intents,
        entries,
        verdicts,
        described=taxonomy.index,
        texts_of=lambda chosen: {entry: trained.wording(entry_texts[entry]) for entry in chosen.tolist()},
        embeddings_of=lambda chosen, _: embeddings_by_passages(task, entry_texts[chosen], trained.passages),
        encoder=task.encoder,
    )
    names = {intent_id: each.description.name for intent_id, each in summaries.items() if each.description}
    found = [replace(intent, name=intent.name or names.get(intent.id, NAMELESS)) for intent in taxonomy.found]
    taxonomy = Taxonomy(found, taxonomy.cluster_intents, taxonomy.label_intents, taxonomy.edits)
    return Result(taxonomy, verdicts, summaries)


def _count_settled(seeds: Seeds, history: History) -> int:
    owners = [history.parts.owner(seed.id) if seed.edited else seed for seed in seeds.intents]
    return len({owner.id for owner in owners if not owner.dismissed})


def _wanted(seeds: Seeds, history: History) -> Mask:
    """The texts that have an intent by a label or a move, or as members of an edited intent that is not dismissed."""
    is_dismissed = [seed.edited and history.parts.owner(seed.id).dismissed for seed in seeds.intents]
    wanted: Mask = (seeds.of_text != UNLABELED) & (seeds.pinned | ~np.array([*is_dismissed, False])[seeds.of_text])
    return wanted


def _task_on(syllabus: Syllabus, task: Task, seeds: Seeds, taught: Ints, room: int | None) -> Task:
    of_text = seeds.of_text[syllabus.texts]
    return replace(
        task,
        texts=[task.texts[text] for text in syllabus.texts],
        embeddings=syllabus.vectors,
        alone=task.embeddings[syllabus.texts] if syllabus.reader else None,
        labels=np.where(of_text == UNLABELED, UNLABELED, np.searchsorted(taught, of_text)),
        label_names=[seeds.intents[seed].name for seed in taught],
        n_intents=None if room is None else max(len(taught) + room, 1),
        progress=task.progress.part(0, 0.9),
    )


def _tuned_embeddings(task: Task, discovery: Discovery, done: Ints) -> Floats:
    """Of every text. The discovery has those that it learned from."""
    rest = np.setdiff1d(np.arange(len(task.texts)), done)
    if not len(rest):
        return discovery.embeddings
    embeddings = np.empty((len(task.texts), discovery.encoder.width), dtype=np.float32)
    embeddings[done] = discovery.embeddings
    embeddings[rest] = discovery.encoder.embed([task.texts[text] for text in rest], task.progress.part(0.9, 0.9))
    return embeddings


def _doubt_labels(membership: Membership, task: Task, passages: Mapping[int, str]) -> None:
    """Judged in the frozen encoder's space, since training moves a mislabeled text over to its label."""
    entries = membership.entries
    kinds = (entries.labeled, ~entries.labeled & ~entries.set_aside)
    pool = np.union1d(*(evenly(np.flatnonzero(rows), CHECKED_TEXTS) for rows in kinds))
    points = embeddings_by_passages(task, membership.entry_texts[pool], passages)
    suspects = review.suspect_labels(points, entries.labels[pool], entries.likelier[pool], review.MAX_SUSPECTS)
    for rank, (row, cluster) in enumerate(suspects, start=1):
        entries.doubts[pool[row]], entries.likelier[pool[row]] = 1 / rank, cluster


def _draft(seeds: Seeds, membership: Membership, threshold: float, base: Base | None) -> Taxonomy:
    """An intent for each seed and new cluster, with the base's id and name where it has the same members."""
    of_cluster = seeds.intents + [Intent(new_intent_id(), "") for _ in membership.sources[len(seeds.intents) :]]
    intents = list({intent.id: intent for intent in of_cluster}.values())
    draft = Taxonomy(intents, [intent.id for intent in of_cluster], seeds.label_intents)
    if not base:
        return draft
    parts = membership.entries.parts(draft, threshold)[: len(base.parts)]
    formers = [replace(each, name="") if each.name.startswith(NAMELESS) else each for each in seeds.formers]
    heirs = inherit(intents, parts, formers, base.parts)
    ids = {intent.id: heir.id for intent, heir in zip(intents, heirs, strict=True)}
    label_intents = {label: ids[part] for label, part in seeds.label_intents.items()}
    return Taxonomy(heirs, [ids[intent.id] for intent in of_cluster], label_intents)
