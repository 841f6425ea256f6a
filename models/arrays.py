"""Array types and the few operations that every part needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

UNLABELED = -1
"""In an array of labels or clusters, a row that has none."""


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one; a zero row stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def evenly(rows: Ints, count: int) -> Ints:
    """At most `count` of the rows, evenly spaced and in their order."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]
