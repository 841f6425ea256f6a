"""A small learned map from embeddings to the space in which intents are told apart."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, unit


@dataclass(frozen=True)
class Head:
    hidden_weight: Floats
    hidden_bias: Floats
    output_weight: Floats
    output_bias: Floats

    def __call__(self, embeddings: Floats) -> Floats:
        hidden = np.maximum(embeddings @ self.hidden_weight + self.hidden_bias, 0)
        return unit(hidden @ self.output_weight + self.output_bias)
