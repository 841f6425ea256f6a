"""Tests that only training can pass. Each also runs untrained, or without the loss in question, to show that."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import silhouette_score

from models import evaluation, methods
from models.arrays import UNLABELED
from models.methods import cdac_plus, cocoid, neighbors
from models.methods.cdac_plus.guided import GuidedCDACPlus
from models.methods.cdac_plus.published import CDACPlus, Refinement
from models.methods.cocoid.guided import GuidedCoCoID
from models.methods.cocoid.published import CoCoID
from models.methods.discovery import discover
from models.methods.finetuning import fitting
from models.methods.finetuning.backbone import Backbone, rescale
from models.methods.finetuning.trainer import Trainer
from models.methods.interface import Task
from models.methods.neighbors.network import HeadTrainer
from models.progress import SILENT
from tests.fixtures.blobs import blobs
from tests.fixtures.building import corpus_of
from tests.fixtures.support_questions import QUESTIONS
from tests.fixtures.topics import TOPICS

SUPPORT_LOG = Path(__file__).parents[3] / "examples" / "support_log.csv"
BRISK = {"batch_size": 32, "learning_rate": 0.003, "head_learning_rate": 0.003}


@pytest.fixture
def stop_training(monkeypatch):
    return lambda: monkeypatch.setattr(torch.optim.AdamW, "step", lambda self: None)


def task_of(rows, encoder, source, workspace, **options):
    corpus = corpus_of(rows)
    embeddings, labels = encoder.embed(corpus.texts), corpus.text_labels()
    return Task(corpus.texts, embeddings, labels, corpus.label_names, encoder, source, workspace, **options)


@pytest.mark.filterwarnings("ignore:.*optimizer.step")
@pytest.mark.parametrize("labeled", [True, False], ids=["some labels", "no labels"])
def test_the_default_method_sorts_real_messages_once_trained(labeled, fast_encoder, stop_training):
    with SUPPORT_LOG.open(newline="") as file:
        rows = [(row["text"], row["label"] if labeled and row["label"] else None) for row in csv.DictReader(file)]
    gold, texts = zip(*((intent, text) for intent, texts in QUESTIONS.items() for text in texts), strict=True)

    def outcome():
        found = discover(task_of(rows, fast_encoder, None, None), "neighbors", neighbors.Parameters())
        scores = found.classifier.score(texts, fast_encoder.embed(texts))
        accuracy = evaluation.score(gold, scores.confidences.argmax(axis=1).tolist(), known=()).acc
        return accuracy, silhouette_score(scores.points, gold, metric="cosine")

    accuracy, clarity = outcome()
    stop_training()
    assert accuracy > (0.75 if labeled else 0.58)
    assert clarity > outcome()[1] + 0.15


def rows_whose_subject_misleads():
    """One word states the intent and four a subject, and most of an intent's labels lie on one subject."""
    rng, words = random.Random(0), [words.split() for words in TOPICS.values()]
    intent_of, rows = {}, []
    for intent in range(3):
        for subject in range(3):
            for index in range(20):
                text = " ".join([*rng.sample(words[3 + subject], 4), rng.choice(words[intent])])
                intent_of[text] = intent
                rows.append((text, str(intent) if index < (10 if subject == intent else 3) else None))
    return rows, intent_of


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("cocoid", {}),
        ("cocoid", {"preset": "paper", "pretraining_epochs": 30, "epochs": 3}),
        ("cdac_plus", {}),
        ("cdac_plus", {"preset": "paper", "threshold_step": 0.015, "supervised_weight": 20, "refinement_epochs": 2}),
    ],
    ids=["cocoid", "cocoid paper", "cdac_plus", "cdac_plus paper"],
)
def test_fine_tuning_learns_the_intents_where_the_encoder_sees_subjects(
    method, settings, tiny_encoder, tiny_source, tmp_path, monkeypatch, stop_training
):
    monkeypatch.setattr(fitting, "export", lambda *_: None)
    rows, intent_of = rows_whose_subject_misleads()

    def accuracy(workspace):
        task = task_of(rows, tiny_encoder, tiny_source, workspace, n_intents=3)
        clusters = methods.fit(method, task, methods.METHODS[method](**BRISK | settings)).clusters
        gold, unlabeled = np.array([intent_of[text] for text in task.texts]), task.labels == UNLABELED
        return evaluation.matched_rows(gold[unlabeled], clusters[unlabeled]).mean()

    assert accuracy(tmp_path / "trained") > 0.9
    stop_training()
    assert accuracy(tmp_path / "untrained") < 0.6


def test_the_prototypes_gather_each_label_where_no_pair_can():
    points, groups = blobs([10] * 4)
    labels = groups % 2
    task = Task([], points, labels, ["even", "odd"], encoder=None, source=None, workspace=None)
    trainer = HeadTrainer(task, points, steps=200)
    assert silhouette_score(trainer.head()(points), labels) < 0.5

    for row in np.random.default_rng(0).integers(40, size=(200, 1)):
        trainer.learn(row, row, n_labeled=1)  # A lone pair has no rival, so its contrastive loss is zero.

    assert silhouette_score(trainer.head()(points), labels) > 0.7


def untrained(kind, parameters):
    """A learner on four overlapping blobs without labels, and their pooled vectors."""
    torch.manual_seed(0)
    pooled = rescale(torch.from_numpy(blobs([40] * 4, spread=0.25)[0]))
    return kind(Backbone(pooled, parameters.dropout), torch.full((160,), UNLABELED), 4, parameters), pooled


@pytest.fixture
def cocoid_after(tmp_path):
    """Gives the features, logits and clusters after training with the cluster loss and those that are named."""

    def train(preset, **weights):
        settings = {"contrastive_weight": 0, "distillation_weight": 0, "epochs": 8} | weights
        parameters = cocoid.Parameters(preset=preset, **BRISK | settings)
        learner, pooled = untrained(GuidedCoCoID if parameters.guided else CoCoID, parameters)
        Trainer(learner, parameters, 0, tmp_path / "checkpoints").run(SILENT)
        features = learner.head(pooled).detach()
        return features, learner.cluster_classifier(features).detach(), learner.clusters

    return train


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_cluster_loss_teaches_the_clusters(preset, cocoid_after, stop_training):
    trained = F.cross_entropy(*cocoid_after(preset)[1:])
    stop_training()
    assert trained < 0.7 * F.cross_entropy(*cocoid_after(preset)[1:])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_distillation_makes_the_logits_of_a_cluster_agree(preset, cocoid_after):
    def disagreement(weight):
        _, logits, clusters = cocoid_after(preset, distillation_weight=weight)
        return sum(logits[clusters == cluster].var(dim=0).mean() for cluster in range(4))

    assert disagreement(1) < 0.7 * disagreement(0)


def test_the_contrastive_loss_gathers_neighbors_when_guided_and_parts_all_texts_as_published(cocoid_after):
    def tightness(preset, weight):
        features, _, clusters = cocoid_after(preset, contrastive_weight=weight)
        return silhouette_score(F.normalize(features), clusters)

    assert tightness("default", 1) > tightness("default", 0) + 0.05
    assert tightness("paper", 1) < tightness("paper", 0) - 0.2


@pytest.mark.parametrize("kind", [CDACPlus, GuidedCDACPlus])
def test_refinement_makes_the_assignments_surer(kind, tmp_path):
    parameters = cdac_plus.Parameters(refinement_epochs=10, **BRISK | {"head_learning_rate": 0.01})
    learner, pooled = untrained(kind, parameters)
    learner.stages = lambda: [Refinement(learner)]
    with torch.no_grad():
        learner.eval().place_centroids(pooled)
    before = learner.soft_assignment(pooled).amax(dim=1).mean()

    Trainer(learner, parameters, 0, tmp_path / "checkpoints").run(SILENT)

    assert learner.soft_assignment(pooled).amax(dim=1).mean() > before + 0.05
