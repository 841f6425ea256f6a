"""Puts every text in a cluster by the classifier that will serve, and pins those that must stay elsewhere."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly
from models.describing import review
from models.inference import model
from models.inference.entries import BLOCK, Entries
from models.inference.model import NO_CLUSTER, Pins, select
from models.methods.discovery import Discovery
from models.methods.interface import Task
from models.progress import SILENT, Progress
from models.taxonomy.inheritance import Seeds
from models.text.corpus import Corpus

# A text is frequent with this share of the rows, and this many times the copies of a typical text.
FREQUENT_SHARE, FREQUENT_TIMES = 0.001, 5
MAX_FREQUENT = 20
CHECKED_TEXTS = 20_000


@dataclass(frozen=True)
class Assigned:
    sources: Ints
    """See `Model.sources`. The seeds come first, then the new clusters, then the frequent texts."""
    pins: Pins
    placements: Entries
    entry_texts: Ints
    row_entries: Ints


def assign(corpus: Corpus, seeds: Seeds, trained: Ints, discovery: Discovery, room: int | None, task: Task) -> Assigned:
    """`trained` lists the seeds that the classifier's first clusters stand for; `room` bounds the other clusters."""
    n_seeds = len(seeds.intents)
    sources = np.concatenate([np.full(n_seeds, NO_CLUSTER), np.arange(len(trained), discovery.classifier.n_clusters)])
    sources[trained] = np.arange(len(trained))
    predicted, confidences, points = _classify(corpus, discovery, np.arange(len(corpus.texts)), sources, task.progress)

    fits = confidences >= discovery.classifier.threshold
    pinned = seeds.pinned | ((seeds.of_text != UNLABELED) & ~(fits & (predicted == seeds.of_text)))
    clusters = np.where(pinned, seeds.of_text, np.where(fits, predicted, NO_CLUSTER))
    if not n_seeds and not fits.any():  # Too few texts for any to resemble another.
        pinned, clusters = ~fits, predicted.copy()

    kept = np.union1d(np.arange(n_seeds), clusters[clusters != NO_CLUSTER])
    sources, orphans = sources[kept], np.flatnonzero(~np.isin(predicted, kept))
    clusters = np.where(clusters == NO_CLUSTER, NO_CLUSTER, np.searchsorted(kept, clusters))
    predicted = np.searchsorted(kept, predicted)
    if len(orphans):
        predicted[orphans], confidences[orphans], _ = _classify(corpus, discovery, orphans, sources)

    spare = MAX_FREQUENT if room is None else min(MAX_FREQUENT, room + n_seeds - len(sources))
    frequent = _frequent(corpus.counts(), (clusters == NO_CLUSTER) & ~pinned)[:spare]
    clusters[frequent], pinned[frequent] = len(sources) + np.arange(len(frequent)), True
    sources = np.concatenate([sources, np.full(len(frequent), NO_CLUSTER)])

    order = np.flatnonzero(pinned)[np.argsort(corpus.keys[pinned])]
    pins = Pins(corpus.keys[order], clusters[order], seeds.moved[order])

    (outvoted_texts, outvoted_labels), row_entries = _outvoted(corpus, clusters, seeds.moved)
    entry_texts = np.concatenate([np.arange(len(corpus.texts)), outvoted_texts])
    clusters, confidences = np.concatenate([clusters, outvoted_labels]), confidences[entry_texts]
    held = np.flatnonzero(np.concatenate([pinned, np.ones(len(outvoted_texts), dtype=bool)]))
    if len(held):
        confidences[held] = _classify(corpus, discovery, entry_texts[held], sources, pinned_to=clusters[held])[1]
    labels = np.concatenate([corpus.text_labels(), outvoted_labels])
    doubts, likelier = _doubts(task.embeddings, entry_texts, labels, predicted[entry_texts])
    placements = Entries(
        keys=corpus.keys[entry_texts],
        labels=labels,
        clusters=np.where(clusters == NO_CLUSTER, predicted[entry_texts], clusters),
        confidences=confidences,
        doubts=doubts,
        likelier=likelier,
        points=points[entry_texts] if len(outvoted_texts) else points,  # The largest array by far.
    )
    return Assigned(sources, pins, placements, entry_texts, row_entries)


def _classify(
    corpus: Corpus,
    discovery: Discovery,
    texts: Ints,
    sources: Ints,
    progress: Progress = SILENT,
    pinned_to: Ints | None = None,
) -> tuple[Ints, Floats, NDArray[np.float16]]:
    """Each text's best cluster, its confidence in it, and its point."""
    best, top = np.empty(len(texts), dtype=np.int64), np.empty(len(texts), dtype=np.float32)
    for start in range(0, len(texts), BLOCK):
        progress.report("assigning", start / len(texts))
        rows, block = slice(start, start + BLOCK), texts[start : start + BLOCK]
        scores = discovery.classifier.score([corpus.texts[text] for text in block], discovery.embeddings[block])
        if not start:
            points = np.empty((len(texts), scores.points.shape[1]), dtype=np.float16)
        confidences = select(scores.confidences, sources)
        if pinned_to is not None:
            confidences = model.pinned(confidences, pinned_to[rows], sources, discovery.classifier.threshold)
        best[rows], top[rows], points[rows] = confidences.argmax(axis=1), confidences.max(axis=1), scores.points
    return best, top, points


def _frequent(counts: Ints, unassigned: Mask) -> Ints:
    """The texts that fit nowhere yet are too common to hide as noise, commonest first."""
    least = max(FREQUENT_SHARE * counts.sum(), FREQUENT_TIMES * np.sort(counts)[(len(counts) - 1) // 2])
    texts = np.flatnonzero(unassigned & (counts >= least))
    return texts[np.argsort(-counts[texts], kind="stable")]


def _outvoted(corpus: Corpus, clusters: Ints, moved: Mask) -> tuple[Ints, Ints]:
    """The distinct (text, label) pairs whose label lost the vote, as two rows, and each row's entry."""
    texts, labels = corpus.row_texts, corpus.row_labels
    rows = (labels != UNLABELED) & (labels != clusters[texts]) & ~moved[texts]
    pairs, pair_of_row = np.unique(np.stack([texts[rows], labels[rows]]), axis=1, return_inverse=True)
    entries = texts.copy()
    entries[rows] = len(corpus.texts) + pair_of_row
    return pairs, entries


def _doubts(embeddings: Floats, entry_texts: Ints, labels: Ints, predicted: Ints) -> tuple[Floats, Ints]:
    """Judged in the frozen encoder's space, since training moves a mislabeled text over to its label."""
    pool = np.union1d(
        *(evenly(np.flatnonzero(rows), CHECKED_TEXTS) for rows in (labels == UNLABELED, labels != UNLABELED))
    )
    suspects = review.suspect_labels(embeddings[entry_texts[pool]], labels[pool], predicted[pool], review.MAX_SUSPECTS)
    doubts, likelier = np.zeros(len(labels), dtype=np.float32), predicted.copy()
    for rank, (row, cluster) in enumerate(suspects, start=1):
        doubts[pool[row]], likelier[pool[row]] = 1 / rank, cluster
    return doubts, likelier
