"""Chooses the rows that a method is fitted on, when a corpus is past its budget."""

import numpy as np

from models.arrays import Ints
from models.methods.interface import UNLABELED


def fair_order(labels: Ints, seed: int) -> Ints:
    """The rows in a random order that takes the labels in turn, and an unlabeled row for each labeled one."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    groups = labels[grouped]
    ranks = np.arange(len(groups)) - np.searchsorted(groups, groups)
    turns = np.where(groups == UNLABELED, ranks, ranks * (labels.max() + 1))
    return grouped[np.argsort(turns, kind="stable")]
