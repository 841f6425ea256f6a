"""The default method: a small head on frozen embeddings, taught by each text's neighbors and by the labels."""

from dataclasses import dataclass

from models.methods.interface import parameter


@dataclass(frozen=True)
class Parameters:
    neighbors: int = parameter(20, "How many neighbors teach each text; fewer in a small corpus.", ge=1, le=200)
    steps: int = parameter(600, "Training steps; fewer in a small corpus.", ge=20, le=20_000)
    word_weight: float = parameter(0.6, "The words' weight in the head's input; the embedding has 1.", ge=0, le=2)
