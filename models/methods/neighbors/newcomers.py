"""Finds small intents that the tree swallowed: texts that fit their cluster badly, and each other well."""

import numpy as np

from models.arrays import Floats, Ints, unit
from models.clustering.sphere import fragments, sums
from models.methods.interface import UNLABELED

MISFIT_SHARE, SEED_ROWS, MAX_SEEDS, ROUNDS = 0.15, 8, 300, 4
MARGIN, MIN_GAIN = 0.12, 4.0  # In cosine: what each member, and the whole group, must gain by leaving.
MIN_ROWS, MAX_ROWS, MAX_SIZE = 12, 60, 0.4  # The last, of a typical cluster's.
APART = 0.8  # A newcomer lies farther from its nearest cluster than the closest fifth of the clusters do.
INTENTS_FOR_EACH = 50


def add_newcomers(frozen: Floats, clusters: Ints, labels: Ints, rng: np.random.Generator) -> Ints:
    """Give the clearest few groups of misfits a cluster each."""
    centroids = unit(sums(frozen, clusters))
    fits = np.einsum("ij,ij->i", frozen, centroids[clusters])
    misfits = np.argsort(fits, kind="stable")[: int(MISFIT_SHARE * len(fits))]
    if len(misfits) < MIN_ROWS or len(centroids) < 2:
        return clusters
    points, fits = frozen[misfits], fits[misfits]
    totals = sums(points, fragments(points, min(len(points) // SEED_ROWS, MAX_SEEDS), rng))
    for _ in range(ROUNDS):  # Each group grows as if it were the only one, so that rivals cannot tear it apart.
        members = unit(totals) @ points.T > fits + MARGIN
        totals = members.astype(np.float32) @ points

    sizes, gains = members.sum(axis=1), np.linalg.norm(totals, axis=1) - members @ fits
    usual_closeness = np.quantile(np.sort(centroids @ centroids.T, axis=1)[:, -2], APART)
    plausible = (
        (gains >= MIN_GAIN)
        & (sizes >= MIN_ROWS)
        & (sizes <= min(MAX_ROWS, MAX_SIZE * np.median(np.bincount(clusters))))  # The cut has judged larger ones.
        & ((unit(totals) @ centroids.T).max(axis=1) < usual_closeness)
        & ~members[:, labels[misfits] != UNLABELED].any(axis=1)
    )
    clusters = clusters.copy()
    for number in range(max(len(centroids) // INTENTS_FOR_EACH, 1)):
        if plausible.any():
            best = members[np.where(plausible, gains, 0).argmax()]
            clusters[misfits[best]] = len(centroids) + number
            plausible &= ~members[:, best].any(axis=1)
    return clusters
