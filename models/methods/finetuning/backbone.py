"""A corpus and the encoder that reads it, split into frozen layers, which run once, and trainable ones."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.methods.autocast import mixed_precision
from models.methods.finetuning.packed import PackedLayer, Packing, position_bias
from models.methods.presets import TuningParameters
from models.progress import Progress

POOLED_LENGTH = 10.0  # About that of BERT's pooled vectors, so that the papers' rates suit every encoder.
CACHE_TYPE = torch.bfloat16


def rescale(pooled: Tensor) -> Tensor:
    return POOLED_LENGTH * F.normalize(pooled, dim=-1)


class Backbone(nn.Module):
    """Gives the pooled vectors of a corpus's rows. This one has no layer to train, so they never change."""

    def __init__(self, latest: Tensor, dropout: float) -> None:
        super().__init__()
        self.latest = latest  # (texts, width): each row's vector, without noise, as of the last pass that included it.
        self.dropout = dropout
        self.is_recent = torch.zeros(len(latest), dtype=torch.bool)

    def forward(self, rows: Tensor, views: int = 1) -> Tensor:
        """(views, rows, width), each view under its own dropout."""
        self.is_recent[rows] = True
        return F.dropout(self._views(rows, views), self.dropout)

    def _views(self, rows: Tensor, views: int) -> Tensor:
        return self.latest[rows].expand(views, -1, -1)

    def refresh(self, rows: Tensor) -> Tensor:
        """Bring these rows of `latest` up to date, and return them."""
        return self.latest[rows]

    def refresh_all(self) -> Tensor:
        return self.refresh(torch.arange(len(self.latest)))

    def begin_epoch(self) -> None:
        self.is_recent.fill_(False)

    def recent(self) -> Tensor:
        """Every row's vector from some moment of this epoch. Only those that training left out cost a pass."""
        self.refresh((~self.is_recent).nonzero()[:, 0])
        return self.latest


class CachedBackbone(Backbone):
    """Trains the top layers on the frozen layers' output, which it keeps in main memory. Only they are parameters."""

    def __init__(
        self, transformer: Any, token_ids: Sequence[list[int]], parameters: TuningParameters, progress: Progress
    ) -> None:
        width, depth = transformer.config.hidden_size, transformer.config.num_hidden_layers
        super().__init__(torch.zeros(len(token_ids), width, device=transformer.device), parameters.dropout)
        self.stride = parameters.gradient_stride
        self.batch_tokens = 16 * parameters.batch_size  # So that a smaller batch needs less memory in every pass.
        self.lengths = torch.tensor([len(ids) for ids in token_ids])
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.bias = position_bias(transformer, int(self.lengths.max()))
        layers = [PackedLayer(transformer, number) for number in range(depth)]
        n_frozen = depth - parameters.trainable_layers
        self.layers = nn.ModuleList(layers[n_frozen:])
        self.cache = self._frozen_output(transformer.embeddings, layers[:n_frozen], token_ids, progress)

    @torch.no_grad()
    def _frozen_output(
        self, embeddings: nn.Module, layers: list[PackedLayer], token_ids: Sequence[list[int]], progress: Progress
    ) -> Tensor:
        device = self.latest.device
        ids = torch.tensor([token for text in token_ids for token in text])
        cache = torch.empty(len(ids), self.latest.shape[1], dtype=CACHE_TYPE)
        batches = self._by_length(torch.arange(len(token_ids)))
        for done, rows in enumerate(batches):
            progress.report("encoding", done / len(batches))
            positions, packing = self._locate(rows)
            blocks = packing.blocks(ids[positions].to(device))
            tokens = torch.cat([embeddings(input_ids=block).flatten(0, 1) for block in blocks])
            cache[positions] = self._run(layers, tokens, packing).to(cache)
        return cache

    def _views(self, rows: Tensor, views: int) -> Tensor:
        order = self.lengths[rows].argsort(stable=True)
        return self._pool(rows[order], views)[:, order.argsort()]

    @torch.no_grad()
    def refresh(self, rows: Tensor) -> Tensor:
        for batch in self._by_length(rows):
            self._pool(batch, views=0)
        return self.latest[rows]

    def _pool(self, rows: Tensor, views: int) -> Tensor:
        positions, packing = self._locate(rows)
        tokens = self._run(self.layers, self.cache.index_select(0, positions).to(self.latest.device), packing)
        pooled = rescale(packing.mean(tokens, views, self.dropout))
        self.latest[rows] = pooled[0].detach()
        return pooled[1:]

    def _run(self, layers: Any, tokens: Tensor, packing: Packing) -> Tensor:
        with mixed_precision(tokens.device):
            tokens = tokens.bfloat16() if torch.is_autocast_enabled(tokens.device.type) else tokens.float()
            for layer in layers:
                tokens = layer(tokens, packing, self.bias, self.stride if layer is self.layers[-1] else 1)
        return tokens

    def _locate(self, rows: Tensor) -> tuple[Tensor, Packing]:
        """The positions of these rows' tokens in the cache, and their packing."""
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - (lengths.cumsum(0) - lengths)
        return shifts.repeat_interleave(lengths) + torch.arange(int(lengths.sum())), Packing(lengths)

    def _by_length(self, rows: Tensor) -> tuple[Tensor, ...]:
        rows = rows[self.lengths[rows].argsort(stable=True)]
        _, sizes = (self.lengths[rows].cumsum(0) // self.batch_tokens).unique_consecutive(return_counts=True)
        batches: tuple[Tensor, ...] = rows.split(sizes.tolist())
        return batches
