"""From a task to a classifier: the steps that every method shares."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from models import methods
from models.arrays import UNLABELED, Floats, Ints
from models.clustering.sampling import hold_out, sample
from models.encoding.runtime import Encoder
from models.errors import ModelError
from models.inference.calibration import Examples, calibrate
from models.inference.classifier import Classifier
from models.methods.interface import Task

FITTING, EMBEDDING = 0.9, 0.97  # The progress at which each step ends.


@dataclass(frozen=True)
class Discovery:
    classifier: Classifier
    """Cluster i is label i while there are labels; the rest are new intents."""
    encoder: Encoder
    """The task's, or the tuned one."""
    tuned_encoder: Path | None
    embeddings: Floats
    """Of the task's texts, by `encoder`."""
    curves: dict[str, list[float]]


def discover(task: Task, method: str, parameters: Any) -> Discovery:
    _check(task)
    rows = sample(task.embeddings, task.labels, task.seed)
    unseen = hold_out(task.labels[rows], task.seed)
    learned = methods.fit(method, _narrowed(task, rows[~unseen]), parameters)
    encoder, embeddings = task.encoder, task.embeddings
    if learned.tuned_encoder:
        encoder = Encoder(learned.tuned_encoder, bulk=True, fp32=encoder.precision == "f32")
        embeddings = encoder.embed(task.texts, task.progress.part(FITTING, EMBEDDING))

    task.progress.report("calibrating", EMBEDDING)
    labels, clusters = task.labels[rows], task.labels[rows]
    clusters[~unseen] = match_to_labels(learned.clusters, labels[~unseen], task.n_intents)
    examples = Examples([task.texts[row] for row in rows], embeddings[rows], labels, clusters)
    classifier = calibrate(learned, examples, unseen, task.seed)
    task.progress.report("calibrating", 1)
    return Discovery(classifier, encoder, learned.tuned_encoder, embeddings, learned.curves)


def match_to_labels(clusters: Ints, labels: Ints, n_intents: int | None) -> Ints:
    """Renumber clusters: each label takes the one that holds most of its rows; the others follow, largest first.

    A labeled row goes to its label. A row that the method left out, or of a cluster past `n_intents`, is UNLABELED.
    """
    labeled, placed, n_labels = labels != UNLABELED, clusters != UNLABELED, labels.max() + 1
    overlap = np.zeros((clusters.max() + 1, n_labels))
    np.add.at(overlap, (clusters[labeled & placed], labels[labeled & placed]), 1)
    numbers = np.full(len(overlap), UNLABELED)
    for cluster, label in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[cluster, label]:
            numbers[cluster] = label
    sizes = np.bincount(clusters[placed & ~labeled], minlength=len(overlap)) * (numbers == UNLABELED)
    new = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][: n_intents and n_intents - n_labels]
    numbers[new] = n_labels + np.arange(len(new))
    return np.where(placed & ~labeled, numbers[clusters], labels)


def _narrowed(task: Task, rows: Ints) -> Task:
    texts, progress = [task.texts[row] for row in rows], task.progress.part(0, FITTING)
    return replace(task, texts=texts, embeddings=task.embeddings[rows], labels=task.labels[rows], progress=progress)


def _check(task: Task) -> None:
    if not len(task.texts):
        raise ModelError("There is no text to learn from. Add utterances to the corpus.")
    if task.n_intents is not None and task.n_intents < max(len(task.label_names), 1):
        raise ModelError(
            f"n_intents is {task.n_intents}, but it counts known intents too and the corpus has "
            f"{len(task.label_names)} labels. Raise it, or leave it out to have it estimated."
        )
