"""The layers that the methods put on top of an encoder."""

import numpy as np
import torch
from torch import Tensor, nn

from models.inference.head import Head


def fresh_linear(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    """A linear layer that starts as BERT's own do."""
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.normal_(layer.weight, std=0.02)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def centering_layer(pooled: Tensor) -> nn.Linear:
    """A dense layer that at first only subtracts the corpus's mean, so that nothing the encoder knows is lost."""
    layer = nn.Linear(pooled.shape[1], pooled.shape[1])
    layer.load_state_dict({"weight": torch.eye(pooled.shape[1]), "bias": -pooled.mean(dim=0)})
    return layer


def linear_head(weight: Tensor) -> Head:
    """The map of a linear layer without bias, as a `Head`: x = relu(x) - relu(-x)."""
    matrix = weight.numpy(force=True).T
    identity, zeros = np.eye(len(weight), dtype=np.float32), np.zeros(len(weight), dtype=np.float32)
    return Head(np.hstack([matrix, -matrix]), np.tile(zeros, 2), np.vstack([identity, -identity]), zeros)
