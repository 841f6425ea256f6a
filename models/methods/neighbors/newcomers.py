"""Finds small intents that the tree swallowed: texts that fit their cluster badly, each other well, and end sharply."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from models.arrays import UNLABELED, Floats, Ints, Mask, unit
from models.clustering.kmeans import centroids_of, sums

LEARNED_WEIGHT = 0.8  # Of the learned space, beside the embeddings.
MISFIT_SHARE = 0.3  # Groups are sought among this share of the rows, which fit their clusters worst.
MAX_SEEDS = 1200  # A core starts at each of the worst misfits.
CORE_SIZES = (6, 10, 12, 12)  # A core's rows after each step of its drift.
MISFIT_PULL = 0.5  # How much a core prefers rows that fit badly where they are.
MAX_OVERLAP = 0.25  # The share of a core that better ones may hold.
MAX_CORES = 80
MARGIN = 0.12  # The cosine that each member must gain by leaving its cluster.
MIN_ROWS, MAX_ROWS = 10, 60
MAX_SIZE = 0.4  # As a share of a typical cluster's rows. The cut has judged larger groups.
NEAR_RANK = 10  # The outsider that stands for those near a group.
FAR_SHARE = 1 / 3  # The rank of one that stands for those far away, as a share of a typical cluster's rows.
GAIN_WEIGHT = 2  # In a group's clarity, of the fit that its core gains.
FRINGE_WEIGHT = 2.5  # In a group's clarity, against a blurred edge.
MIN_CLARITY = 0.29
MAX_EXPECTED_FALSE = 0.3  # No more groups are taken once this many false ones are to be expected.
INTENTS_PER_NEWCOMER = 50


def add_newcomers(embeddings: Floats, points: Floats, clusters: Ints, labels: Ints) -> Ints:
    """Give the clearest few groups of misfits a cluster each.

    This reads whole embeddings, since a rare intent lies in directions that the principal components leave out.
    """
    sizes = np.bincount(clusters)
    typical = float(np.median(sizes))
    max_rows = min(MAX_ROWS, MAX_SIZE * typical)
    if len(sizes) < 2 or max_rows < MIN_ROWS:
        return clusters
    space = unit(np.hstack([_whitened(embeddings, clusters), LEARNED_WEIGHT * points]))
    fits = np.einsum("ij,ij->i", space, centroids_of(space, clusters)[clusters])
    # A loose intent has odd corners of its own, so a misfit counts for more in a tight one.
    tightness = ndimage.median(fits, clusters, np.arange(len(sizes))) - np.median(fits)

    def drawn_to(rows: Ints) -> Ints:
        return np.flatnonzero(space @ unit(space[rows].sum(axis=0)) > fits + MARGIN)

    groups = []
    for core in _cores(space, fits):
        members = drawn_to(np.union1d(core, drawn_to(core)))
        if MIN_ROWS <= len(members) <= max_rows:
            gain = np.linalg.norm(space[core].mean(axis=0)) - fits[core].mean()
            fringe = _fringe(points, core, members, far_rank=max(int(FAR_SHARE * typical), 3 * NEAR_RANK))
            doubt = FRINGE_WEIGHT * fringe + max(_claim_of_labels(points, members, clusters, labels), 0)
            clarity = GAIN_WEIGHT * gain + tightness[clusters[core]].mean() - doubt
            groups.append((clarity, members))

    clusters = clusters.copy()
    room = max(len(sizes) // INTENTS_PER_NEWCOMER, 1)
    for members in _credible(groups, labels != UNLABELED):
        overlaps_a_newcomer = clusters[members].max() >= len(sizes)
        if room and not overlaps_a_newcomer:
            clusters[members] = clusters.max() + 1
            room -= 1
    return clusters


def _credible(groups: list[tuple[float, Ints]], labeled: Mask) -> Iterator[Ints]:
    """The unlabeled groups that are clear enough, the clearest first.

    A group with a label is a mere corner of a known intent. Each such decoy stands for others as clear that happen
    to have no label, so a corpus in which they abound sets itself a higher bar.
    """
    expected_false = 0.0
    for clarity, members in sorted(groups, key=lambda group: -group[0]):
        if clarity < MIN_CLARITY or expected_false >= MAX_EXPECTED_FALSE:
            return
        if labeled[members].any():
            chance_of_no_label = (1 - labeled.mean()) ** len(members)
            expected_false += chance_of_no_label / (1 - chance_of_no_label)
        else:
            yield members


def _whitened(embeddings: Floats, clusters: Ints) -> Floats:
    """Shrinks the directions in which every intent varies, such as those of politeness or of a question's form."""
    centered = unit(embeddings - embeddings.mean(axis=0))
    means = sums(centered, clusters) / np.bincount(clusters)[:, None].astype(np.float32)
    residuals = centered - means[clusters]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    return unit(centered @ axes / np.sqrt(variances + variances.mean() + 1e-3))


def _cores(space: Floats, fits: Floats) -> list[Ints]:
    """Tight groups of misfits that hardly overlap. Each starts at one row and drifts to where rows are dense."""
    misfits = np.argsort(fits, kind="stable")[: int(MISFIT_SHARE * len(fits))]
    points, fits = space[misfits], fits[misfits]
    cores = np.arange(len(misfits))[:MAX_SEEDS, None]
    for size in CORE_SIZES:
        pulls = unit(points[cores].sum(axis=1)) @ points.T - MISFIT_PULL * fits
        cores = np.unique(np.sort(np.argpartition(-pulls, size)[:, :size]), axis=0)
    gains = np.linalg.norm(points[cores].sum(axis=1), axis=1) - fits[cores].sum(axis=1)
    found, taken = [], np.zeros(len(misfits), dtype=bool)
    for core in cores[np.argsort(-gains, kind="stable")]:
        if taken[core].mean() < MAX_OVERLAP:
            taken[core] = True
            found.append(misfits[core])
    return found[:MAX_CORES]


def _fringe(points: Floats, core: Ints, members: Ints, far_rank: int) -> float:
    """How much nearer the first outsiders are than later ones. A corner of an intent shades into the rest of it."""
    to_outsiders = 1 - np.delete(points[core] @ points.T, members, axis=1)
    ranked = np.partition(to_outsiders, (NEAR_RANK - 1, far_rank - 1))
    return float((ranked[:, far_rank - 1] - ranked[:, NEAR_RANK - 1]).mean())


def _claim_of_labels(points: Floats, members: Ints, clusters: Ints, labels: Ints) -> float:
    """How much nearer a group is to two labeled rows outside it than to the rest of the cluster that holds it."""
    center = unit(points[members].sum(axis=0))
    host = np.bincount(clusters[members]).argmax()
    rest = np.setdiff1d(np.flatnonzero(clusters == host), members)
    labeled = np.setdiff1d(np.flatnonzero(labels != UNLABELED), members)
    two_nearest = np.sort(points[labeled] @ center)[-2:]
    return float(two_nearest.sum() / 2 - unit(points[rest].sum(axis=0)) @ center)
