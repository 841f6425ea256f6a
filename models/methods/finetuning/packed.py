"""Runs BERT-like layers on packed tokens: texts lie end to end, so nothing is spent on padding."""

from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# The linear maps of attention (query, key, value, output) and the norm after it, by architecture.
BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
MPNET = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
ARCHITECTURES = {"bert": BERT, "roberta": BERT, "xlm-roberta": BERT, "camembert": BERT, "mpnet": MPNET}


class Packing:
    """Where each text lies among packed tokens. Sorted lengths make the runs of equal length few."""

    def __init__(self, lengths: Tensor) -> None:
        self.lengths = lengths
        self._runs = [(len(list(texts)), length) for length, texts in groupby(lengths.tolist())]

    def blocks(self, tokens: Tensor) -> list[Tensor]:
        """A (texts, length, ...) view of each run."""
        parts = tokens.split([count * length for count, length in self._runs])
        return [part.unflatten(0, run) for part, run in zip(parts, self._runs, strict=True)]

    def mean(self, tokens: Tensor, views: int = 0, dropout: float = 0) -> Tensor:
        """(1 + views, texts, width): each text's mean token, then means that each leave out random tokens."""
        kept = torch.rand(1 + views, 1, len(tokens)) >= dropout
        kept[0] = True
        owners = torch.repeat_interleave(self.lengths).to(tokens.device)
        is_own = owners == torch.arange(len(self.lengths), device=tokens.device)[:, None]
        weights = (kept.to(tokens.device) & is_own).to(tokens)
        return (weights @ tokens).float() / weights.sum(dim=2, keepdim=True).clamp(min=1)


class PackedLayer(nn.Module):
    """One of a transformer's layers, on the same weights, without its dropout."""

    def __init__(self, transformer: Any, number: int) -> None:
        super().__init__()
        layer = transformer.encoder.layer[number]
        parts = map(layer.attention.get_submodule, ARCHITECTURES[transformer.config.model_type])
        self.query, self.key, self.value, self.mix, self.attention_norm = parts
        self.expand, self.contract, self.output_norm = layer.intermediate, layer.output.dense, layer.output.LayerNorm
        self.n_heads = transformer.config.num_attention_heads

    def forward(self, tokens: Tensor, packing: Packing, bias: Tensor | None, stride: int = 1) -> Tensor:
        """The output is exact. With a `stride`, its gradient is an unbiased estimate from one token in that many."""
        attended = self._attend(tokens, packing, bias)
        if stride == 1 or not torch.is_grad_enabled():
            return self._transform(tokens, attended)
        is_sampled = torch.arange(len(tokens)) % stride == torch.randint(stride, ())
        sampled, others = (mask.nonzero()[:, 0].to(tokens.device) for mask in (is_sampled, ~is_sampled))
        # This comes first: autocast caches the weights that it casts, and those cast under no_grad get no gradient.
        tracked = self._transform(tokens.index_select(0, sampled), attended.index_select(0, sampled))
        tracked.register_hook(lambda gradient: gradient * stride)
        with torch.no_grad():
            rest = self._transform(tokens.index_select(0, others), attended.index_select(0, others))
        return torch.cat([tracked, rest]).index_select(0, torch.cat([sampled, others]).argsort())

    def _attend(self, tokens: Tensor, packing: Packing, bias: Tensor | None) -> Tensor:
        heads = [linear(tokens).unflatten(1, (self.n_heads, -1)) for linear in (self.query, self.key, self.value)]
        attended = []
        # In bf16, the backward pass of such short texts takes seven times as long on a CPU.
        with torch.autocast(tokens.device.type, enabled=False):
            for block in zip(*map(packing.blocks, heads), strict=True):
                query, key, value = (part.float().transpose(1, 2) for part in block)
                length = query.shape[2]
                mask = None if bias is None else bias[..., :length, :length].contiguous()
                mixed = F.scaled_dot_product_attention(query, key, value, mask)
                attended.append(mixed.transpose(1, 2).to(heads[0].dtype).flatten(0, 1))
        return torch.cat(attended).flatten(1)

    def _transform(self, tokens: Tensor, attended: Tensor) -> Tensor:
        """All that follows attention: three quarters of the layer's work, done token by token."""
        tokens = self.attention_norm(tokens + self.mix(attended))
        output: Tensor = self.output_norm(tokens + self.contract(self.expand(tokens)))
        return output


@torch.no_grad()
def position_bias(transformer: Any, longest: int) -> Tensor | None:
    """What MPNet adds to every layer's attention scores, (1, heads, longest, longest). It is not trained."""
    if transformer.config.model_type != "mpnet":
        return None
    bias: Tensor = transformer.encoder.compute_position_bias(torch.empty(1, longest, device=transformer.device))
    return bias
