"""CDAC+ as published: classify pairs of texts as similar or not, then refine the clusters."""

from collections.abc import Iterator
from math import ceil

import torch
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.inference.head import Head
from models.methods.cdac_plus import Parameters, losses
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.clusters import euclidean_kmeans
from models.methods.finetuning.heads import fresh_linear, linear_head
from models.methods.finetuning.trainer import Curves, Learner, Stage, epochs_since_peak

SETTLED_SHARE = 0.001  # Refinement ends when fewer of the assignments change,
PATIENCE = 10  # or this many epochs after the fewest did.
RESTARTS = 10


class CDACPlus(Learner):
    head: nn.Sequential
    targets: Tensor
    clusters: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__()
        self.backbone, self.n_clusters, self.settings = backbone, n_clusters, parameters
        self.labels = labels if parameters.constraints else torch.full_like(labels, UNLABELED)
        n_texts, width = backbone.latest.shape
        dimensions = max(n_clusters, 2)  # A single dimension has no angles.
        self.head = nn.Sequential(fresh_linear(width, width), nn.Tanh(), nn.Dropout(parameters.dropout))
        self.output = fresh_linear(width, dimensions, bias=False)
        self.centroids = nn.Parameter(torch.zeros(n_clusters, dimensions))
        self.targets = nn.Buffer(torch.zeros(n_texts, n_clusters))
        self.clusters = nn.Buffer(torch.zeros(n_texts, dtype=torch.long))

    def stages(self) -> list[Stage]:
        return [Pairwise(self), Refinement(self)]

    def represent(self, pooled: Tensor) -> Tensor:
        """(rows, dimensions), by eq. 2."""
        representations: Tensor = self.output(self.head(pooled))
        return representations

    def place_centroids(self, pooled: Tensor) -> None:
        self.centroids.copy_(euclidean_kmeans(self.represent(pooled), self.n_clusters, restarts=RESTARTS).centroids)

    def soft_assignment(self, pooled: Tensor) -> Tensor:
        return losses.soft_assignment(self.represent(pooled), self.centroids)

    def target_distribution(self, q: Tensor) -> Tensor:
        return losses.target_distribution(q)

    def assign(self, pooled: Tensor) -> Tensor:
        """Eq. 13."""
        if not self.settings.refinement_epochs:
            self.place_centroids(pooled)
        return self.soft_assignment(pooled).argmax(dim=1)

    def projection(self) -> Head:
        """Kept out of the encoder, whose wide output can still tell that a text is like none of the corpus."""
        return linear_head(self.output.weight)

    def batches(self, rows: Tensor) -> tuple[Tensor, ...]:
        return rows[torch.randperm(len(rows))].tensor_split(self.n_batches(rows)) if len(rows) else ()

    def n_batches(self, rows: Tensor) -> int:
        return ceil(len(rows) / self.settings.batch_size)


class Pairwise(Stage):
    """Each epoch is a pass over the labeled rows, then one over all rows with pairs chosen by the thresholds."""

    name = "pairwise"

    def __init__(self, learner: CDACPlus) -> None:
        self.learner = learner
        self.thresholds = losses.threshold_schedule(learner.settings.threshold_step)
        self.rows = torch.arange(len(learner.labels))
        self.labeled_rows = self.rows[learner.labels.cpu() != UNLABELED]
        self.epochs = len(self.thresholds)
        self.steps = learner.n_batches(self.labeled_rows) + learner.n_batches(self.rows)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        for rows in self.learner.batches(self.labeled_rows):
            yield self.learner.settings.supervised_weight * self.pairwise_loss(rows, epoch)
        for rows in self.learner.batches(self.rows):
            yield self.pairwise_loss(rows, epoch)

    def similarities(self, rows: Tensor) -> Tensor:
        return losses.similarity_matrix(self.learner.represent(self.learner.backbone(rows)[0]))

    def pairwise_loss(self, rows: Tensor, epoch: int) -> Tensor:
        similarities = self.similarities(rows)
        pairs = losses.select_pairs(similarities, self.learner.labels[rows], *self.thresholds[epoch])
        return losses.similarity_loss(similarities, *pairs)


class Refinement(Stage):
    """Trains towards sharpened assignments, until next to none of them change, or no fewer than before."""

    name = "refinement"

    def __init__(self, learner: CDACPlus) -> None:
        self.learner, self.rows = learner, torch.arange(len(learner.labels))
        self.epochs, self.steps = learner.settings.refinement_epochs, learner.n_batches(self.rows)

    def start(self) -> None:
        pooled = self.learner.backbone.refresh_all()
        self.learner.place_centroids(pooled)
        self._set_targets(pooled)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        learner = self.learner
        for rows in learner.batches(self.rows):
            yield losses.refinement_loss(learner.soft_assignment(learner.backbone(rows)[0]), learner.targets[rows])

    def review(self, epoch: int) -> dict[str, float]:
        previous = self.learner.clusters.clone()
        self._set_targets(self.learner.backbone.recent())
        return {"changed_share": float((self.learner.clusters != previous).float().mean())}

    def finished(self, curves: Curves) -> bool:
        shares = curves.get("changed_share", [1])
        return shares[-1] < SETTLED_SHARE or epochs_since_peak([-share for share in shares]) >= PATIENCE

    def _set_targets(self, pooled: Tensor) -> None:
        q = self.learner.soft_assignment(pooled)
        self.learner.clusters.copy_(q.argmax(dim=1))
        self.learner.targets.copy_(self.learner.target_distribution(q))
