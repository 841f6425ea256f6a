"""CDAC+ for an encoder whose geometry is worth keeping, with labels that guide every step.

The outputs start as similarities to the encoder's own clusters, all is measured by cosine, and labels hold.
"""

from collections.abc import Iterator
from math import ceil

import torch
import torch.nn.functional as F
from torch import Tensor

from models.arrays import UNLABELED, Floats, Ints
from models.clustering.entanglement import entanglement, join_entangled
from models.methods.cdac_plus import Parameters
from models.methods.cdac_plus.losses import select_pairs, similarity_loss
from models.methods.cdac_plus.published import CDACPlus, Pairwise, Refinement
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.clusters import Clustering, guided_kmeans, label_directions, nearest_neighbors
from models.methods.finetuning.heads import centering_layer
from models.methods.finetuning.trainer import Stage

TRIES = 10  # At relocating centroids, in each k-means.
ROWS_TO_SEED = 5  # New clusters start far from the labels if that many rows lie there for each.
SUPERVISED_PASSES = 3  # In each epoch.
STRANGER_SHARE = 1 / 3  # Strangers, rows that are most likely of no known intent, join a labeled batch as this share.
STRANGER_DENSITY = 0.2  # The labels around a stranger, at most, as a share of those around a labeled row.
OUTPUT_LENGTH = 0.4  # The output layer's rows are as long as at a random start, so that the same rates suit.
RADIUS = 3  # Refinement measures distances on a sphere of this radius, which sets how sharp the t kernel is.


class GuidedCDACPlus(CDACPlus):
    @torch.no_grad()
    def __init__(self, backbone: Backbone, labels: Tensor, n_clusters: int, parameters: Parameters) -> None:
        super().__init__(backbone, labels, n_clusters, parameters)
        pooled = backbone.refresh_all()
        self.head[0] = centering_layer(pooled)
        centered = F.normalize(pooled - pooled.mean(dim=0))
        self.neighbors = nearest_neighbors(centered)
        is_far = far_from_labels(self.neighbors, self.labels.cpu() != UNLABELED)
        clusters, centroids, _ = self._first_clusters(centered, is_far)
        self.strangers = (is_far & (clusters > self.labels.max()).cpu()).nonzero()[:, 0]
        # The orthonormal rows nearest to the centroids, which keep the angles within their span.
        left, _, right = torch.linalg.svd(centroids.cpu(), full_matrices=False)
        self.output.weight[:n_clusters] = OUTPUT_LENGTH * left @ right

    def _first_clusters(self, points: Tensor, is_far: Tensor) -> Clustering:
        """New clusters start far from the labels. Elsewhere, one may split a known intent while a new one gets none."""
        known = label_directions(points, self.labels)
        n_new = self.n_clusters - len(known)
        if not 0 < ROWS_TO_SEED * n_new <= is_far.sum():
            return guided_kmeans(points, self.labels, self.n_clusters, TRIES)
        new = guided_kmeans(points[is_far], self.labels[is_far], n_new, TRIES).centroids
        return guided_kmeans(points, self.labels, self.n_clusters, 0, torch.cat([known, new]))

    def stages(self) -> list[Stage]:
        return [GuidedPairwise(self), Refinement(self)]

    def represent(self, pooled: Tensor) -> Tensor:
        return RADIUS * F.normalize(super().represent(pooled))

    def place_centroids(self, pooled: Tensor) -> None:
        found = guided_kmeans(self.represent(pooled), self.labels, self.n_clusters, TRIES)
        self.centroids.copy_(RADIUS * found.centroids)

    def target_distribution(self, q: Tensor) -> Tensor:
        targets = super().target_distribution(q)
        labeled = self.labels != UNLABELED
        targets[labeled] = F.one_hot(self.labels[labeled], self.n_clusters).to(targets)
        return targets

    def assign(self, pooled: Tensor) -> Tensor:
        clusters = self.labels.where(self.labels != UNLABELED, super().assign(pooled)).numpy(force=True)
        n_known = int(self.labels.max()) + 1
        return torch.tensor(join_split_intents(self.neighbors.numpy(), clusters, n_known, self.settings.merge_share))


class GuidedPairwise(Pairwise):
    """Spends more of each epoch on the labeled rows, in the company of strangers, and sees half of the others."""

    learner: GuidedCDACPlus

    def __init__(self, learner: GuidedCDACPlus) -> None:
        super().__init__(learner)
        self.n_seen = ceil(len(self.rows) / 2)
        self.steps = SUPERVISED_PASSES * learner.n_batches(self.labeled_rows) + learner.n_batches(
            self.rows[: self.n_seen]
        )

    def losses(self, epoch: int) -> Iterator[Tensor]:
        learner = self.learner
        for _ in range(SUPERVISED_PASSES):
            for rows in learner.batches(self.labeled_rows):
                strangers = learner.strangers[
                    torch.randperm(len(learner.strangers))[: ceil(STRANGER_SHARE * len(rows))]
                ]
                yield learner.settings.supervised_weight * self._loss_with_strangers(
                    torch.cat([rows, strangers]), epoch
                )
        for rows in learner.batches(torch.randperm(len(self.rows))[: self.n_seen]):
            yield self.pairwise_loss(rows, epoch)

    def _loss_with_strangers(self, rows: Tensor, epoch: int) -> Tensor:
        """Among labeled rows alone, the network learns to put every text into some known intent."""
        similarities, labels = self.similarities(rows), self.learner.labels[rows]
        similar, dissimilar = select_pairs(similarities, labels, *self.thresholds[epoch])
        mixed = (labels[:, None] == UNLABELED) != (labels == UNLABELED)
        return similarity_loss(similarities, similar & ~mixed, dissimilar | mixed)


def far_from_labels(neighbors: Tensor, labeled: Tensor) -> Tensor:
    """A mask of the unlabeled rows with far fewer labels among their neighbors' neighbors than a labeled row has."""
    density = labeled.float()[neighbors].mean(dim=1)[neighbors].mean(dim=1)
    return ~labeled & (density < STRANGER_DENSITY * density[labeled].mean())


def join_split_intents(neighbors: Ints, clusters: Ints, n_known: int, min_share: float) -> Ints:
    """Join clusters that share more of their rows' neighbors than `min_share`, and than any two of the first `n_known`.

    Those have labels, and show how entangled distinct intents can be. With fewer than two, nothing is joined.
    The neighbors are the untrained encoder's, since training pulls apart the pieces of an intent too.
    """

    def strengths_of(joined: Ints) -> Floats:
        shares = entanglement(neighbors, joined)
        return shares / max(float(shares[:, :n_known].max()), min_share, 1e-9)

    return join_entangled(clusters, strengths_of, n_known) if n_known > 1 else clusters
