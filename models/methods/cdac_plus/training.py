"""CDAC+'s two stages: classify pairs of texts as similar or not, then refine the clusters."""

from collections.abc import Iterator
from math import ceil

import torch
from torch import Tensor, nn

from models.clustering.kmeans import Clustering, kmeans
from models.finetuning.backbone import Backbone
from models.finetuning.fitting import fine_tune
from models.finetuning.heads import fresh_linear
from models.finetuning.trainer import Curves, Model, Stage
from models.methods.cdac_plus import Parameters, losses
from models.methods.interface import UNLABELED, Learned, Task

SUPERVISED_WEIGHT = 5
SETTLED_SHARE = 0.001
RESTARTS = 10


def fit(task: Task, parameters: Parameters) -> Learned:
    return fine_tune(task, parameters, CDACPlus)


class CDACPlus(Model):
    targets: Tensor
    clusters: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__()
        self.backbone, self.n_clusters, self.settings = backbone, n_clusters, parameters
        self.labels = labels if parameters.constraints else torch.full_like(labels, UNLABELED)
        (n_texts, width), dimensions = backbone.latest.shape, max(n_clusters, 2)
        self.head = nn.Sequential(
            fresh_linear(width, width), nn.Tanh(), nn.Dropout(parameters.dropout), fresh_linear(width, dimensions)
        )
        self.centroids = nn.Parameter(torch.zeros(n_clusters, dimensions))
        self.targets = nn.Buffer(torch.zeros(n_texts, n_clusters))
        self.clusters = nn.Buffer(torch.zeros(n_texts, dtype=torch.long))

    def stages(self) -> list[Stage]:
        return [Pairwise(self), Refinement(self)]

    def represent(self, rows: Tensor) -> Tensor:
        """(rows, dimensions), by eqs. 1 and 2."""
        representations: Tensor = self.head(self.backbone(rows)[0])
        return representations

    def cluster(self, pooled: Tensor) -> Clustering:
        return kmeans(self.head(pooled), self.n_clusters, restarts=RESTARTS)

    def assign(self, pooled: Tensor) -> Tensor:
        if not self.settings.refinement_epochs:
            return self.cluster(pooled).clusters
        return losses.soft_assignment(self.head(pooled), self.centroids).argmax(dim=1)

    def batches(self, rows: Tensor) -> tuple[Tensor, ...]:
        return rows[torch.randperm(len(rows))].tensor_split(self.n_batches(rows)) if len(rows) else ()

    def n_batches(self, rows: Tensor) -> int:
        return ceil(len(rows) / self.settings.batch_size)


class Pairwise(Stage):
    """Each epoch is a pass over the labeled rows, then one over all rows with pairs chosen by the thresholds."""

    name = "pairwise"

    def __init__(self, model: CDACPlus) -> None:
        self.model, self.thresholds = model, losses.threshold_schedule(model.settings.threshold_step)
        self.rows = torch.arange(len(model.labels))
        self.labeled_rows = self.rows[model.labels.cpu() != UNLABELED]
        self.epochs, self.steps = len(self.thresholds), model.n_batches(self.labeled_rows) + model.n_batches(self.rows)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        for weight, pool in (SUPERVISED_WEIGHT, self.labeled_rows), (1, self.rows):
            for rows in self.model.batches(pool):
                similarities = losses.similarity_matrix(self.model.represent(rows))
                pairs = losses.select_pairs(similarities, self.model.labels[rows], *self.thresholds[epoch])
                yield weight * losses.similarity_loss(similarities, *pairs)


class Refinement(Stage):
    """Trains towards sharpened assignments, until next to none of them change."""

    name = "refinement"

    def __init__(self, model: CDACPlus) -> None:
        self.model, self.rows = model, torch.arange(len(model.labels))
        self.epochs, self.steps = model.settings.refinement_epochs, model.n_batches(self.rows)

    def start(self) -> None:
        self.model.centroids.copy_(self.model.cluster(self.model.backbone.refresh_all()).centroids)
        self.review()

    def losses(self, epoch: int) -> Iterator[Tensor]:
        model = self.model
        for rows in model.batches(self.rows):
            yield losses.refinement_loss(
                losses.soft_assignment(model.represent(rows), model.centroids), model.targets[rows]
            )

    def review(self) -> dict[str, float]:
        """Set the next targets from the vectors that the epoch computed anyway."""
        model = self.model
        q = losses.soft_assignment(model.head(model.backbone.latest), model.centroids)
        changed = q.argmax(dim=1) != model.clusters
        model.clusters.copy_(q.argmax(dim=1))
        model.targets.copy_(losses.target_distribution(q))
        return {"changed_share": float(changed.float().mean())}

    def finished(self, curves: Curves) -> bool:
        return curves.get("changed_share", [1])[-1] < SETTLED_SHARE
