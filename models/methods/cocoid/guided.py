"""CoCoID for an encoder whose geometry is worth keeping, with labels that guide every step.

All is measured by cosine, labels hold their clusters, and a text's mates are its near neighbors.
"""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.clustering.kmeans import Clustering
from models.clustering.silhouette import silhouette
from models.methods.cocoid import Parameters
from models.methods.cocoid.losses import contrastive_loss, distillation_loss
from models.methods.cocoid.model import CoCoID, Pretraining, SelfTraining
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.guidance import centering_layer, guided_kmeans, label_directions
from models.methods.finetuning.neighborhoods import NEIGHBORS, nearest_neighbors, with_neighbors
from models.methods.finetuning.trainer import Stage

LOGIT_SCALE = 10
FIRST_TRIES, TRIES = 10, 3
EPOCHS_PER_SEARCH = 3
LABELED_SHARE = 0.25
"""Of a batch's size: how many labeled rows join it."""
PSEUDO_LABEL_WEIGHT = 0.2
"""At full weight, training only confirms the first clusters, errors included."""


class CosineClassifier(nn.Linear):
    def __init__(self, directions: Tensor) -> None:
        super().__init__(directions.shape[1], len(directions), bias=False)
        self.load_state_dict({"weight": directions})

    def forward(self, features: Tensor) -> Tensor:
        return LOGIT_SCALE * F.normalize(features, dim=-1) @ F.normalize(self.weight).T


class GuidedCoCoID(CoCoID):
    neighbors: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__(backbone, labels, n_clusters, parameters)
        pooled = backbone.refresh_all()
        self.untrained = F.normalize(pooled - pooled.mean(dim=0))
        self.head = nn.Sequential(centering_layer(pooled), nn.Tanh())
        if len(self.labeled_rows):
            self.label_classifier = CosineClassifier(label_directions(self.untrained, labels))
        self.cluster_classifier = CosineClassifier(self.centroids)
        self.neighbors = nn.Buffer(torch.zeros(len(labels), min(NEIGHBORS, len(labels) - 1), dtype=torch.long))

    def stages(self) -> list[Stage]:
        return [Pretraining(self, self.labeled_rows, held_out=torch.empty(0)), GuidedSelfTraining(self)]

    def features(self, rows: Tensor, views: int) -> Tensor:
        return F.normalize(self.head(self.backbone(rows, views)), dim=-1)

    def assign(self, pooled: Tensor) -> Tensor:
        return guided_kmeans(self.head(pooled), self.labels, self.n_clusters, 0, self.centroids).clusters


class GuidedSelfTraining(SelfTraining):
    model: GuidedCoCoID

    def start(self) -> None:
        features = F.normalize(self.model.head(self.model.backbone.refresh_all()))
        self.adopt(guided_kmeans(features, self.model.labels, self.model.n_clusters, FIRST_TRIES))
        self._find_neighbors(features)

    def losses(self, epoch: int) -> Iterator[Tensor]:
        labeled, size = self.model.labeled_rows, self.settings.batch_size
        n_rows = len(self.model.labels)
        drawn = with_neighbors(torch.randperm(n_rows), self.model.neighbors.cpu(), self.settings.mates)
        shuffled = drawn.flatten()[:n_rows], torch.arange(n_rows) // drawn.shape[1]
        for rows, groups in zip(*(part.split(size) for part in shuffled), strict=True):
            joining = labeled[torch.randperm(len(labeled))[: int(LABELED_SHARE * size)]]
            alone = -1 - torch.arange(len(joining))
            yield self.joint_loss(torch.cat([rows, joining]), torch.cat([groups, alone]).to(self.model.labels.device))

    def joint_loss(self, rows: Tensor, groups: Tensor) -> Tensor:
        """Eq. 6, in which a label outweighs a pseudo-label, and mates and texts of one label count as positives."""
        features, labels = self.model.features(rows, views=2), self.model.labels[rows]
        logits, labeled = self.model.cluster_classifier(features), labels != UNLABELED
        errors = F.cross_entropy(logits[0], self.model.clusters[rows], reduction="none")
        positives = (groups[:, None] == groups) | ((labels[:, None] == labels) & labeled)
        contrast = contrastive_loss(features[0], features[1], self.settings.temperature, positives)
        return (
            (errors * labeled).sum() / labeled.sum().clamp(min=1)
            + PSEUDO_LABEL_WEIGHT * errors.mean()
            + self.settings.contrastive_weight * contrast
            + self.settings.distillation_weight * distillation_loss(logits[0], logits[1], groups)
        )

    def review(self, epoch: int) -> dict[str, float]:
        model = self.model
        features = F.normalize(model.head(model.backbone.recent()))
        self.adopt(guided_kmeans(features, model.labels, model.n_clusters, TRIES, model.centroids))
        if epoch % EPOCHS_PER_SEARCH == 1 and epoch + 1 < self.epochs:
            self._find_neighbors(features)
        return {"silhouette": silhouette(features, model.clusters)}

    def adopt(self, clustering: Clustering) -> None:
        """The classifier moves to the new centroids, so the clusters need no alignment."""
        super().adopt(clustering)
        self.model.cluster_classifier.weight.copy_(clustering.centroids)

    def _find_neighbors(self, features: Tensor) -> None:
        """Near both now and before training, so that an error of training cannot feed itself."""
        self.model.neighbors.copy_(nearest_neighbors(torch.cat([self.model.untrained, features], dim=1)))
