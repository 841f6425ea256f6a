"""Trains the head in two rounds, the second on what the first has learned, and clusters in its space."""

from dataclasses import dataclass

import numpy as np

from models.arrays import UNLABELED, Ints, unit
from models.clustering.nearest import nearest
from models.methods.interface import Learned, Task
from models.methods.neighbors import Parameters
from models.methods.neighbors.features import extract
from models.methods.neighbors.network import HeadTrainer
from models.methods.neighbors.partition import Spaces, partition
from models.tuning import (
    BATCH,
    FULL_SIZE,
    LABELED_BATCH,
    MAX_NEIGHBORS_SHARE,
    MIN_STEPS_SHARE,
    NEIGHBORS_POWER,
    WELL_GUIDED,
    WELL_LABELED,
)

CURVE_POINTS = 20


@dataclass(frozen=True)
class Pairs:
    """Draws the pairs of texts that the head learns to bring together."""

    labels: Ints
    neighbors: Ints
    reach: float  # From 0 to 1: the chance that a text's partner is a neighbor's neighbor.

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Ints, int]:
        """Rows, their partners, and how many of the first were drawn for their label."""
        labeled = np.flatnonzero(self.labels != UNLABELED)
        n_labeled = LABELED_BATCH if len(labeled) else 0
        anyone = rng.choice(len(self.neighbors), min(BATCH, len(self.neighbors)), replace=False)
        rows = np.concatenate([rng.choice(labeled, n_labeled), anyone])
        partners = self._step(rows, rng)
        partners = np.where(rng.random(len(rows)) < self.reach, self._step(partners, rng), partners)
        own, theirs = self.labels[rows], self.labels[partners]
        disagree = (own != theirs) & (own != UNLABELED) & (theirs != UNLABELED)
        return rows, np.where(disagree, rows, partners), n_labeled

    def _step(self, rows: Ints, rng: np.random.Generator) -> Ints:
        """A random neighbor of each row, the nearer ones more often."""
        ranks: Ints = (rng.random(len(rows)) ** 2 * self.neighbors.shape[1]).astype(np.int64)
        return self.neighbors[rows, ranks]


def fit(task: Task, parameters: Parameters) -> Learned:
    n_texts = len(task.texts)
    if n_texts == 1:
        return Learned(np.zeros(1, dtype=np.int64))
    size = min(n_texts / FULL_SIZE, 1)
    n_neighbors = max(int(min(parameters.neighbors * size**NEIGHBORS_POWER, MAX_NEIGHBORS_SHARE * n_texts)), 1)
    steps = round(parameters.steps * max(size, MIN_STEPS_SHARE) / 2)

    task.progress.report("finding neighbors", 0)
    features = extract(task.texts, task.embeddings, task.labels, parameters.word_weight)
    frozen = unit(features.rows)
    frozen_neighbors = nearest(frozen, n_neighbors, task.device)
    # Context has joined the far ends of each intent already, and wider pairs would only blur the small ones.
    reach = 0 if task.alone is not None else _reach(task.labels, frozen_neighbors)
    trainer = HeadTrainer(task, features.rows, 2 * steps)
    rng = np.random.default_rng(task.seed)
    losses: list[float] = []

    def train(pairs: Pairs, start: float, end: float) -> None:
        for step in range(steps):
            task.progress.part(start, end).report("training", step / steps)
            losses.append(trainer.learn(*pairs.draw(rng)))

    train(Pairs(task.labels, frozen_neighbors, reach), 0.25, 0.4)
    points = trainer.head()(features.rows)
    neighbors = nearest(np.hstack([frozen, points]), n_neighbors, task.device)
    train(Pairs(task.labels, neighbors, reach), 0.65, 0.8)

    task.progress.report("clustering", 0.8)
    head = trainer.head()
    clusters = partition(task, Spaces(frozen, head(features.rows), neighbors, reach, size))
    curve = [float(part.mean()) for part in np.array_split(np.array(losses), min(CURVE_POINTS, len(losses)))]
    return Learned(clusters, features.fold_into(head), curves={"loss": curve}, lexicon=features.lexicon)


def _reach(labels: Ints, neighbors: Ints) -> float:
    """Labels join the far ends of an intent. Where few texts are near one, wider pairs have to do that."""
    labeled = labels != UNLABELED
    guided = labeled | labeled[neighbors].any(axis=1)
    plenty = min(labeled.sum() / max(labels.max() + 1, 1) / WELL_LABELED, 1)
    return max(1 - float(guided.mean() * plenty) / WELL_GUIDED, 0)
