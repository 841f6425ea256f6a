"""Chooses the texts that a method is fitted on: a bounded number, less a few that are kept for calibration."""

import numpy as np

from models.arrays import UNLABELED, Floats, Ints, Mask
from models.clustering.kmeans import centroids_of, fragments

MAX_TEXTS = 24_000
MISFIT_SHARE = 0.2  # Of a sample, drawn from the texts least like the rest of it.
MISFIT_POWER = 4  # A text's odds of that grow with this power of its distance to the nearest landmark.
LANDMARKS = 256
BLOCK = 16_384
HELD_OUT_EVERY = 10
MIN_HELD_OUT, MAX_HELD_OUT = 20, 600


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


def hold_out(labels: Ints, seed: int) -> Mask:
    """Rows to keep from the method, which show how a new text will fit. None, if too few can be spared."""
    rng = np.random.default_rng(seed)
    mostly_unlabeled = np.mean(labels == UNLABELED) > 0.5
    groups = [UNLABELED] if mostly_unlabeled else np.unique(labels)  # Scarce labels are worth more in training.
    every_tenth = slice(HELD_OUT_EVERY - 1, None, HELD_OUT_EVERY)
    spare = np.concatenate([rng.permutation(np.flatnonzero(labels == group))[every_tenth] for group in groups])
    held = np.zeros(len(labels), dtype=bool)
    if len(spare) >= MIN_HELD_OUT:
        held[rng.permutation(spare)[:MAX_HELD_OUT]] = True
    return held
