"""How well found clusters agree with true intents. Both are given as one integer a row."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from models.arrays import Floats, Ints, Mask

FOUND_F1 = 0.5


def matched_rows(gold: Ints, found: Ints) -> Mask:
    """The rows that are right under the best one-to-one matching of clusters to intents. Their mean is ACC."""
    gold, found = (np.unique(values, return_inverse=True)[1] for values in (gold, found))
    intents, clusters = linear_sum_assignment(contingency_matrix(gold, found), maximize=True)
    cluster_of = np.full(gold.max() + 1, -1)
    cluster_of[intents] = clusters
    right: Mask = cluster_of[gold] == found
    return right


def best_f1(gold: Ints, found: Ints) -> Floats:
    """For each intent present, in ascending order, the F1 of the cluster that fits it best."""
    shared = contingency_matrix(gold, found)
    f1: Floats = (2 * shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0))).max(axis=1)
    return f1


def adjusted_rand_index(gold: Ints, found: Ints) -> float:
    return float(adjusted_rand_score(gold, found))


def normalized_mutual_information(gold: Ints, found: Ints) -> float:
    return float(normalized_mutual_info_score(gold, found))


def calibration_error(confidences: Floats, right: Mask, n_bins: int = 15) -> float:
    """Expected calibration error over bins of equal width (Guo et al., 2017)."""
    bins = np.minimum((confidences * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, weights=confidences - right)).sum() / len(right))
