"""From a task to a classifier: the steps that every method shares."""

from collections.abc import Mapping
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
from models.text.passages.gists import gists
from models.text.passages.small_talk import SmallTalk

TRIMMED = 0.3  # The progress when small talk is trimmed, if there is any,
FITTED = 0.9  # when the method is done,
EMBEDDED = 0.97  # and when a tuned encoder has embedded every text.


@dataclass(frozen=True)
class Discovery:
    classifier: Classifier  # Cluster i is label i while there are labels; the rest are new intents.
    encoder: Encoder  # The task's, or the tuned one.
    tuned_encoder: Path | None
    embeddings: Floats  # Of the task's texts, by `encoder`.
    curves: dict[str, list[float]]


def discover(task: Task, method: str, parameters: Any) -> Discovery:
    if not len(task.texts):
        raise ModelError("There is no text to learn from. Add utterances to the corpus.")
    rows, trimmed = _rows_to_learn_from(task)
    sampled = _narrowed(task, rows, trimmed)
    unseen = hold_out(sampled.labels, task.seed)
    seen = _narrowed(sampled, np.flatnonzero(~unseen), {})
    fitting = task.progress.part(TRIMMED if trimmed else 0, FITTED)
    learned = methods.fit(method, replace(seen, progress=fitting), parameters)
    encoder, embeddings = task.encoder, task.embeddings
    if learned.tuned_encoder:
        encoder = Encoder(learned.tuned_encoder, bulk=True, fp32=encoder.precision == "f32")
        embeddings = encoder.embed(task.texts, task.progress.part(FITTED, EMBEDDED))
        sampled = _narrowed(replace(task, encoder=encoder, embeddings=embeddings, alone=None), rows, trimmed)

    task.progress.report("calibrating", EMBEDDED)
    labels = task.labels[rows]
    clusters = labels.copy()
    clusters[~unseen] = match_to_labels(learned.clusters, labels[~unseen], task.n_intents)
    examples = Examples(sampled.texts, sampled.embeddings, labels, clusters, sampled.alone)
    classifier = calibrate(learned.head, learned.lexicon, examples, unseen, task.seed)
    plain = sampled.embeddings if sampled.alone is None else sampled.alone
    request_score = SmallTalk(encoder.embed).score_against(sampled.texts, plain)
    classifier = replace(classifier, request_score=request_score)
    task.progress.report("calibrating", 1)
    return Discovery(classifier, encoder, learned.tuned_encoder, embeddings, learned.curves)


def match_to_labels(clusters: Ints, labels: Ints, n_intents: int | None) -> Ints:
    """Renumber clusters: each label takes the one that holds most of its rows; the others follow, largest first.

    A labeled row goes to its label. A row that the method left out, or of a cluster past `n_intents`, is UNLABELED.
    """
    n_labels = labels.max() + 1
    labeled, placed = labels != UNLABELED, clusters != UNLABELED
    overlap = np.zeros((clusters.max() + 1, n_labels))
    np.add.at(overlap, (clusters[labeled & placed], labels[labeled & placed]), 1)
    numbers = np.full(len(overlap), UNLABELED)
    for cluster, label in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[cluster, label]:
            numbers[cluster] = label
    sizes = np.bincount(clusters[placed & ~labeled], minlength=len(overlap)) * (numbers == UNLABELED)
    new = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    if n_intents:
        new = new[: n_intents - n_labels]
    numbers[new] = n_labels + np.arange(len(new))
    return np.where(placed & ~labeled, numbers[clusters], labels)


def embeddings_by_passages(task: Task, rows: Ints, passages: Mapping[int, str]) -> Floats:
    """The embeddings of some of the task's texts, or of the passages that stand for them."""
    embeddings = task.embeddings[rows]
    if cut := {place: passages[row] for place, row in enumerate(rows.tolist()) if row in passages}:
        embeddings[list(cut)] = task.encoder.embed(list(cut.values()))
    return embeddings


def _rows_to_learn_from(task: Task) -> tuple[Ints, dict[int, str]]:
    """A sample, and by row the gists that stand for its chatty texts. Texts with one gist count once, as copies do."""
    rows = sample(task.embeddings, task.labels, task.seed)
    texts = [task.texts[row] for row in rows]
    found = gists(texts, task.embeddings[rows], task.encoder.embed, task.progress.part(0, TRIMMED))
    firsts: dict[tuple[str, int], int] = {}
    for place, row in enumerate(rows.tolist()):
        firsts.setdefault((found.get(place, texts[place]), task.labels[row]), row)
    return np.array(list(firsts.values())), {int(rows[place]): gist for place, gist in found.items()}


def _narrowed(task: Task, rows: Ints, passages: Mapping[int, str]) -> Task:
    texts = [passages.get(row, task.texts[row]) for row in rows.tolist()]
    embeddings, alone = embeddings_by_passages(task, rows, passages), None
    if task.alone is not None:
        is_cut = np.isin(rows, list(passages))
        alone = np.where(is_cut[:, None], embeddings, task.alone[rows])
    return replace(task, texts=texts, embeddings=embeddings, alone=alone, labels=task.labels[rows])
