"""From a task to an exported encoder, for any method that fine-tunes one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import UNLABELED, Ints
from models.clustering.sampling import fair_order
from models.encoding.export import export
from models.encoding.network import Network
from models.errors import ModelError
from models.methods import neighbors
from models.methods.finetuning import checkpoints
from models.methods.finetuning.backbone import CACHE_TYPE, Backbone, CachedBackbone, rescale
from models.methods.finetuning.packed import ARCHITECTURES
from models.methods.finetuning.trainer import Learner, Trainer
from models.methods.interface import Learned, Task
from models.methods.neighbors.training import fit as fit_neighbors
from models.methods.presets import SMALLEST_BATCH, TuningParameters
from models.progress import SILENT, Progress

P = TypeVar("P", bound=TuningParameters)
Build = Callable[[Backbone, Tensor, int, P], Learner]
"""Makes a method's learner from a backbone, its rows' labels, the number of clusters and the parameters."""

TRAINED = 0.9  # The progress at which the export begins.
STEP_COST = 2.5  # Training a layer takes this many times as long as running it.


class TunedEncoder(nn.Module):
    """The encoder and the head on it, as one module for export."""

    def __init__(self, network: Network, head: nn.Module, *, own_pooling: bool) -> None:
        super().__init__()
        self.network, self.head, self.own_pooling = network, head, own_pooling

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self.own_pooling:
            pooled = self.network(input_ids, attention_mask)
        else:
            tokens = _transformer(self.network)(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
            pooled = (tokens * attention_mask[:, :, None]).sum(dim=1)  # As good as the mean, once rescaled.
        vectors: Tensor = self.head(rescale(pooled))
        return vectors


def fine_tune(task: Task, parameters: P, build: Build[P]) -> Learned:
    """Train from the workspace's checkpoint, if it has one. When the GPU's memory runs out, halve the batch."""
    while True:
        try:
            return _attempt(task, parameters, build)
        except torch.OutOfMemoryError:
            if parameters.batch_size <= SMALLEST_BATCH:
                raise ModelError(
                    f"The GPU ran out of memory even with batches of {SMALLEST_BATCH} texts. Lower trainable_layers, "
                    "choose a smaller encoder, or free the GPU of other work."
                ) from None
        torch.cuda.empty_cache()  # Out here, the traceback no longer holds the failed attempt's tensors.
        parameters = replace(parameters, batch_size=max(parameters.batch_size // 2, SMALLEST_BATCH))


def _attempt(task: Task, parameters: P, build: Build[P]) -> Learned:
    task.progress.report("encoding", 0)
    network = Network(task.source)
    if parameters.trainable_layers:
        _check_tunable(_transformer(network).config, parameters.trainable_layers)
    encoded = TRAINED * _frozen_share(network, parameters)
    rows, backbone = _prepare(task, network, parameters, task.progress.part(0, encoded))
    folder = task.workspace / "checkpoints"
    checkpoint = checkpoints.latest(folder)
    n_clusters = checkpoint.n_clusters if checkpoint else min(task.n_intents or estimate_n_intents(task), len(rows))
    torch.manual_seed(task.seed)
    labels = torch.from_numpy(task.labels[rows]).to(task.device)
    learner = build(backbone, labels, n_clusters, parameters).to(task.device)
    curves = Trainer(learner, parameters, task.seed, folder).run(task.progress.part(encoded, TRAINED), checkpoint)

    clusters = np.full(len(task.texts), UNLABELED)
    torch.manual_seed(task.seed)  # A job that resumed after its last epoch has drawn nothing since.
    with torch.no_grad():
        clusters[rows] = learner.eval().assign(backbone.refresh_all()).cpu().numpy()
    task.progress.report("exporting", TRAINED)
    tuned = TunedEncoder(network, learner.head, own_pooling=not parameters.trainable_layers)
    export(tuned, network.tokenizer, task.workspace / "encoder")
    task.progress.report("exporting", 1)
    return Learned(clusters, learner.projection(), task.workspace / "encoder", curves)


def estimate_n_intents(task: Task) -> int:
    """As many as the default method finds: never under the number of labels, nor over the number of texts."""
    learned = fit_neighbors(replace(task, n_intents=None, progress=SILENT), neighbors.Parameters())
    return int(learned.clusters.max()) + 1


def _prepare(task: Task, network: Network, parameters: TuningParameters, progress: Progress) -> tuple[Ints, Backbone]:
    """The rows that fit the budget, and a backbone for them."""
    rows = fair_order(task.labels, task.seed)
    if not parameters.trainable_layers:
        return rows, Backbone(rescale(torch.tensor(task.embeddings[rows], device=task.device)), parameters.dropout)
    transformer = _transformer(network)
    token_ids = network.tokenizer.encode([task.texts[row] for row in rows])
    sizes = np.cumsum([len(ids) for ids in token_ids]) * transformer.config.hidden_size * CACHE_TYPE.itemsize
    n_fitting = max(int(np.searchsorted(sizes, parameters.cache_megabytes * 2**20, side="right")), 1)
    return rows[:n_fitting], CachedBackbone(transformer.to(task.device), token_ids[:n_fitting], parameters, progress)


def _frozen_share(network: Network, parameters: TuningParameters) -> float:
    """The frozen layers' share of the work."""
    if not parameters.trainable_layers:
        return 0
    frozen = _transformer(network).config.num_hidden_layers - parameters.trainable_layers
    return float(frozen / (frozen + STEP_COST * parameters.trainable_layers * parameters.planned_epochs))


def _transformer(network: Network) -> Any:
    return network.model.transformers_model


def _check_tunable(config: Any, n_layers: int) -> None:
    if config.model_type not in ARCHITECTURES:
        raise ModelError(
            f"This encoder is of type {config.model_type}, and only the layers of these types can be trained: "
            f"{', '.join(ARCHITECTURES)}. Set trainable_layers to 0, or choose another encoder."
        )
    if n_layers > config.num_hidden_layers:
        raise ModelError(
            f"trainable_layers is {n_layers}, but this encoder has only {config.num_hidden_layers} layers. Lower it."
        )
