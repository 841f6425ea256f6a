"""Builds the classifier, and sets its confidences and its threshold from texts that the method never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.special import log_softmax

from models.arrays import UNLABELED, Floats, Ints, Mask, unit
from models.clustering.kmeans import centroids_of, fragments, renumber, sums
from models.inference.classifier import Classifier, Prototypes, project
from models.inference.head import Head
from models.text.lexicon import Lexicon, Words

MAX_ANCHORS = 1536
ANCHOR_ROWS = 4  # An anchor is the mean of about this many texts, or more in a large corpus.
NOISE_COHESION = 0.55  # A group is noise under this share of a typical group's mean cosine.
PRIOR_WEIGHT = 0.5  # The power of a cluster's size in its odds.
SHARPNESSES = np.geomspace(12, 32, 15)
STRANGER_SHARE = 0.0125  # Of new, in-scope texts, this share may fit worse than a stranger,
NULL_SHARE = 0.055  # and this share may fall under the threshold.
OUTLIERS = 2  # So few texts cannot set a low quantile.
MIN_STRANGER_RATIO = 0.45  # A stranger's fit is at least this share of a typical text's,
MIN_MARGIN = 0.2  # and at least this far below it.
MIN_THRESHOLD, MAX_THRESHOLD = 0.3, 0.8
# For a corpus too small to hold texts out.
USUAL_SHARPNESS = 20.0
USUAL_THRESHOLD = 0.5
SEEN_MARGIN = 0.35  # Wider than MIN_MARGIN, since a text that was trained on fits far better than a new one will.


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    embeddings: Floats
    labels: Ints
    clusters: Ints  # UNLABELED where neither a label nor the method gave one.
    alone: Floats | None = None  # See `Task.alone`.

    def where(self, rows: Mask) -> "Examples":
        texts = list(compress(self.texts, rows))
        alone = None if self.alone is None else self.alone[rows]
        return Examples(texts, self.embeddings[rows], self.labels[rows], self.clusters[rows], alone)


def calibrate(head: Head | None, lexicon: Lexicon | None, examples: Examples, unseen: Mask, seed: int) -> Classifier:
    placed = examples.clusters != UNLABELED
    prototypes = _prototypes(head, lexicon, examples.where(placed & ~unseen), seed)
    draft = Classifier(head, lexicon, prototypes, USUAL_SHARPNESS, 0, USUAL_THRESHOLD)
    if not unseen.any():
        typical = np.median(draft.fits(examples.texts, examples.embeddings)[0].max(axis=1))
        return replace(draft, stranger_fit=float(typical) - SEEN_MARGIN)

    held_out = examples.where(unseen)
    if held_out.alone is not None:  # A live request has anything from all of its context to none, so take half.
        held_out = replace(held_out, embeddings=unit(held_out.embeddings + held_out.alone))
    fits, _ = draft.fits(held_out.texts, held_out.embeddings)
    draft = replace(draft, sharpness=_sharpness(prototypes, held_out, fits), stranger_fit=_stranger_fit(fits))
    confidences = draft.confidences(fits[fits.max(axis=1) > draft.stranger_fit]).max(axis=1)
    threshold = np.clip(_low_end(confidences, NULL_SHARE - STRANGER_SHARE), MIN_THRESHOLD, MAX_THRESHOLD)
    if (placed & unseen).any():
        prototypes = _prototypes(head, lexicon, examples.where(placed), seed)
    return replace(draft, prototypes=prototypes, threshold=float(threshold))


def _prototypes(head: Head | None, lexicon: Lexicon | None, examples: Examples, seed: int) -> Prototypes:
    groups = _small_groups(examples, np.random.default_rng(seed))
    totals = sums(examples.embeddings, groups)
    sound = _sound_groups(totals, groups, examples)
    owners = np.zeros(len(totals), dtype=np.int64)
    owners[groups] = examples.clusters
    kept = np.unique(owners[sound])
    sizes = np.bincount(examples.clusters)[kept]
    words = Words.of(examples.texts)
    points = project(words, examples.embeddings, head, lexicon)
    anchors, owners = unit(totals[sound]), owners[sound]
    if examples.alone is not None:  # A live request often comes before there is any context.
        order = np.argsort(np.tile(owners, 2), kind="stable")
        anchors = np.vstack([anchors, unit(sums(examples.alone, groups)[sound])])[order]
        owners = np.repeat(owners, 2)
    return Prototypes(
        centroids=centroids_of(points, examples.clusters)[kept],
        anchors=anchors,
        first_anchors=owners.searchsorted(kept),
        log_priors=(PRIOR_WEIGHT * np.log(sizes / sizes.mean())).astype(np.float32),
        vocabulary=words.vocabulary(),
    )


def _small_groups(examples: Examples, rng: np.random.Generator) -> Ints:
    """Break each cluster into groups of a few similar embeddings, numbered cluster by cluster."""
    group_rows = max(ANCHOR_ROWS, len(examples.clusters) / MAX_ANCHORS)
    groups, first = np.empty_like(examples.clusters), 0
    for cluster in range(examples.clusters.max() + 1):
        rows = np.flatnonzero(examples.clusters == cluster)
        count = max(int(len(rows) / group_rows), 1)
        groups[rows] = first + fragments(examples.embeddings[rows], count, rng)
        first += count
    return renumber(groups)


def _sound_groups(totals: Floats, groups: Ints, examples: Examples) -> Mask:
    """A group without a label is noise if its texts hardly resemble each other, or if most of its cluster is."""
    sizes = np.bincount(groups)
    cohesion = (np.square(totals).sum(axis=1) - sizes) / np.maximum(sizes * (sizes - 1), 1)  # Mean cosine of pairs.
    if not (sizes > 1).any():
        return np.ones(len(sizes), dtype=bool)
    typical = np.median(cohesion[sizes > 1])
    cohesive = ((sizes > 1) & (cohesion >= min(typical, NOISE_COHESION * typical)))[groups]
    cohesive_share = np.bincount(examples.clusters, weights=cohesive) / np.bincount(examples.clusters)
    in_sound_cluster = (examples.clusters <= examples.labels.max()) | (cohesive_share[examples.clusters] > 0.5)
    sound = (cohesive & in_sound_cluster) | (examples.labels != UNLABELED)
    return np.bincount(groups, weights=sound if sound.any() else cohesive) > 0


def _sharpness(prototypes: Prototypes, held_out: Examples, fits: Floats) -> float:
    """Temperature scaling (Guo et al., 2017). Where a text has no label, its nearest anchor stands in for one."""
    guesses = prototypes.closeness(held_out.embeddings).argmax(axis=1)
    truth = np.arange(len(fits)), np.where(held_out.labels == UNLABELED, guesses, held_out.labels)
    likelihoods = [log_softmax(each * fits + prototypes.log_priors, axis=1)[truth].sum() for each in SHARPNESSES]
    return float(SHARPNESSES[np.argmax(likelihoods)])


def _stranger_fit(fits: Floats) -> float:
    """The low end of the texts' fits. Noise in the corpus drags that down, so it has two floors."""
    ranked = np.sort(fits, axis=1)
    typical = float(np.median(ranked[:, -1]))
    level = max(_low_end(ranked[:, -1], STRANGER_SHARE), MIN_STRANGER_RATIO * typical)
    if ranked.shape[1] > 1:  # How well texts fit an intent that is not theirs.
        level = max(level, float(np.quantile(ranked[:, -2], 0.25)))
    return min(level, typical - MIN_MARGIN)  # In a clean corpus, even the worst texts are no strangers.


def _low_end(values: Floats, share: float) -> float:
    """A low quantile that an outlier or two among few values cannot set."""
    return float(np.quantile(values, min(max(share, OUTLIERS / len(values)), 0.5)))
