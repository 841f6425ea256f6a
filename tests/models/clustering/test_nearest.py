from sklearn.neighbors import NearestNeighbors

from models.clustering.nearest import BLOCK, nearest
from tests.fixtures.blobs import blobs


def test_nearest_neighbors_agree_with_scikit_learn_across_blocks():
    points, _ = blobs([BLOCK + 50], spread=1)
    expected = NearestNeighbors(n_neighbors=3, metric="cosine").fit(points).kneighbors(return_distance=False)
    assert nearest(points, 3, "cpu").tolist() == expected.tolist()
