"""The layers that the methods put on top of an encoder."""

from torch import nn


def fresh_linear(inputs: int, outputs: int) -> nn.Linear:
    """A linear layer that starts as BERT's own do."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.02)
    nn.init.zeros_(layer.bias)
    return layer
