"""From a task to a classifier: the steps that every method shares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from models import methods
from models.arrays import UNLABELED, Floats, Ints, Mask
from models.clustering.kmeans import centroids_of, kinships, renumber
from models.clustering.sampling import sample
from models.encoding.runtime import Encoder
from models.errors import ModelError
from models.inference.calibration import Examples, calibrate
from models.inference.classifier import Classifier
from models.methods.interface import Task
from models.text.names import plain_words
from models.text.passages.gists import gists
from models.text.passages.small_talk import SmallTalk
from models.tuning import ODD_SHARE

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
    names = _telling_names(task)
    sampled = _with_names(_narrowed(task, rows, trimmed), names)
    fitting = task.progress.part(TRIMMED if trimmed else 0, FITTED)
    learned = methods.fit(method, replace(sampled, progress=fitting), parameters)
    encoder, embeddings = task.encoder, task.embeddings
    if learned.tuned_encoder:
        encoder = Encoder(learned.tuned_encoder, bulk=True, fp32=encoder.precision == "f32")
        embeddings = encoder.embed(task.texts, task.progress.part(FITTED, EMBEDDED))
        tuned = replace(task, encoder=encoder, embeddings=embeddings, alone=None)
        sampled = _with_names(_narrowed(tuned, rows, trimmed), names)

    task.progress.report("calibrating", EMBEDDED)
    labels = sampled.labels
    typical = None if task.n_intents else _typical(sampled.embeddings, learned.clusters)
    clusters = match_to_labels(learned.clusters, labels, task.n_intents, typical)
    examples = Examples(sampled.texts, sampled.embeddings, labels, clusters, sampled.alone)
    classifier = calibrate(learned.head, learned.lexicon, examples, task.seed)
    plain = sampled.embeddings if sampled.alone is None else sampled.alone
    request_score = SmallTalk(encoder.embed).score_against(sampled.texts, plain)
    classifier = replace(classifier, request_score=request_score)
    task.progress.report("calibrating", 1)
    return Discovery(classifier, encoder, learned.tuned_encoder, embeddings, learned.curves)


def match_to_labels(clusters: Ints, labels: Ints, n_intents: int | None, typical: Mask | None = None) -> Ints:
    """Renumber clusters: each label takes the one that holds most of its rows; the others follow, largest first.

    A labeled row goes to its label. A row that the method left out, or of a cluster past `n_intents`, is UNLABELED.
    Only rows that are `typical` of their cluster speak for it, so that an odd one with a label does not take it over.
    """
    n_labels = labels.max() + 1
    labeled, placed = labels != UNLABELED, clusters != UNLABELED
    overlap = np.zeros((clusters.max() + 1, n_labels))
    voting = labeled & placed if typical is None else labeled & placed & typical
    np.add.at(overlap, (clusters[voting], labels[voting]), 1)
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


def _typical(embeddings: Floats, clusters: Ints) -> Mask:
    """All but the rows that resemble the rest of their cluster least."""
    numbers = renumber(clusters)
    kinship = kinships(embeddings, numbers)
    bars = np.array([np.quantile(kinship[numbers == each], ODD_SHARE) for each in range(numbers.max() + 1)])
    typical: Mask = kinship >= bars[numbers]
    return typical


def _telling_names(task: Task) -> dict[int, str]:
    """By label, its name in plain words, where a bot's phrases are all that there is and the name resembles them."""
    if (task.labels == UNLABELED).any():
        return {}
    phrases = [plain_words(name) for name in task.label_names]
    cosines = task.encoder.embed(phrases) @ centroids_of(task.embeddings, task.labels).T
    n_nearer = (cosines > cosines.diagonal()[:, None]).sum(axis=1)
    return {label: phrases[label] for label in np.flatnonzero(n_nearer < len(phrases) ** 0.5 / 2).tolist()}


def _with_names(task: Task, names: Mapping[int, str]) -> Task:
    """With each name as one more example of its label."""
    if not names:
        return task
    vectors = task.encoder.embed(list(names.values()))
    return replace(
        task,
        texts=[*task.texts, *names.values()],
        embeddings=np.vstack([task.embeddings, vectors]),
        labels=np.append(task.labels, list(names)),
        alone=None if task.alone is None else np.vstack([task.alone, vectors]),
    )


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
