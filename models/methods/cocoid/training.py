"""CoCoID's two stages: learn from the labels, then from clusters of every text."""

from collections.abc import Iterator
from math import ceil

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.clustering.kmeans import Clustering, kmeans
from models.clustering.silhouette import silhouette
from models.finetuning.backbone import Backbone
from models.finetuning.fitting import fine_tune
from models.finetuning.heads import fresh_linear
from models.finetuning.trainer import Model, Stage
from models.methods.cocoid import Parameters
from models.methods.cocoid.losses import contrastive_loss, distillation_loss
from models.methods.cocoid.pseudolabels import align, shuffle_in_groups
from models.methods.interface import UNLABELED, Learned, Task

HELD_OUT_EVERY = 10
FIRST_RESTARTS = 5


def fit(task: Task, parameters: Parameters) -> Learned:
    return fine_tune(task, parameters, CoCoID)


class CoCoID(Model):
    clusters: Tensor
    centroids: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__()
        self.backbone, self.labels, self.n_clusters, self.settings = backbone, labels, n_clusters, parameters
        n_texts, width = backbone.latest.shape
        self.head = nn.Sequential(fresh_linear(width, width), nn.ReLU())
        self.label_classifier = fresh_linear(width, max(int(labels.max()) + 1, 1))
        self.cluster_classifier = fresh_linear(width, n_clusters)
        self.clusters = nn.Buffer(torch.zeros(n_texts, dtype=torch.long))
        self.centroids = nn.Buffer(torch.zeros(n_clusters, width))

    def stages(self) -> list[Stage]:
        return [Pretraining(self), SelfTraining(self)]

    def features(self, rows: Tensor, views: int) -> Tensor:
        """(views, rows, width), by eqs. 1 and 2."""
        return F.dropout(self.head(self.backbone(rows, views)), self.settings.dropout)

    def assign(self, pooled: Tensor) -> Tensor:
        return kmeans(self.head(pooled), self.n_clusters, start=self.centroids).clusters


class Pretraining(Stage):
    """Cross-entropy on the labeled rows, until the accuracy on a held-out tenth of each label stops rising."""

    name = "pretraining"

    def __init__(self, model: CoCoID) -> None:
        self.model, labels = model, model.labels.cpu()
        rows = (labels != UNLABELED).nonzero()[:, 0]
        in_order, order = labels[rows].sort(stable=True)
        is_held_out = (torch.arange(1, len(rows) + 1) - torch.searchsorted(in_order, in_order)) % HELD_OUT_EVERY == 0
        self.rows, self.held_out = rows[order][~is_held_out], rows[order][is_held_out]
        # A single label gives a classifier nothing to tell apart.
        self.epochs = model.settings.pretraining_epochs if len(in_order.unique()) > 1 else 0
        self.steps, self.patience = ceil(len(self.rows) / model.settings.batch_size), model.settings.patience
        self.score = "held_out_accuracy" if len(self.held_out) else None

    def losses(self, epoch: int) -> Iterator[Tensor]:
        model = self.model
        for rows in self.rows[torch.randperm(len(self.rows))].tensor_split(self.steps):
            yield F.cross_entropy(model.label_classifier(model.features(rows, views=1)[0]), model.labels[rows])

    def review(self) -> dict[str, float]:
        if not self.score:
            return {}
        model = self.model
        predicted = model.label_classifier(model.head(model.backbone.refresh(self.held_out))).argmax(dim=1)
        return {self.score: float((predicted == model.labels[self.held_out]).float().mean())}


class SelfTraining(Stage):
    """Each epoch trains on the clusters of the one before (eq. 6), until the silhouette stops rising."""

    name = "clustering"
    score = "silhouette"

    def __init__(self, model: CoCoID) -> None:
        self.model, self.epochs, self.patience = model, model.settings.epochs, model.settings.patience
        self.steps = ceil(len(model.labels) / model.settings.batch_size)

    def start(self) -> None:
        features = self.model.head(self.model.backbone.refresh_all())
        self._adopt(kmeans(features, self.model.n_clusters, seed=torch.initial_seed(), restarts=FIRST_RESTARTS))

    def losses(self, epoch: int) -> Iterator[Tensor]:
        model, settings = self.model, self.model.settings
        group_size = 1 + settings.mates if settings.distillation_weight else 1
        shuffled = shuffle_in_groups(model.clusters.cpu(), group_size)
        for rows, groups in zip(*(part.split(settings.batch_size) for part in shuffled), strict=True):
            features = model.features(rows, views=2)
            logits = model.cluster_classifier(features)
            yield (
                F.cross_entropy(logits[0], model.clusters[rows])
                + settings.contrastive_weight * contrastive_loss(features[0], features[1], settings.temperature)
                + settings.distillation_weight * distillation_loss(logits[0], logits[1], groups.to(logits.device))
            )

    def review(self) -> dict[str, float]:
        """Cluster the vectors that the epoch computed anyway: from the last centroids, and afresh to escape them."""
        model = self.model
        features = model.head(model.backbone.latest)
        runs = (
            kmeans(features, model.n_clusters, seed=torch.initial_seed(), start=start)
            for start in (model.centroids, None)
        )
        self._adopt(align(min(runs, key=lambda run: run.inertia), model.centroids))
        return {"silhouette": silhouette(features, model.clusters)}

    def _adopt(self, clustering: Clustering) -> None:
        self.model.clusters.copy_(clustering.clusters)
        self.model.centroids.copy_(clustering.centroids)
