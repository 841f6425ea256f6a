"""Builds the classifier, and sets its confidences and its threshold from texts that the method never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.special import log_softmax

from models.arrays import UNLABELED, Floats, Ints, Mask, unit
from models.clustering.sphere import fragments, renumber, sums
from models.inference.classifier import Classifier, Prototypes, project
from models.methods.interface import Learned
from models.text.lexicon import Words

MAX_ANCHORS, ANCHOR_ROWS = 1536, 4
NOISE_COHESION = 0.55  # Of a typical group's.
PRIOR_WEIGHT = 0.5
SHARPNESSES = np.geomspace(12, 32, 15)
# The shares of new, in-scope texts that fit worse than a stranger, and that fall under the threshold.
STRANGER_SHARE, NULL_SHARE, OUTLIERS = 0.0125, 0.055, 2
MIN_STRANGER_RATIO, MIN_MARGIN = 0.45, 0.2  # Both against a typical text's fit.
MIN_THRESHOLD, MAX_THRESHOLD = 0.3, 0.8
USUAL_SHARPNESS, USUAL_THRESHOLD, SEEN_MARGIN = 20.0, 0.5, 0.35  # For a corpus too small to hold texts out.


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    embeddings: Floats
    labels: Ints
    clusters: Ints
    """UNLABELED where neither a label nor the method gave one."""

    def where(self, rows: Mask) -> "Examples":
        texts = list(compress(self.texts, rows))
        return Examples(texts, self.embeddings[rows], self.labels[rows], self.clusters[rows])


def calibrate(learned: Learned, examples: Examples, unseen: Mask, seed: int) -> Classifier:
    placed = examples.clusters != UNLABELED
    prototypes = _prototypes(learned, examples.where(placed & ~unseen), seed)
    draft = Classifier(learned.head, learned.lexicon, prototypes, USUAL_SHARPNESS, 0, USUAL_THRESHOLD)
    if not unseen.any():  # A text that was trained on fits far better than a new one will.
        typical = np.median(draft.fits(examples.texts, examples.embeddings)[0].max(axis=1))
        return replace(draft, stranger_fit=float(typical) - SEEN_MARGIN)

    held_out = examples.where(unseen)
    fits, _ = draft.fits(held_out.texts, held_out.embeddings)
    draft = replace(draft, sharpness=_sharpness(prototypes, held_out, fits), stranger_fit=_stranger_fit(fits))
    confidences = draft.confidences(fits[fits.max(axis=1) > draft.stranger_fit]).max(axis=1)
    threshold = np.clip(_low_end(confidences, NULL_SHARE - STRANGER_SHARE), MIN_THRESHOLD, MAX_THRESHOLD)
    if (placed & unseen).any():
        prototypes = _prototypes(learned, examples.where(placed), seed)
    return replace(draft, prototypes=prototypes, threshold=float(threshold))


def _prototypes(learned: Learned, examples: Examples, seed: int) -> Prototypes:
    groups = _small_groups(examples, np.random.default_rng(seed))
    totals, group_sizes = sums(examples.embeddings, groups), np.bincount(groups)
    sound = _sound_groups(totals, groups, examples)
    owners = np.zeros(len(totals), dtype=np.int64)
    owners[groups] = examples.clusters
    kept, sizes = np.unique(owners[sound]), np.bincount(owners, weights=group_sizes)
    words = Words.of(examples.texts)
    points = project(words, examples.embeddings, learned.head, learned.lexicon)
    return Prototypes(
        centroids=unit(sums(points, examples.clusters))[kept],
        anchors=unit(totals[sound]),
        first_anchors=owners[sound].searchsorted(kept),
        log_priors=(PRIOR_WEIGHT * np.log(sizes[kept] / sizes[kept].mean())).astype(np.float32),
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
    known = examples.clusters <= examples.labels.max()
    sound = (cohesive & (known | (cohesive_share[examples.clusters] > 0.5))) | (examples.labels != UNLABELED)
    return np.bincount(groups, weights=sound if sound.any() else cohesive) > 0


def _sharpness(prototypes: Prototypes, held_out: Examples, fits: Floats) -> float:
    """Temperature scaling (Guo et al., 2017). Where a text has no label, its nearest anchor stands in for one."""
    guesses = prototypes.closeness(held_out.embeddings).argmax(axis=1)
    truth = np.arange(len(fits)), np.where(held_out.labels == UNLABELED, guesses, held_out.labels)
    return float(max(SHARPNESSES, key=lambda s: log_softmax(s * fits + prototypes.log_priors, axis=1)[truth].sum()))


def _stranger_fit(fits: Floats) -> float:
    """The low end of the texts' fits. Noise in the corpus drags that down, so it has two floors."""
    ranked = np.sort(fits, axis=1)
    typical = float(np.median(ranked[:, -1]))
    level = max(_low_end(ranked[:, -1], STRANGER_SHARE), MIN_STRANGER_RATIO * typical)
    if ranked.shape[1] > 1:  # How well texts fit an intent that is not theirs.
        level = max(level, float(np.quantile(ranked[:, -2], 0.25)))
    return min(level, typical - MIN_MARGIN)  # A clean corpus need not lose its last few.


def _low_end(values: Floats, share: float) -> float:
    """A low quantile that an outlier or two among few values cannot set."""
    return float(np.quantile(values, min(max(share, OUTLIERS / len(values)), 0.5)))
