"""A 2-D map in which each intent is an island, and related islands lie near each other.

Only the intents' centroids go through t-SNE, so the map takes a fraction of a second however many rows it shows.
It is drawn in the API process, to which scikit-learn would add 130 MB. Its t-SNE also takes five times as long on 150
intents, and its PCA three times as long on their members.
"""

import numpy as np

from models.arrays import Floats, Ints, unit

MAX_ISLANDS = 400
LAND_SHARE = 0.2  # Of the map's area.
SHORE = 1.3  # An island's radius with the water that it keeps clear around it, as a multiple of its radius.
MARGIN = 0.02
NEIGHBORS = 4  # The rank at which a centroid's affinity has fallen to 1/e.
STEPS = 300


def layout(points: Floats, groups: Ints) -> Floats:
    """Positions (rows, 2) in the unit square, for unit points and their intent numbers (-1 for unassigned)."""
    if not len(points):
        return np.empty((0, 2), dtype=np.float32)
    intents = [np.flatnonzero(groups == number) for number in np.unique(groups[groups >= 0])]
    intents = sorted(intents, key=len, reverse=True) or [np.arange(len(points))]
    islands = intents[:MAX_ISLANDS]
    centroids = unit(np.stack([points[rows].mean(axis=0) for rows in islands]))
    sizes = np.array([len(rows) for rows in islands], dtype=np.float32)
    radii = np.sqrt(LAND_SHARE / np.pi * sizes / sizes.sum())
    centers = _push_apart(_fit_square(_tsne(centroids)), SHORE * radii)

    anchors = points.copy()
    for rows in intents[MAX_ISLANDS:]:  # Too many for an island each, but their members stay together.
        anchors[rows] = unit(points[rows].mean(axis=0))
    positions = _offshore(anchors, centroids, centers, radii)
    for rows, center, radius in zip(islands, centers, radii, strict=True):
        positions[rows] = center + radius * _disc(points[rows])
    return _fit_square(positions)


def _tsne(centroids: Floats) -> Floats:
    """Exact t-SNE (van der Maaten and Hinton, 2008), with affinities that fall with a neighbor's rank."""
    count = len(centroids)
    ranks = np.argsort(np.argsort(-centroids @ centroids.T, axis=1, kind="stable"), axis=1)
    affinity = np.exp(-ranks / NEIGHBORS, dtype=np.float32)
    np.fill_diagonal(affinity, 0)
    affinity = (affinity + affinity.T) / max(2 * affinity.sum(), 1e-12)
    # The jitter parts intents that have the same centroid.
    positions = 0.1 * _principal_plane(centroids) + 1e-3 * _noise(count, 2)
    velocity = np.zeros_like(positions)
    for _ in range(STEPS):
        kernel = 1 / (1 + _squared_distances(positions))
        np.fill_diagonal(kernel, 0)
        pull = (affinity - kernel / max(kernel.sum(), 1e-12)) * kernel
        velocity = 0.8 * velocity + count / 4 * _weighted_offsets(pull, positions)
        positions += velocity
    stretched: Floats = positions / (positions.std(axis=0) + 1e-6)  # To fill a square rather than a strip.
    return stretched


def _push_apart(centers: Floats, radii: Floats) -> Floats:
    """Move discs until none overlaps another."""
    needed = radii[:, None] + radii
    np.fill_diagonal(needed, 0)
    centers = centers + 1e-3 * _noise(len(centers), 2)
    for _ in range(STEPS):
        crowding = needed / np.sqrt(_squared_distances(centers) + 1e-12)
        if crowding.max() < 1.02:
            break
        centers -= 0.5 * _weighted_offsets(np.maximum(crowding - 1, 0), centers)
    return centers


def _disc(points: Floats) -> Floats:
    """An intent's members in the unit disc: similar ones on one side, and denser towards the middle."""
    plane = _principal_plane(points) + 1e-4 * _noise(len(points), 2)
    ranks = np.argsort(np.argsort(np.linalg.norm(plane, axis=1), kind="stable"))
    return unit(plane) * (ranks[:, None] / len(points)).astype(np.float32) ** 0.6


def _offshore(points: Floats, centroids: Floats, centers: Floats, radii: Floats) -> Floats:
    """Positions just off each point's nearest island, roughly facing the next nearest."""
    ranking = np.argsort(-points @ centroids.T, axis=1, kind="stable")
    nearest, runner_up = ranking[:, 0], ranking[:, min(1, len(centroids) - 1)]
    scatter = (points - centroids[nearest]) @ _noise(points.shape[1], 2)
    direction = unit(unit(centers[runner_up] - centers[nearest]) + scatter + 1e-3)
    reach = 1.1 + (SHORE - 1.1) * np.tanh(np.linalg.norm(scatter, axis=1))
    positions: Floats = centers[nearest] + (reach * radii[nearest])[:, None] * direction
    return positions


def _principal_plane(points: Floats) -> Floats:
    """The first two principal components, by subspace iteration."""
    centered = points - points.mean(axis=0)
    axes = _noise(points.shape[1], 2)
    for _ in range(10):
        axes = np.linalg.qr(centered.T @ (centered @ axes)).Q
    plane: Floats = centered @ axes
    return plane


def _fit_square(positions: Floats) -> Floats:
    low, high = positions.min(axis=0), positions.max(axis=0)
    fitted: Floats = 0.5 + (1 - 2 * MARGIN) * (positions - (low + high) / 2) / max((high - low).max(), 1e-6)
    return fitted


def _squared_distances(positions: Floats) -> Floats:
    x, y = positions.T
    distances: Floats = np.square(x[:, None] - x) + np.square(y[:, None] - y)
    return distances


def _weighted_offsets(weights: Floats, positions: Floats) -> Floats:
    """For each position, the weighted sum of the vectors from it to the others."""
    offsets: Floats = weights @ positions - weights.sum(axis=1, keepdims=True) * positions
    return offsets


def _noise(*shape: int) -> Floats:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
