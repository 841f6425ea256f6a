"""Finds small intents that the tree swallowed: texts that fit their cluster badly, each other well, and end sharply."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from models.arrays import UNLABELED, Floats, Ints, Mask, unit
from models.clustering.sphere import sums

LEARNED_WEIGHT = 0.8
MISFIT_SHARE, MAX_SEEDS, CORE_SIZES, MISFIT_PULL, MAX_GROUPS = 0.3, 1200, (6, 10, 12, 12), 0.5, 80
MARGIN = 0.12  # In cosine: what each member must gain by leaving.
MIN_ROWS, MAX_ROWS, MAX_SIZE = 10, 60, 0.4  # The last, of a typical cluster's.
NEAR, FAR, FRINGE_WEIGHT = 10, 1 / 3, 2.5  # The rank of a near outsider; that of a far one, in typical clusters.
GAIN_WEIGHT, MIN_CLARITY, MAX_EXPECTED_FALSE, INTENTS_FOR_EACH = 2, 0.29, 0.3, 50


def add_newcomers(embeddings: Floats, points: Floats, clusters: Ints, labels: Ints) -> Ints:
    """Give the clearest few groups of misfits a cluster each.

    This reads whole embeddings, since a rare intent lies in directions that the principal components leave out.
    """
    sizes = np.bincount(clusters)
    typical = float(np.median(sizes))
    max_rows = min(MAX_ROWS, MAX_SIZE * typical)  # The cut has judged larger groups.
    if len(sizes) < 2 or max_rows < MIN_ROWS:
        return clusters
    space = unit(np.hstack([_whitened(embeddings, clusters), LEARNED_WEIGHT * points]))
    fits = np.einsum("ij,ij->i", space, unit(sums(space, clusters))[clusters])
    # A loose intent has odd corners of its own, so a misfit counts for more in a tight one.
    tightness = ndimage.median(fits, clusters, np.arange(len(sizes))) - np.median(fits)

    groups = []
    for core in _cores(space, fits):
        members = np.union1d(core, np.flatnonzero(space @ unit(space[core].sum(axis=0)) > fits + MARGIN))
        members = np.flatnonzero(space @ unit(space[members].sum(axis=0)) > fits + MARGIN)
        if MIN_ROWS <= len(members) <= max_rows:
            gain = np.linalg.norm(space[core].mean(axis=0)) - fits[core].mean()
            fringe = _fringe(points, core, members, far=max(int(FAR * typical), 3 * NEAR))
            doubt = FRINGE_WEIGHT * fringe + max(_vouching(points, members, clusters, labels), 0)
            groups.append((GAIN_WEIGHT * gain + tightness[clusters[core]].mean() - doubt, members))

    clusters, room = clusters.copy(), max(len(sizes) // INTENTS_FOR_EACH, 1)
    for members in _credible(groups, labels != UNLABELED):
        if room and clusters[members].max() < len(sizes):
            clusters[members], room = clusters.max() + 1, room - 1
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
    residuals = centered - (sums(centered, clusters) / np.bincount(clusters)[:, None].astype(np.float32))[clusters]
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
        if taken[core].mean() < 0.25:
            taken[core] = True
            found.append(misfits[core])
    return found[:MAX_GROUPS]


def _fringe(points: Floats, core: Ints, members: Ints, far: int) -> float:
    """How much nearer the first outsiders are than later ones. A corner of an intent shades into the rest of it."""
    distances = np.partition(1 - np.delete(points[core] @ points.T, members, axis=1), (NEAR - 1, far - 1))
    return float((distances[:, far - 1] - distances[:, NEAR - 1]).mean())


def _vouching(points: Floats, members: Ints, clusters: Ints, labels: Ints) -> float:
    """How much nearer a group is to two labeled rows outside it than to the rest of its host. They claim it."""
    center, host = unit(points[members].sum(axis=0)), np.bincount(clusters[members]).argmax()
    rest = np.setdiff1d(np.flatnonzero(clusters == host), members)
    two_nearest = np.sort(points[np.setdiff1d(np.flatnonzero(labels != UNLABELED), members)] @ center)[-2:]
    return float(two_nearest.sum() / 2 - unit(points[rest].sum(axis=0)) @ center)
