import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.clustering.splitting import split
from models.errors import ModelError
from tests.fixtures.blobs import blobs


@pytest.mark.parametrize("scale", [1, 50])
def test_the_parts_are_the_natural_groups_largest_first(scale):
    points, _ = blobs([10 * scale, 40 * scale, 20 * scale])
    assert split(points, 3) == pytest.approx(np.eye(16)[[1, 2, 0]], abs=0.06)


@given(st.integers(2, 8), st.integers(0, 20), st.integers(1, 3))
def test_no_part_is_empty(parts, extra, copies):
    points = blobs([parts + extra], spread=0.3)[0].repeat(copies, axis=0)
    assert set((points @ split(points, parts).T).argmax(axis=1)) == set(range(parts))


@pytest.mark.parametrize(("sizes", "spread"), [([0], 0), ([2], 0.1), ([30, 30], 0), ([30], 1e-6)])
def test_too_few_distinct_points_are_refused(sizes, spread):
    with pytest.raises(ModelError, match="fewer parts"):
        split(blobs(sizes, spread=spread)[0], 3)
