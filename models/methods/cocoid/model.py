"""CoCoID as published: learn from the labels, then from clusters of every text."""

from collections.abc import Iterator
from math import ceil

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.clustering.kmeans import Clustering, cluster_means, kmeans
from models.clustering.silhouette import silhouette
from models.methods.cocoid import Parameters
from models.methods.cocoid.losses import contrastive_loss, distillation_loss
from models.methods.cocoid.pseudolabels import align, ranks_within, shuffle_in_groups
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.heads import fresh_linear
from models.methods.finetuning.trainer import Model, Stage

HELD_OUT_EVERY = 10
FIRST_RESTARTS = 5


class CoCoID(Model):
    label_classifier: nn.Linear
    cluster_classifier: nn.Linear
    clusters: Tensor
    centroids: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__()
        self.backbone, self.labels, self.n_clusters, self.settings = backbone, labels, n_clusters, parameters
        n_texts, width = backbone.latest.shape
        self.labeled_rows = (labels.cpu() != UNLABELED).nonzero()[:, 0]
        self.head = nn.Sequential(fresh_linear(width, width), nn.ReLU())
        self.label_classifier = fresh_linear(width, max(int(labels.max()) + 1, 1))
        self.cluster_classifier = fresh_linear(width, n_clusters)
        self.clusters = nn.Buffer(torch.zeros(n_texts, dtype=torch.long))
        self.centroids = nn.Buffer(torch.zeros(n_clusters, width))

    def stages(self) -> list[Stage]:
        labels, order = self.labels.cpu()[self.labeled_rows].sort(stable=True)
        rows, is_held_out = self.labeled_rows[order], ranks_within(labels) % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
        return [Pretraining(self, rows[~is_held_out], rows[is_held_out]), SelfTraining(self)]

    def features(self, rows: Tensor, views: int) -> Tensor:
        """(views, rows, width), by eqs. 1 and 2."""
        return F.dropout(self.head(self.backbone(rows, views)), self.settings.dropout)

    def assign(self, pooled: Tensor) -> Tensor:
        features = self.head(pooled)
        return kmeans(features, self.n_clusters, start=cluster_means(features, self.clusters, self.centroids)).clusters


class Pretraining(Stage):
    """Cross-entropy on labeled rows, until the accuracy on held-out ones stops rising."""

    name = "pretraining"

    def __init__(self, model: CoCoID, rows: Tensor, held_out: Tensor) -> None:
        self.model, self.rows, self.held_out = model, rows, held_out
        # A single label gives a classifier nothing to tell apart.
        self.epochs = model.settings.pretraining_epochs if model.labels.max() > 0 else 0
        self.steps, self.patience = ceil(len(rows) / model.settings.batch_size), model.settings.patience
        self.score = "held_out_accuracy" if len(held_out) else None

    def losses(self, epoch: int) -> Iterator[Tensor]:
        model = self.model
        for rows in self.rows[torch.randperm(len(self.rows))].tensor_split(self.steps):
            yield F.cross_entropy(model.label_classifier(model.features(rows, views=1)[0]), model.labels[rows])

    def review(self, epoch: int) -> dict[str, float]:
        """The expected accuracy. A count of hits on so few rows peaks by chance, long before training is done."""
        if not self.score:
            return {}
        model = self.model
        logits = model.label_classifier(model.head(model.backbone.refresh(self.held_out)))
        return {self.score: float(logits.softmax(dim=1).gather(1, model.labels[self.held_out, None]).mean())}


class SelfTraining(Stage):
    """Each epoch trains on the clusters of the one before, until the silhouette stops rising."""

    name = "clustering"
    score = "silhouette"

    def __init__(self, model: CoCoID) -> None:
        self.model, self.settings = model, model.settings
        self.epochs, self.patience = self.settings.epochs, self.settings.patience
        self.steps = ceil(len(model.labels) / self.settings.batch_size)

    def start(self) -> None:
        features = self.model.head(self.model.backbone.refresh_all())
        self.adopt(kmeans(features, self.model.n_clusters, seed=torch.initial_seed(), restarts=FIRST_RESTARTS))

    def losses(self, epoch: int) -> Iterator[Tensor]:
        group_size = 1 + self.settings.mates if self.settings.distillation_weight else 1
        shuffled = shuffle_in_groups(self.model.clusters.cpu(), group_size)
        for rows, groups in zip(*(part.split(self.settings.batch_size) for part in shuffled), strict=True):
            yield self.joint_loss(rows, groups.to(self.model.labels.device))

    def joint_loss(self, rows: Tensor, groups: Tensor) -> Tensor:
        """Eq. 6."""
        features = self.model.features(rows, views=2)
        logits = self.model.cluster_classifier(features)
        # Mates are in the batch only to be distilled into. As negatives, they would tear their cluster apart.
        mates = (groups[:, None] == groups).fill_diagonal_(False)
        contrast = contrastive_loss(features[0], features[1], self.settings.temperature, ignored=mates)
        return (
            F.cross_entropy(logits[0], self.model.clusters[rows])
            + self.settings.contrastive_weight * contrast
            + self.settings.distillation_weight * distillation_loss(logits[0], logits[1], groups)
        )

    def review(self, epoch: int) -> dict[str, float]:
        """Cluster from the last clusters, which is quick, and afresh, which can escape them. The tighter wins."""
        model = self.model
        features = model.head(model.backbone.refresh_all())
        # Training has moved the features, so the last centroids may lie nowhere near their texts any more.
        moved = cluster_means(features, model.clusters, model.centroids)
        warm = kmeans(features, model.n_clusters, start=moved)
        fresh = kmeans(features, model.n_clusters, seed=torch.initial_seed())
        self.adopt(align(min(warm, fresh, key=lambda run: run.inertia), moved))
        return {"silhouette": silhouette(features, model.clusters)}

    def adopt(self, clustering: Clustering) -> None:
        self.model.clusters.copy_(clustering.clusters)
        self.model.centroids.copy_(clustering.centroids)
