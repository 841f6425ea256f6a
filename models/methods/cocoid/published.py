"""CoCoID as published: learn from the labels, then from clusters of every text."""

from collections.abc import Iterator
from math import ceil

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.methods.cocoid import Parameters
from models.methods.cocoid.pseudolabels import align, distillation_loss, ranks_within, shuffle_in_groups
from models.methods.contrastive import contrastive_loss
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.clusters import cluster_means, euclidean_kmeans, silhouette
from models.methods.finetuning.heads import fresh_linear
from models.methods.finetuning.trainer import Learner, Stage

HELD_OUT_EVERY = 10
FIRST_RESTARTS = 5


class CoCoID(Learner):
    label_classifier: nn.Linear
    cluster_classifier: nn.Linear
    clusters: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__()
        self.backbone, self.labels, self.n_clusters, self.settings = backbone, labels, n_clusters, parameters
        n_texts, width = backbone.latest.shape
        self.labeled_rows = (labels.cpu() != UNLABELED).nonzero()[:, 0]
        self.head = nn.Sequential(fresh_linear(width, width), nn.ReLU())
        self.label_classifier = fresh_linear(width, max(int(labels.max()) + 1, 1))
        self.cluster_classifier = fresh_linear(width, n_clusters)
        self.clusters = nn.Buffer(torch.zeros(n_texts, dtype=torch.long))

    def stages(self) -> list[Stage]:
        labels, order = self.labels.cpu()[self.labeled_rows].sort(stable=True)
        rows = self.labeled_rows[order]
        is_held_out = ranks_within(labels) % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
        return [Pretraining(self, rows[~is_held_out], rows[is_held_out]), SelfTraining(self)]

    def features(self, rows: Tensor, views: int) -> Tensor:
        """(views, rows, width), by eqs. 1 and 2."""
        return F.dropout(self.head(self.backbone(rows, views)), self.settings.dropout)

    def assign(self, pooled: Tensor) -> Tensor:
        features = self.head(pooled)
        start = cluster_means(features, self.clusters, self.n_clusters)
        return euclidean_kmeans(features, self.n_clusters, start).clusters


class Pretraining(Stage):
    """Cross-entropy on labeled rows, until the accuracy on held-out ones stops rising."""

    name = "pretraining"

    def __init__(self, learner: CoCoID, rows: Tensor, held_out: Tensor) -> None:
        self.learner, self.rows, self.held_out = learner, rows, held_out
        # A single label gives a classifier nothing to tell apart.
        self.epochs = learner.settings.pretraining_epochs if learner.labels.max() > 0 else 0
        self.steps = ceil(len(rows) / learner.settings.batch_size)
        self.patience = learner.settings.patience
        self.score = "held_out_accuracy" if len(held_out) else None

    def losses(self, epoch: int) -> Iterator[Tensor]:
        learner = self.learner
        for rows in self.rows[torch.randperm(len(self.rows))].tensor_split(self.steps):
            yield F.cross_entropy(learner.label_classifier(learner.features(rows, views=1)[0]), learner.labels[rows])

    def review(self, epoch: int) -> dict[str, float]:
        """The expected accuracy. A count of hits on so few rows peaks by chance, long before training is done."""
        if not self.score:
            return {}
        learner = self.learner
        logits = learner.label_classifier(learner.head(learner.backbone.refresh(self.held_out)))
        return {self.score: float(logits.softmax(dim=1).gather(1, learner.labels[self.held_out, None]).mean())}


class SelfTraining(Stage):
    """Each epoch trains on the clusters of the one before, until the silhouette stops rising."""

    name = "clustering"
    score = "silhouette"

    def __init__(self, learner: CoCoID) -> None:
        self.learner, self.settings = learner, learner.settings
        self.epochs, self.patience = self.settings.epochs, self.settings.patience
        self.steps = ceil(len(learner.labels) / self.settings.batch_size)

    def start(self) -> None:
        features = self.learner.head(self.learner.backbone.refresh_all())
        self.learner.clusters = euclidean_kmeans(features, self.learner.n_clusters, restarts=FIRST_RESTARTS).clusters

    def losses(self, epoch: int) -> Iterator[Tensor]:
        for rows, groups in self.batches():
            yield self.joint_loss(rows, groups.to(self.learner.labels.device))

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Each batch's rows, and for each row its group of mates."""
        group_size = 1 + self.settings.mates if self.settings.distillation_weight else 1
        rows, groups = shuffle_in_groups(self.learner.clusters.cpu(), group_size)
        return zip(rows.split(self.settings.batch_size), groups.split(self.settings.batch_size), strict=True)

    def joint_loss(self, rows: Tensor, groups: Tensor) -> Tensor:
        """Eq. 6."""
        features = self.learner.features(rows, views=2)
        logits = self.learner.cluster_classifier(features)
        return (
            self.cluster_loss(logits[0], rows)
            + self.settings.contrastive_weight * self.contrast(F.normalize(features, dim=-1), rows, groups)
            + self.settings.distillation_weight * distillation_loss(logits[0], logits[1], groups)
        )

    def cluster_loss(self, logits: Tensor, rows: Tensor) -> Tensor:
        return F.cross_entropy(logits, self.learner.clusters[rows])

    def contrast(self, views: Tensor, rows: Tensor, groups: Tensor) -> Tensor:
        """Mates are in the batch only to be distilled into. As negatives, they would tear their cluster apart."""
        itself = torch.eye(len(rows), dtype=torch.bool, device=views.device)
        mates = (groups[:, None] == groups) & ~itself
        return contrastive_loss(views[0], views[1], self.settings.temperature, itself, ignored=mates)

    def review(self, epoch: int) -> dict[str, float]:
        """Cluster from the last clusters, which is quick, and afresh, which can escape them. The tighter wins."""
        learner = self.learner
        features = learner.head(learner.backbone.refresh_all())
        # Training has moved the features, so the last centroids may lie nowhere near their texts any more.
        moved = cluster_means(features, learner.clusters, learner.n_clusters)
        warm = euclidean_kmeans(features, learner.n_clusters, start=moved)
        fresh = euclidean_kmeans(features, learner.n_clusters)
        learner.clusters = align(min(warm, fresh, key=lambda run: run.inertia), moved)
        return {"silhouette": silhouette(features, learner.clusters)}
