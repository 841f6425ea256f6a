"""Chooses what a method learns from: each wording of a clear request, once."""

import numpy as np

from models.arrays import Floats, Ints, Mask, unit
from models.text.requests.reader import Requests
from models.text.requests.turns import Turns

LATER_QUANTILE = 0.5  # A later request teaches if it outscores this share of the leads. Weaker ones are often details.
SAME_WORDING = 0.92  # The cosine past which two texts are one wording, as with and without "please".
MAX_WORDINGS = 4096  # Only the commonest texts gather others, which keeps the cost linear.
BLOCK = 2048


def wordings_of(turns: Turns, requests: Requests) -> tuple[Ints, Floats]:
    """Ascending indices into `turns.texts`, and the mean vector of each one's requests. No labeled text is left out.

    Near copies are each other's only neighbors, so a method that saw them all would make an intent of each wording.
    """
    teaches = _clear(requests)
    texts, of_request, counts = np.unique(requests.texts[teaches], return_inverse=True, return_counts=True)
    labeled = np.isin(texts, requests.texts[requests.scores == np.inf])
    order = np.argsort(-counts, kind="stable")
    order = order[~labeled[order]]
    stand_ins = texts.copy()
    stand_ins[order] = texts[order[_first_alike(turns.embeddings[texts[order]])]]

    wordings, groups = np.unique(stand_ins[of_request], return_inverse=True)
    totals = np.zeros((len(wordings), turns.embeddings.shape[1]), dtype=np.float32)
    np.add.at(totals, groups, unit(turns.embeddings[requests.texts[teaches]] + requests.shifts[teaches]))
    return wordings, unit(totals)


def _clear(requests: Requests) -> Mask:
    leads = requests.is_request & requests.is_lead
    usual = requests.scores[leads & np.isfinite(requests.scores)]
    bar = np.quantile(usual, LATER_QUANTILE) if len(usual) else -np.inf
    return leads | (requests.is_request & (requests.scores > bar))


def _first_alike(embeddings: Floats) -> Ints:
    """For each row, the first of the same wording that stands for itself, or else the row."""
    firsts = np.arange(len(embeddings))
    candidates = embeddings[:MAX_WORDINGS]
    for start in range(0, len(embeddings), BLOCK):
        alike = embeddings[start : start + BLOCK] @ candidates.T > SAME_WORDING
        for row, of_row in enumerate(alike, start):
            earlier = np.flatnonzero(of_row[:row])
            firsts[row] = earlier[firsts[earlier] == earlier].min(initial=row)
    return firsts
