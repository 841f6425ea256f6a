"""Builds the classifier, and sets its confidences and its threshold from texts that the method never saw."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from models.arrays import Floats, Ints, Mask, unit
from models.classifier import Classifier, Prototypes
from models.clustering.sphere import fragments, sums
from models.methods.interface import UNLABELED, Learned

MAX_ANCHORS, ANCHOR_ROWS = 1536, 4
PRIOR_WEIGHT = 0.5
SHARPNESSES, USUAL_SHARPNESS = np.geomspace(12, 32, 15), 20.0
STRANGER_SHARE, NULL_SHARE = 0.025, 0.07
MIN_MARGIN, SEEN_MARGIN = 0.2, 0.4
MIN_THRESHOLD, MAX_THRESHOLD, USUAL_THRESHOLD = 0.3, 0.8, 0.5


@dataclass(frozen=True)
class Examples:
    points: Floats
    embeddings: Floats
    clusters: Ints
    """UNLABELED where neither a label nor the method gave one."""

    def where(self, rows: Mask) -> "Examples":
        return Examples(self.points[rows], self.embeddings[rows], self.clusters[rows])


def calibrate(learned: Learned, examples: Examples, unseen: Mask, seed: int) -> Classifier:
    placed = examples.clusters != UNLABELED
    prototypes = _prototypes(examples.where(placed & ~unseen), seed)
    if unseen.any():
        sharpness, stranger_fit, threshold = _settings(prototypes, examples.where(unseen))
    else:  # A text that was trained on fits far better than a new one will.
        typical = float(np.median(prototypes.fits(examples.points, examples.embeddings).max(axis=1)))
        sharpness, stranger_fit, threshold = USUAL_SHARPNESS, typical - SEEN_MARGIN, USUAL_THRESHOLD
    if (placed & unseen).any():
        prototypes = _prototypes(examples.where(placed), seed)
    return Classifier(learned.head, learned.lexicon, prototypes, sharpness, stranger_fit, threshold)


def _prototypes(examples: Examples, seed: int) -> Prototypes:
    rng, sizes = np.random.default_rng(seed), np.bincount(examples.clusters)
    counts = np.maximum(sizes / max(ANCHOR_ROWS, sizes.sum() / MAX_ANCHORS), 1).astype(int)
    anchors = [_anchors(examples.embeddings[examples.clusters == cluster], n, rng) for cluster, n in enumerate(counts)]
    return Prototypes(
        centroids=unit(sums(examples.points, examples.clusters)),
        anchors=np.concatenate(anchors),
        first_anchors=np.cumsum([0, *map(len, anchors[:-1])]),
        log_priors=(PRIOR_WEIGHT * np.log(sizes / sizes.mean())).astype(np.float32),
    )


def _anchors(embeddings: Floats, count: int, rng: np.random.Generator) -> Floats:
    """A lone text is no anchor beside larger groups: noise would then fit itself perfectly."""
    groups = fragments(embeddings, count, rng)
    sizes = np.bincount(groups)
    return unit(sums(embeddings, groups))[sizes >= min(2, sizes.max())]


def _settings(prototypes: Prototypes, unseen: Examples) -> tuple[float, float, float]:
    fits = prototypes.fits(unseen.points, unseen.embeddings)
    sharpness, stranger_fit = _sharpness(prototypes, unseen, fits), _stranger_fit(fits)
    familiar = fits[fits.max(axis=1) > stranger_fit]
    confidences = prototypes.chances(familiar, sharpness, stranger_fit).max(axis=1)
    threshold = np.quantile(confidences, NULL_SHARE - STRANGER_SHARE)
    return sharpness, stranger_fit, float(np.clip(threshold, MIN_THRESHOLD, MAX_THRESHOLD))


def _sharpness(prototypes: Prototypes, unseen: Examples, fits: Floats) -> float:
    """Temperature scaling (Guo et al., 2017). Where a text has no label, its nearest anchor stands in for one."""
    nearest = (unseen.embeddings @ prototypes.anchors.T).argmax(axis=1)
    guesses = prototypes.first_anchors.searchsorted(nearest, side="right") - 1
    truth = np.arange(len(fits)), np.where(unseen.clusters == UNLABELED, guesses, unseen.clusters)
    return float(max(SHARPNESSES, key=lambda s: log_softmax(s * fits + prototypes.log_priors, axis=1)[truth].sum()))


def _stranger_fit(fits: Floats) -> float:
    """The fit at which a text is as likely to be "none of these" as in its best cluster."""
    ranked = np.sort(fits, axis=1)
    level = np.quantile(ranked[:, -1], STRANGER_SHARE)
    if ranked.shape[1] > 1:  # Noise drags that quantile down, but not how well texts fit an intent that is not theirs.
        level = max(level, np.quantile(ranked[:, -2], 0.25))
    return float(min(level, np.median(ranked[:, -1]) - MIN_MARGIN))  # A clean corpus need not lose its last few.
