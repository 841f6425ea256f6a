"""Puts every text in a cluster by the classifier that will serve, and pins those that must stay elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from models.arrays import UNLABELED, Floats, Ints, Mask
from models.inference.classifier import Classifier
from models.inference.entries import BLOCK, Entries
from models.inference.model import NO_CLUSTER, Pins, pinned, select
from models.inference.reading import score_by_passages
from models.inference.search import Passage
from models.progress import SILENT, Progress
from models.taxonomy.seeds import Seeds
from models.text.corpus import Corpus, majority

FREQUENT_SHARE = 0.001
"""A text is frequent with this share of the rows,"""
FREQUENT_REQUEST_SHARE = 0.02
"""or this share of the requests in conversations, where stock phrases abound,"""
FREQUENT_TIMES = 5
"""and this many times the copies of a typical text."""
MAX_FREQUENT = 20


@dataclass(frozen=True)
class Membership:
    sources: Ints
    """See `IntentModel.sources`. The seeds come first, then the new clusters, then the frequent texts."""
    pins: Pins
    entries: Entries
    entry_texts: Ints
    row_entries: Ints


@dataclass(frozen=True)
class Scorer:
    corpus: Corpus
    classifier: Classifier
    embeddings: Floats
    passages: Mapping[int, Passage] = field(default_factory=dict)
    """Of the texts that are scored by one of their parts."""
    usual_shifts: Floats | None = None
    """What context adds to each text's embedding, on average."""

    def best(
        self,
        texts: Ints,
        sources: Ints,
        progress: Progress = SILENT,
        pinned_to: Ints | None = None,
        shifts: Floats | None = None,
    ) -> tuple[Ints, Floats, NDArray[np.float16]]:
        """Each text's best cluster, its confidence in it, and its point. `shifts` replace the usual ones."""
        best = np.empty(len(texts), dtype=np.int64)
        top = np.empty(len(texts), dtype=np.float32)
        points = np.empty((len(texts), self.classifier.prototypes.centroids.shape[1]), dtype=np.float16)
        for start in range(0, len(texts), BLOCK):
            progress.report("assigning", start / len(texts))
            rows = slice(start, start + BLOCK)
            block = texts[rows].tolist()
            wholes, mains = [self.corpus.texts[each] for each in block], [self.passages.get(each) for each in block]
            own_shifts = self._usual_shifts(block) if shifts is None else shifts[rows]
            scores = score_by_passages(self.classifier, wholes, self.embeddings[block], mains, own_shifts)
            confidences = select(scores.confidences, sources)
            if pinned_to is not None:
                confidences = pinned(confidences, pinned_to[rows], sources, self.classifier.threshold)
            best[rows], top[rows], points[rows] = confidences.argmax(axis=1), confidences.max(axis=1), scores.points
        return best, top, points

    def _usual_shifts(self, texts: list[int]) -> Floats | None:
        return None if self.usual_shifts is None else self.usual_shifts[texts]


def assign(
    scorer: Scorer, seeds: Seeds, trained: Ints, room: int | None, counts: Ints, progress: Progress
) -> Membership:
    """`trained` lists the seeds that the classifier's first clusters stand for; `room` bounds the other clusters.

    `counts` gives each text's rows that are requests.
    """
    corpus, n_seeds, is_request = scorer.corpus, len(seeds.intents), counts > 0
    sources = np.concatenate([np.full(n_seeds, NO_CLUSTER), np.arange(len(trained), scorer.classifier.n_clusters)])
    sources[trained] = np.arange(len(trained))
    predicted, confidences, points = scorer.best(np.arange(len(corpus.texts)), sources, progress)

    fits = is_request & (confidences >= scorer.classifier.threshold)
    strays_from_seed = (seeds.of_text != UNLABELED) & ~(fits & (predicted == seeds.of_text))
    is_pinned = seeds.pinned | strays_from_seed
    clusters = np.where(is_pinned, seeds.of_text, np.where(fits, predicted, NO_CLUSTER))
    if not n_seeds and not fits.any():  # Too few texts for any to resemble another.
        clusters = np.where(is_request & ~is_pinned, predicted, NO_CLUSTER)
        is_pinned |= is_request

    # New clusters that won no text are dropped, and the rest renumbered.
    kept = np.union1d(np.arange(n_seeds), clusters[clusters != NO_CLUSTER])
    kept = kept if len(kept) else predicted[:1]
    sources = sources[kept]
    orphans = np.flatnonzero(~np.isin(predicted, kept))
    clusters = np.where(clusters == NO_CLUSTER, NO_CLUSTER, np.searchsorted(kept, clusters))
    predicted = np.searchsorted(kept, predicted)
    predicted[orphans], confidences[orphans], _ = scorer.best(orphans, sources)

    spare = MAX_FREQUENT if room is None else min(MAX_FREQUENT, max(room + n_seeds - len(sources), 0))
    share = FREQUENT_SHARE if scorer.usual_shifts is None else FREQUENT_REQUEST_SHARE
    frequent = _frequent(counts, share, (clusters == NO_CLUSTER) & ~is_pinned)[:spare]
    clusters[frequent] = len(sources) + np.arange(len(frequent))
    is_pinned[frequent] = True
    sources = np.concatenate([sources, np.full(len(frequent), NO_CLUSTER)])
    order = np.flatnonzero(is_pinned)[np.argsort(corpus.keys[is_pinned])]
    pins = Pins(corpus.keys[order], clusters[order], seeds.moved[order])

    (outvoted_texts, outvoted_labels), row_entries = _outvoted(corpus, seeds, clusters)
    entry_texts = np.concatenate([np.arange(len(corpus.texts)), outvoted_texts])
    clusters = np.concatenate([clusters, outvoted_labels])
    confidences, predicted = confidences[entry_texts], predicted[entry_texts]
    held = np.flatnonzero(np.concatenate([is_pinned, np.ones(len(outvoted_texts), dtype=bool)]))
    _, confidences[held], _ = scorer.best(entry_texts[held], sources, pinned_to=clusters[held])
    entries = Entries(
        keys=corpus.keys[entry_texts],
        labels=np.concatenate([majority(corpus.row_texts, seeds.of_label, len(corpus.texts)), outvoted_labels]),
        clusters=np.where(clusters == NO_CLUSTER, predicted, clusters),
        confidences=confidences,
        doubts=np.zeros(len(entry_texts), dtype=np.float32),
        likelier=predicted,
        points=points[entry_texts] if len(outvoted_texts) else points,  # The largest array by far.
        set_aside=~is_request[entry_texts],
    )
    return Membership(sources, pins, entries, entry_texts, row_entries)


def _frequent(counts: Ints, share: float, unassigned: Mask) -> Ints:
    """The texts that fit nowhere yet are too common to hide as noise, commonest first."""
    typical = np.percentile(counts[counts > 0], 50, method="lower") if counts.any() else 1
    texts = np.flatnonzero(unassigned & (counts >= max(share * counts.sum(), FREQUENT_TIMES * typical)))
    return texts[np.argsort(-counts[texts], kind="stable")]


def _outvoted(corpus: Corpus, seeds: Seeds, clusters: Ints) -> tuple[Ints, Ints]:
    """The distinct (text, label) pairs whose label lost the vote, as two rows, and each row's entry."""
    texts, labels = corpus.row_texts, seeds.of_label
    rows = (labels != UNLABELED) & (labels != clusters[texts]) & ~seeds.moved[texts]
    pairs, pair_of_row = np.unique(np.stack([texts[rows], labels[rows]]), axis=1, return_inverse=True)
    entries = texts.copy()
    entries[rows] = len(corpus.texts) + pair_of_row
    return pairs, entries
