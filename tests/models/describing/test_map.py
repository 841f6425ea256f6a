import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from models.arrays import unit
from models.describing.map import MAX_ISLANDS, layout
from tests.fixtures.blobs import blobs


def distances_to_others(positions):
    distances = cdist(positions, positions)
    np.fill_diagonal(distances, np.inf)
    return distances


def test_islands_do_not_overlap_even_when_their_intents_mean_the_same():
    points, groups = blobs([300, 100, 100, 20, 5], directions=np.ones((5, 16)))
    positions = layout(points, groups)
    centers = np.stack([positions[groups == group].mean(axis=0) for group in range(5)])
    radii = np.array([cdist(centers[[group]], positions[groups == group]).max() for group in range(5)])
    assert (distances_to_others(centers) > radii[:, None] + radii).all()


def test_an_intent_lies_next_to_one_of_its_family():
    families = np.arange(24) % 4
    points, groups = blobs([10] * 24, directions=np.hstack([np.eye(24), np.eye(4)[families]]))
    centers = layout(points, groups).reshape(24, 10, 2).mean(axis=1)
    assert (families[distances_to_others(centers).argmin(axis=1)] == families).all()


def test_unassigned_rows_lie_off_the_island_that_they_resemble():
    points, groups = blobs([100] * 4)
    stray = np.arange(400) % 20 == 0
    positions = layout(points, np.where(stray, -1, groups))
    centers = positions[~stray].reshape(4, 95, 2).mean(axis=1)
    assert (cdist(positions[stray], centers).argmin(axis=1) == groups[stray]).all()


@given(st.lists(st.integers(-1, 5), max_size=12), st.booleans())
def test_any_rows_land_in_the_unit_square_the_same_way_each_time(groups, identical):
    points, _ = blobs([len(groups)], spread=0 if identical else 1)
    positions = layout(points, np.array(groups, dtype=np.int64))
    assert positions.shape == (len(groups), 2)
    assert ((positions >= 0) & (positions <= 1)).all()
    assert np.array_equal(positions, layout(points, np.array(groups, dtype=np.int64)))


def test_an_intent_too_small_for_an_island_stays_together():
    count = MAX_ISLANDS + 1
    points = unit(np.random.default_rng(0).standard_normal((2 * count, 16), dtype=np.float32))
    positions = layout(points, np.arange(2 * count) // 2)
    assert positions[-1] == pytest.approx(positions[-2])
