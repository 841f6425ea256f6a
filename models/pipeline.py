"""A job, from a corpus and its embeddings to a model: seed, screen, discover, assign, inherit, carry and describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly
from models.describing import review
from models.describing.grouping import make_groups
from models.describing.names import NAMELESS
from models.describing.rewording import Ask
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
from models.taxonomy.declared import Declared, guess_examples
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
    declared: Sequence[Declared] = (),
) -> Trained:
    """The task's labels are made here, from the corpus's, from the history and from the declared names."""
    seeds = seeds_of(corpus, history, base, declared)
    seeds = seeds.yielding(base, task.embeddings) if base else seeds
    room = room_for_new(task.n_intents, _count_settled(seeds, history))

    wanted = _wanted(seeds, history)
    screener = Screener(corpus, conversations, wanted, rejected=seeds.pinned & ~wanted)
    choose = screener.by_conversation if unit == "conversation" else screener.by_utterance
    syllabus = choose(task.encoder, task.embeddings)

    guided = _with_guesses(seeds, syllabus, task)
    taught = np.setdiff1d(guided.of_text[syllabus.texts], [UNLABELED])
    discovery = discover(_task_on(syllabus, task, guided, taught, room), method, parameters)
    classifier, encoder, embeddings = discovery.classifier, discovery.encoder, task.embeddings
    if discovery.tuned_encoder:
        embeddings = _tuned_embeddings(task, discovery, syllabus.texts)
        if syllabus.reader:  # The tuned encoder alone will serve, and it has learned from requests without context.
            reader = choose(encoder, embeddings).reader
            syllabus = replace(syllabus, reader=reader and reader.without_context())

    embeddings = classifier.as_meant(corpus.texts, embeddings, encoder.embed)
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


def conclude(
    trained: Trained,
    history: History,
    trained_at: int,
    former_groups: Mapping[str, str] | None = None,
    ask: Ask | None = None,
) -> Result:
    """Apply the history, which may have grown since the revision that the job was trained at, and name the intents.

    `former_groups` are those that the base model's job made, by intent.
    """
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
        n_rows=np.bincount(trained.membership.row_entries, minlength=len(entries)),
        ask=ask,
    )
    names = {intent_id: each.profile.name for intent_id, each in summaries.items() if each.profile}
    found = [replace(intent, name=intent.name or names.get(intent.id, NAMELESS)) for intent in taxonomy.found]
    taxonomy = Taxonomy(found, taxonomy.cluster_intents, taxonomy.label_intents, taxonomy.edits)
    return Result(taxonomy, verdicts, _grouped(taxonomy, summaries, former_groups or {}, task, ask))


def _grouped(
    taxonomy: Taxonomy, summaries: dict[str, Summary], former_groups: Mapping[str, str], task: Task, ask: Ask | None
) -> dict[str, Summary]:
    """An intent that has no members is placed by its name."""
    profiles = {
        intent.id: profile
        for intent in taxonomy.intents
        if not intent.dismissed and (profile := summaries[intent.id].profile)
    }
    empty = [intent_id for intent_id, profile in profiles.items() if not profile.examples]
    vectors = task.encoder.embed([Declared(profiles[intent_id].name).phrases()[0] for intent_id in empty])
    profiles |= {each: replace(profiles[each], centroid=vector) for each, vector in zip(empty, vectors, strict=True)}
    chosen = {intent.id: intent.group for intent in taxonomy.intents if intent.group}
    groups = make_groups(profiles, {**former_groups, **chosen}, task.encoder, ask)
    # Where a user chose the group, the made one is what an undo brings back.
    made = {each: former_groups.get(each) if each in chosen else group for each, group in groups.items()}
    return {intent_id: replace(each, group=made.get(intent_id)) for intent_id, each in summaries.items()}


def _with_guesses(seeds: Seeds, syllabus: Syllabus, task: Task) -> Seeds:
    """With examples for the declared intents that have none. They teach the method, and pin no text."""
    unseeded = np.setdiff1d(list(seeds.declared), seeds.of_text[syllabus.texts]).astype(np.int64)
    if not len(unseeded):
        return seeds
    rows = syllabus.texts[(seeds.of_text != UNLABELED)[syllabus.texts] | ~seeds.pinned[syllabus.texts]]
    declared, texts = [seeds.declared[seed] for seed in unseeded], [task.texts[row] for row in rows]
    guesses = guess_examples(declared, texts, task.embeddings[rows], seeds.of_text[rows], task.encoder.embed)
    of_text = seeds.of_text.copy()
    of_text[rows[guesses != UNLABELED]] = unseeded[guesses[guesses != UNLABELED]]
    return replace(seeds, of_text=of_text)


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
    descriptions = {seeds.intents[seed].id: each.description for seed, each in seeds.declared.items()}
    of_cluster = [replace(intent, description=descriptions.get(intent.id)) for intent in seeds.intents]
    of_cluster += [Intent(new_intent_id(), "") for _ in membership.sources[len(seeds.intents) :]]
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
