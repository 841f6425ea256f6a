"""CDAC+ for an encoder whose geometry is worth keeping, with labels that guide every step.

The outputs start as similarities to the encoder's own clusters, all is measured by cosine, and labels hold.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from models.clustering.kmeans import cluster_sums
from models.finetuning.backbone import Backbone
from models.finetuning.guidance import centering_layer, guided_kmeans
from models.methods.cdac_plus import Parameters
from models.methods.cdac_plus.losses import MEETING_POINT
from models.methods.cdac_plus.model import CDACPlus
from models.methods.interface import UNLABELED

RESTARTS = 5
OUTPUT_LENGTH = 0.4
"""That of a random start's rows, so that the same learning rates suit."""
RADIUS = 3
"""Of the sphere on which refinement measures distances. It sets how sharp the t kernel is."""


class GuidedCDACPlus(CDACPlus):
    @torch.no_grad()
    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__(backbone, labels, n_clusters, parameters)
        pooled = backbone.refresh_all()
        self.head[0] = centering_layer(pooled)
        found = guided_kmeans((pooled - pooled.mean(dim=0)).tanh(), self.labels, n_clusters, RESTARTS)
        self.output.weight[:n_clusters] = OUTPUT_LENGTH * found.centroids.cpu()

    def represent(self, pooled: Tensor) -> Tensor:
        return RADIUS * F.normalize(super().represent(pooled))

    def place_centroids(self, pooled: Tensor) -> None:
        self.centroids.copy_(
            RADIUS * guided_kmeans(self.represent(pooled), self.labels, self.n_clusters, RESTARTS).centroids
        )

    def target_distribution(self, q: Tensor) -> Tensor:
        targets, labeled = super().target_distribution(q), self.labels != UNLABELED
        targets[labeled] = F.one_hot(self.labels[labeled], self.n_clusters).to(targets)
        return targets

    def assign(self, pooled: Tensor) -> Tensor:
        clusters = self.labels.where(self.labels != UNLABELED, super().assign(pooled))
        return merge_similar(F.normalize(self.represent(pooled)), clusters, n_known=int(self.labels.max()) + 1)


def merge_similar(points: Tensor, clusters: Tensor, n_known: int) -> Tensor:
    """Join clusters while the mean pair across two of them is a similar one. The first `n_known` stay apart."""
    k = int(clusters.max()) + 1
    sums, sizes = cluster_sums(points, clusters, k), clusters.bincount()
    while True:
        means = sums / sizes.clamp(min=1)[:, None]
        similarities = (means @ means.T).triu(1)
        similarities[:, :n_known] = 0
        kept, joining = divmod(int(similarities.argmax()), k)
        if similarities[kept, joining] <= MEETING_POINT:
            return clusters
        clusters = clusters.masked_fill(clusters == joining, kept)
        for totals in sums, sizes:
            totals[kept] += totals[joining]
            totals[joining] = 0
