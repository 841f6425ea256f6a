"""Intents that users know only by name. The texts that plainly belong to each stand in for its labeled examples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from models.arrays import UNLABELED, Floats, Ints, Mask, evenly, unit
from models.text.names import plain_words

MAX_TEXTS = 20_000
DIMS = 128
SPELLING_WEIGHT = 0.25  # Of the letters that a name shares with a text, beside their embeddings' cosine.
HUB_DISCOUNT = 0.5  # The share of its best scores that a name loses, since a general one is close to everything.
ROOM = 1.5  # The names together take this many times the texts that so many intents usually have.
EVENNESS = 0.75  # From 0 to 1: how far the names are made to take equal shares.
FIRST_TEMPERATURE, TEMPERATURE = 0.03, 0.05
ROUNDS, EVENING_ROUNDS = 4, 5
NEIGHBORS = 12  # At most. A text's neighbors have a say in its name, since few texts use the name's own words.
EXAMPLE_SHARE = 0.7  # Of a name's texts, the surest. More takes in nameless intents; fewer leaves the rest as new ones.
CORE_SHARE = 0.3  # Likewise, those by which the name is judged.
MIN_LIKENESS = 0.25  # The least mean cosine between a name and its examples.
MIN_LEAD = 0.03  # A name needs this lead over another on its own examples,
SAME_TEXTS = 0.45  # if the two have texts this alike,
CORNER_SIZE = 0.7  # and it has under this share of the other's number.


@dataclass(frozen=True)
class Declared:
    name: str
    description: str | None = None

    def phrases(self) -> list[str]:
        return [plain_words(self.name), *filter(None, [self.description])]


def guess_examples(
    declared: Sequence[Declared],
    texts: Sequence[str],
    embeddings: Floats,
    labels: Ints,
    embed: Callable[[Sequence[str]], Floats],
) -> Ints:
    """For each text, the index of the intent of which it is an example, or UNLABELED. A name may get none.

    Intents that have labeled texts compete for the others, and get none of them.
    """
    guesses = np.full(len(texts), UNLABELED)
    rows = evenly(np.flatnonzero(labels == UNLABELED), MAX_TEXTS)
    if not len(rows) or not declared:
        return guesses
    named = [embed(each.phrases()).sum(axis=0) for each in declared]
    labeled = [embeddings[labels == label].sum(axis=0) for label in np.setdiff1d(labels, [UNLABELED])]
    likeness = embeddings[rows] @ unit(np.stack([*named, *labeled])).T
    scores = likeness.copy()
    scores[:, : len(declared)] += SPELLING_WEIGHT * _shared_letters([texts[row] for row in rows], declared)
    points = _whitened(embeddings[rows])
    neighbors = _neighborhoods(points)
    scores = (scores + neighbors @ scores) / 2

    # A name that matches nothing still takes some texts at first. Without it, they go back to where they belong.
    matched = np.arange(scores.shape[1])
    for _ in range(2):
        members = _sort(scores[:, matched], points, neighbors)
        cores = [_first(own, CORE_SHARE) for own in members]
        is_match = _are_matches(cores, likeness[:, matched], points) | (matched >= len(declared))
        matched, members = matched[is_match], list(compress(members, is_match))
        if is_match.all() or not is_match.any():
            break
    for intent, own in zip(matched, members, strict=True):
        guesses[rows[_first(own, EXAMPLE_SHARE)]] = intent if intent < len(declared) else UNLABELED
    return guesses


def _sort(scores: Floats, points: Floats, neighbors: csr_array) -> list[Ints]:
    """Each name's texts, the surest first, by a soft k-means in which every cluster is tied to its name."""
    n_texts, n_names = scores.shape
    usual_size = min(n_texts / n_names, math.sqrt(n_texts))
    n_best = math.ceil(usual_size / 4)
    scores = scores - HUB_DISCOUNT * np.partition(scores, -n_best, axis=0)[-n_best:].mean(axis=0)
    taken_share = min(ROOM * n_names * usual_size / n_texts, 1)

    fits, shares = scores, _shares(scores, FIRST_TEMPERATURE, taken_share)
    for _ in range(ROUNDS):
        fits = scores + points @ unit(np.square(shares).T @ points).T
        shares = neighbors @ _shares(fits, TEMPERATURE, taken_share)

    owns = (np.flatnonzero(shares[:, name] > 0.5) for name in range(n_names))
    return [own[np.argsort(-shares[own, name] - fits[own, name], kind="stable")] for name, own in enumerate(owns)]


def _first(texts: Ints, share: float) -> Ints:
    return texts[: math.ceil(share * len(texts))]


def _shares(fits: Floats, temperature: float, taken_share: float) -> Floats:
    """(texts, names), evened out by Sinkhorn's scaling. The texts that fit worst are left to intents with no name."""
    best = fits.max(axis=1, keepdims=True)
    shares: Floats = softmax(fits / temperature, axis=1) * (best >= np.quantile(best, 1 - taken_share))
    for _ in range(EVENING_ROUNDS):
        shares /= (shares.sum(axis=0) + 1e-6) ** EVENNESS
        shares /= shares.sum(axis=1, keepdims=True) + 1e-20
    return shares


def _are_matches(cores: list[Ints], likeness: Floats, points: Floats) -> Mask:
    """False for a name that is unlike its texts, or whose texts are a corner of an intent that names them as well."""
    means = np.stack([likeness[core].sum(axis=0) / max(len(core), 1) for core in cores])
    centres = unit(np.stack([points[core].sum(axis=0) for core in cores]))
    own = means.diagonal()
    sizes = np.array(list(map(len, cores)))
    is_corner = (centres @ centres.T > SAME_TEXTS) & (sizes[:, None] < CORNER_SIZE * sizes)
    is_rival = is_corner & (means > own[:, None] - MIN_LEAD) & (own > own[:, None])
    is_match: Mask = (own >= MIN_LIKENESS) & ~is_rival.any(axis=1)
    return is_match


def _shared_letters(texts: Sequence[str], declared: Sequence[Declared]) -> Floats:
    """(texts, names). An encoder knows little of a team's own terms, such as "pto"."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    names = [" ".join(each.phrases()) for each in declared]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32)
    weights = vectorizer.fit_transform([text[:300] or "_" for text in [*texts, *names]])
    shared: Floats = (weights[: len(texts)] @ weights[len(texts) :].T).toarray()
    return shared


def _neighborhoods(points: Floats) -> csr_array:
    """A matrix that takes the mean over each text and its nearest, of which a small corpus gives it fewer."""
    from sklearn.neighbors import kneighbors_graph

    count = min(NEIGHBORS, math.ceil(math.sqrt(len(points)) / 6))
    return csr_array(kneighbors_graph(points, count, include_self=True) / count, dtype=np.float32)


def _whitened(embeddings: Floats) -> Floats:
    """The main directions, halfway to equal weight, so that a domain's common words do not drown the rest."""
    centered = embeddings - embeddings.mean(axis=0)
    variances, axes = np.linalg.eigh(centered.T @ centered)
    return unit(centered @ axes[:, -DIMS:] / (variances[-DIMS:].clip(min=0) + 1e-6) ** 0.25)
