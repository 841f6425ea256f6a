"""Bounds the texts that a method is fitted on, so that a job's cost grows only in step with its corpus."""

import numpy as np

from models.arrays import Floats, Ints, unit
from models.clustering.sphere import fragments, sums
from models.finetuning.sampling import fair_order
from models.methods.interface import UNLABELED

MAX_TEXTS = 24_000
MISFIT_SHARE, MISFIT_POWER, LANDMARKS, BLOCK = 0.2, 4, 256, 16_384


def sample(embeddings: Floats, labels: Ints, seed: int, limit: int = MAX_TEXTS) -> Ints:
    """Sorted rows: labeled and unlabeled ones in turn, then some that resemble none of those, as a rare intent does."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    rng, order = np.random.default_rng(seed), fair_order(labels, seed)
    n_misfits = min(int(limit * MISFIT_SHARE), int(np.count_nonzero(labels[order[limit:]] == UNLABELED)))
    taken, left = np.split(order, [limit - n_misfits])
    left = np.sort(left[labels[left] == UNLABELED])
    if n_misfits:
        points = embeddings[taken]
        landmarks = unit(sums(points, fragments(points, min(LANDMARKS, len(points) // 10), rng)))
        blocks = np.array_split(left, 1 + len(left) // BLOCK)
        distances = np.concatenate([1 - (embeddings[rows] @ landmarks.T).max(axis=1) for rows in blocks])
        odds = distances.astype(np.float64) ** MISFIT_POWER + 1e-12
        taken = np.concatenate([taken, rng.choice(left, n_misfits, replace=False, p=odds / odds.sum())])
    return np.union1d(taken, np.unique(labels, return_index=True)[1])  # Every label keeps a text.
