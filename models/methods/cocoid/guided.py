"""CoCoID for an encoder whose geometry is worth keeping, with labels that guide every step.

All is measured by cosine, labels hold their clusters, and a text's mates are its near neighbors.
"""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import UNLABELED
from models.methods.cocoid import Parameters
from models.methods.cocoid.published import CoCoID, Pretraining, SelfTraining
from models.methods.contrastive import contrastive_loss, same_label
from models.methods.finetuning import clusters
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.heads import centering_layer
from models.methods.finetuning.trainer import Stage

LOGIT_SCALE = 10
FIRST_TRIES = 10  # At relocating centroids, in the first k-means,
LATER_TRIES = 3  # and in each epoch's.
EPOCHS_PER_SEARCH = 3  # For neighbors.
LABELED_SHARE = 0.25  # Labeled rows join each batch, as this share of its size.
PSEUDO_LABEL_WEIGHT = 0.2  # At full weight, training only confirms the first clusters, errors included.


class CosineClassifier(nn.Linear):
    def __init__(self, directions: Tensor) -> None:
        super().__init__(directions.shape[1], len(directions), bias=False)
        self.load_state_dict({"weight": directions})

    def forward(self, features: Tensor) -> Tensor:
        return LOGIT_SCALE * F.normalize(features, dim=-1) @ F.normalize(self.weight).T


class GuidedCoCoID(CoCoID):
    centroids: Tensor
    neighbors: Tensor

    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__(backbone, labels, n_clusters, parameters)
        pooled = backbone.refresh_all()
        self.untrained = F.normalize(pooled - pooled.mean(dim=0))
        self.head = nn.Sequential(centering_layer(pooled), nn.Tanh())
        if len(self.labeled_rows):
            self.label_classifier = CosineClassifier(clusters.label_directions(self.untrained, labels))
        self.centroids = nn.Buffer(torch.zeros(n_clusters, pooled.shape[1]))
        self.cluster_classifier = CosineClassifier(self.centroids)
        n_neighbors = min(clusters.NEIGHBORS, len(labels) - 1)
        self.neighbors = nn.Buffer(torch.zeros(len(labels), n_neighbors, dtype=torch.long))

    def stages(self) -> list[Stage]:
        return [Pretraining(self, self.labeled_rows, held_out=torch.empty(0)), GuidedSelfTraining(self)]

    def features(self, rows: Tensor, views: int) -> Tensor:
        return F.normalize(self.head(self.backbone(rows, views)), dim=-1)

    def assign(self, pooled: Tensor) -> Tensor:
        return clusters.guided_kmeans(self.head(pooled), self.labels, self.n_clusters, 0, self.centroids).clusters


class GuidedSelfTraining(SelfTraining):
    learner: GuidedCoCoID

    def start(self) -> None:
        features = F.normalize(self.learner.head(self.learner.backbone.refresh_all()))
        self._adopt(clusters.guided_kmeans(features, self.learner.labels, self.learner.n_clusters, FIRST_TRIES))
        self._find_neighbors(features)

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Random rows, each followed by its mates, until an epoch is as long as the corpus. Labeled rows join them."""
        labeled, size = self.learner.labeled_rows, self.settings.batch_size
        anchors = torch.randperm(len(self.learner.labels))
        neighbors = self.learner.neighbors.cpu()[anchors]
        mates = neighbors.gather(1, torch.rand(neighbors.shape).argsort(dim=1)[:, : self.settings.mates])
        drawn = torch.cat([anchors[:, None], mates], dim=1)
        for places in torch.arange(len(anchors)).split(size):
            joining = labeled[torch.randperm(len(labeled))[: int(LABELED_SHARE * size)]]
            alone = -1 - torch.arange(len(joining))  # A group for each.
            yield torch.cat([drawn.flatten()[places], joining]), torch.cat([places // drawn.shape[1], alone])

    def cluster_loss(self, logits: Tensor, rows: Tensor) -> Tensor:
        """A label outweighs a pseudo-label."""
        errors = F.cross_entropy(logits, self.learner.clusters[rows], reduction="none")
        labeled = self.learner.labels[rows] != UNLABELED
        return (errors * labeled).sum() / labeled.sum().clamp(min=1) + PSEUDO_LABEL_WEIGHT * errors.mean()

    def contrast(self, views: Tensor, rows: Tensor, groups: Tensor) -> Tensor:
        """Mates, and texts of one label, count as positives."""
        positives = (groups[:, None] == groups) | same_label(self.learner.labels[rows])
        return contrastive_loss(views[0], views[1], self.settings.temperature, positives)

    def review(self, epoch: int) -> dict[str, float]:
        learner = self.learner
        features = F.normalize(learner.head(learner.backbone.recent()))
        self._adopt(
            clusters.guided_kmeans(features, learner.labels, learner.n_clusters, LATER_TRIES, learner.centroids)
        )
        is_last = epoch + 1 == self.epochs
        if epoch % EPOCHS_PER_SEARCH == 1 and not is_last:
            self._find_neighbors(features)
        return {"silhouette": clusters.silhouette(features, learner.clusters)}

    def _adopt(self, clustering: clusters.Clustering) -> None:
        """The classifier moves to the new centroids, so the clusters need no alignment."""
        self.learner.clusters, self.learner.centroids, _ = clustering
        self.learner.cluster_classifier.weight.copy_(clustering.centroids)

    def _find_neighbors(self, features: Tensor) -> None:
        """Near both now and before training, so that an error of training cannot feed itself."""
        self.learner.neighbors.copy_(clusters.nearest_neighbors(torch.cat([self.learner.untrained, features], dim=1)))
