"""Builds the classifier from clustered texts, and finds the fit at which a text is a stranger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly
from models.clustering.kmeans import centroids_of, fragments, kinships, renumber
from models.inference.classifier import Classifier, Prototypes, project
from models.inference.head import Head
from models.inference.refusals import Keywords
from models.text.lexicon import Lexicon, Words
from models.tuning import (
    FRAGMENT_ROWS,
    MAX_ANCHORS,
    MAX_STRANGERS,
    NOISE_KINSHIP,
    PRIOR_POWER,
    SHARPNESS,
    STRANGER_LEVEL,
)

THRESHOLD = 0.5  # An intent is the answer when it is likelier than all the other answers together.
JUDGED_TEXTS = 2000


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


def calibrate(head: Head | None, lexicon: Lexicon | None, examples: Examples, seed: int) -> Classifier:
    examples = examples.where(examples.clusters != UNLABELED)
    groups = _small_groups(examples, np.random.default_rng(seed))
    kinship = kinships(examples.embeddings, groups)
    sound = _sound(examples, kinship)
    examples, groups, kinship = examples.where(sound), renumber(groups[sound]), kinship[sound]
    examples = replace(examples, clusters=renumber(examples.clusters))

    words = Words.of(examples.texts)
    points = project(words, examples.embeddings, head, lexicon)
    prototypes = _prototypes(examples, points, groups, words.vocabulary())
    stranger_fit = _stranger_fit(prototypes, examples, points, kinship)
    keywords = Keywords.of(examples.texts, words, examples.clusters)
    return Classifier(head, lexicon, prototypes, SHARPNESS, stranger_fit, THRESHOLD, keywords, literal=False)


def _small_groups(examples: Examples, rng: np.random.Generator) -> Ints:
    """Break each cluster into groups of a few similar embeddings, numbered cluster by cluster."""
    group_rows = max(FRAGMENT_ROWS, len(examples.clusters) / MAX_ANCHORS)
    groups, first = np.empty_like(examples.clusters), 0
    for cluster in np.unique(examples.clusters):
        rows = np.flatnonzero(examples.clusters == cluster)
        count = max(int(len(rows) / group_rows), 1)
        groups[rows] = first + fragments(examples.embeddings[rows], count, rng)
        first += count
    return renumber(groups)


def _sound(examples: Examples, kinship: Floats) -> Mask:
    """A text without a label is noise if it hardly resembles its group, or if most of a new cluster is noise."""
    typical = np.median(kinship)
    fitting = kinship >= min(typical, NOISE_KINSHIP * typical)
    mostly_fitting = 2 * np.bincount(examples.clusters, weights=fitting) > np.bincount(examples.clusters)
    in_sound_cluster = (examples.clusters <= examples.labels.max()) | mostly_fitting[examples.clusters]
    sound: Mask = (fitting & in_sound_cluster) | (examples.labels != UNLABELED)
    return sound if sound.any() else fitting


def _prototypes(examples: Examples, points: Floats, groups: Ints, vocabulary: Ints) -> Prototypes:
    anchors = centroids_of(examples.embeddings, groups)
    owners = np.zeros(len(anchors), dtype=np.int64)
    owners[groups] = examples.clusters
    if examples.alone is not None:  # A live request often comes before there is any context.
        order = np.argsort(np.tile(owners, 2), kind="stable")
        anchors = np.vstack([anchors, centroids_of(examples.alone, groups)])[order]
        owners = np.repeat(owners, 2)
    sizes = np.bincount(examples.clusters)
    return Prototypes(
        centroids=centroids_of(points, examples.clusters),
        anchors=anchors,
        first_anchors=owners.searchsorted(np.arange(len(sizes))),
        log_priors=(PRIOR_POWER * np.log(sizes / np.median(sizes))).astype(np.float32),
        vocabulary=vocabulary,
    )


def _stranger_fit(prototypes: Prototypes, examples: Examples, points: Floats, kinship: Floats) -> float:
    """The closer the intents lie to each other, the closer a stranger from their domain comes to one of them.

    How well the texts fit their own intents sets only a ceiling: live texts fit far worse than a bot's tidy phrases.
    """
    judged = evenly(np.arange(len(points)), JUDGED_TEXTS)
    own = examples.clusters[judged]
    to_rivals = prototypes.closeness(examples.embeddings[judged])
    to_rivals[np.arange(len(judged)), own] = 0
    level = STRANGER_LEVEL * (1 + np.median(to_rivals.max(axis=1)))
    learned = np.einsum("ij,ij->i", points[judged], prototypes.centroids[own])
    fits = (learned + np.where(kinship[judged] > 0, kinship[judged], 1)) / 2  # A lone text has itself to fit.
    return float(min(level, np.quantile(fits, MAX_STRANGERS)))
