"""Scores texts against a model's clusters. NumPy only, so that the API process can serve it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from models.arrays import Floats, Ints, unit
from models.inference.head import Head
from models.inference.refusals import Keywords
from models.taxonomy.edits import OVERRULED
from models.text.cleaning.placeholders import is_only_details
from models.text.lexicon import Lexicon, Words
from models.text.passages.small_talk import Embed
from models.text.requests.regression import Score
from models.text.spelling import Speller
from models.tuning import UNKNOWN_STRETCH

DOUBT = 0.02  # Keeps the surest texts apart, in order of fit, where the softmax alone would round to 1.


def project(words: Words, embeddings: Floats, head: Head | None, lexicon: Lexicon | None) -> Floats:
    """Unit vectors in a method's learned space."""
    inputs = np.hstack([embeddings, lexicon(words)]) if lexicon else embeddings
    return head(inputs) if head else unit(inputs)


@dataclass(frozen=True)
class Scores:
    confidences: Floats  # (texts, clusters). What a row lacks of 1 is the chance of "none of these".
    points: Floats  # (texts, dims), unit vectors in the learned space.


@dataclass(frozen=True)
class Prototypes:
    """What each cluster looks like. The learned space tells intents apart; the encoder's knows a stranger."""

    centroids: Floats  # (clusters, dims), in the learned space.
    anchors: Floats  # (anchors, width): means of a few similar embeddings, grouped by cluster.
    first_anchors: Ints  # (clusters,): where each cluster's anchors start.
    log_priors: Floats
    vocabulary: Ints

    def closeness(self, embeddings: Floats) -> Floats:
        """(texts, clusters): the cosine to each cluster's nearest anchor."""
        nearest: Floats = np.maximum.reduceat(embeddings @ self.anchors.T, self.first_anchors, axis=1)
        return nearest


@dataclass(frozen=True)
class Classifier:
    head: Head | None
    lexicon: Lexicon | None
    prototypes: Prototypes
    sharpness: float
    stranger_fit: float  # The fit at which "none of these" is as likely as a cluster of average size.
    threshold: float  # The intent is null exactly when the top confidence is under this.
    keywords: Keywords | None = None
    literal: bool = True  # Takes texts as they are typed, as a model of the first format did with its members.
    request_score: Score | None = None  # Tells its texts from small talk. Without one, texts are read whole.

    @property
    def n_clusters(self) -> int:
        return len(self.prototypes.centroids)

    def score(self, texts: Sequence[str], embeddings: Floats, handicaps: Floats | None = None) -> Scores:
        """A text's handicap is taken off its fit to every cluster, in favour of "none of these"."""
        fits, points = self.fits(texts, embeddings)
        confidences = self.confidences(fits if handicaps is None else fits - handicaps[:, None])
        confidences[[not text or (not self.literal and is_only_details(text)) for text in texts]] *= OVERRULED
        return Scores(confidences, points)

    def fits(self, texts: Sequence[str], embeddings: Floats) -> tuple[Floats, Floats]:
        """How well each text fits each cluster, up to 1, and the texts' points."""
        words = Words.of(self.respelled(texts))
        points = project(words, embeddings, self.head, self.lexicon)
        # An encoder puts gibberish near any short text, so words that the corpus lacks stretch the distance.
        stretch = 1 + UNKNOWN_STRETCH * words.unknown_shares(self.prototypes.vocabulary)[:, None] ** 2
        closeness = 1 - stretch * (1 - self.prototypes.closeness(embeddings))
        learned = points @ self.prototypes.centroids.T
        # A head puts every text near some centroid, so it counts for at most twice what the encoder sees.
        excess = (learned.max(axis=1, keepdims=True) - 2 * closeness.max(axis=1, keepdims=True)).clip(min=0)
        fits = (learned - excess + closeness) / 2
        if self.keywords:
            fits[self.keywords.refused_by(texts, self.n_clusters)] = 0
        return fits, points

    def respelled(self, texts: Sequence[str]) -> Sequence[str]:
        return texts if self.literal else list(map(self._speller, texts))

    def as_meant(self, texts: Sequence[str], embeddings: Floats, embed: Embed) -> Floats:
        """The texts' embeddings, computed again where a typo is put right."""
        meant = {row: each for row, each in enumerate(self.respelled(texts)) if each != texts[row]}
        if meant:
            embeddings = embeddings.copy()
            embeddings[list(meant)] = embed(list(meant.values()))
        return embeddings

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.prototypes.vocabulary)

    def confidences(self, fits: Floats) -> Floats:
        """A softmax in which "none of these" competes as one more cluster."""
        odds = np.exp(self.sharpness * (fits - self.stranger_fit) + self.prototypes.log_priors)
        doubt = DOUBT * (1 - fits.max(axis=1, keepdims=True).clip(max=1))
        chances: Floats = odds / (1 + odds.sum(axis=1, keepdims=True)) * (1 - doubt)
        return chances

    def save(self, path: Path) -> None:
        arrays = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in PARTS}
        for part in PARTS:
            if held := getattr(self, part):
                arrays |= {f"{part}.{name}": value for name, value in vars(held).items()}
        save_file({name: np.array(value, order="C") for name, value in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        values: dict[str, Any] = {
            name: array if array.ndim else array.item() for name, array in load_file(path).items()
        }
        for part, kind in PARTS.items():
            names = [name for name in values if name.startswith(f"{part}.")]
            values[part] = kind(**{name.partition(".")[2]: values.pop(name) for name in names}) if names else None
        return cls(**values)


PARTS = {"head": Head, "lexicon": Lexicon, "prototypes": Prototypes, "keywords": Keywords, "request_score": Score}
