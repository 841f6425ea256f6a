"""Chooses the texts that a method is fitted on: a bounded number."""

import numpy as np

from models.arrays import UNLABELED, Floats, Ints
from models.clustering.kmeans import centroids_of, fragments

MAX_TEXTS = 24_000
MISFIT_SHARE = 0.2  # Of a sample, drawn from the texts least like the rest of it.
MISFIT_POWER = 4  # A text's odds of that grow with this power of its distance to the nearest landmark.
LANDMARKS = 256
BLOCK = 16_384


def sample(embeddings: Floats, labels: Ints, seed: int, limit: int = MAX_TEXTS) -> Ints:
    """Sorted rows: labeled and unlabeled ones in turn, then some that resemble none of those, as a rare intent does."""
    limit = max(limit, 2 * int(labels.max() + 1))  # Every label keeps a text.
    if len(labels) <= limit:
        return np.arange(len(labels))
    rng = np.random.default_rng(seed)
    order = fair_order(labels, seed)
    n_misfits = min(int(limit * MISFIT_SHARE), int(np.count_nonzero(labels[order[limit:]] == UNLABELED)))
    taken, left = np.split(order, [limit - n_misfits])
    left = np.sort(left[labels[left] == UNLABELED])
    if n_misfits:
        points = embeddings[taken]
        landmarks = centroids_of(points, fragments(points, min(LANDMARKS, len(points) // 10), rng))
        blocks = np.array_split(left, 1 + len(left) // BLOCK)
        distances = np.concatenate([1 - (embeddings[rows] @ landmarks.T).max(axis=1) for rows in blocks])
        odds = distances.astype(np.float64) ** MISFIT_POWER + 1e-12
        taken = np.concatenate([taken, rng.choice(left, n_misfits, replace=False, p=odds / odds.sum())])
    return np.sort(taken)


def fair_order(labels: Ints, seed: int) -> Ints:
    """The rows in a random order that takes the labels in turn, and an unlabeled row for each labeled one."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    groups = labels[grouped]
    ranks = np.arange(len(groups)) - np.searchsorted(groups, groups)
    turns = np.where(groups == UNLABELED, ranks, ranks * (labels.max() + 1))
    return grouped[np.argsort(turns, kind="stable")]
