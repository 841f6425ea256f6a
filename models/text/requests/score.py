"""How much a text looks like a request, from its embedding alone."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.text.requests.examples import REQUEST, Examples

LOOSENESS = 10.0  # The inverse of the penalty on the weights. Higher trusts single examples more.


@dataclass(frozen=True)
class RequestScore:
    weights: Floats  # (width,)
    bias: float

    @classmethod
    def fit(cls, examples: Examples) -> "RequestScore":
        from sklearn.linear_model import LogisticRegression  # Serving only scores, and need not load it.

        regression = LogisticRegression(C=LOOSENESS, class_weight="balanced")
        regression.fit(examples.embeddings, examples.kinds == REQUEST)
        return cls(regression.coef_[0].astype(np.float32), float(regression.intercept_[0]))

    def __call__(self, embeddings: Floats) -> Floats:
        """The log odds that each text is a request: above 0, it more likely is."""
        return embeddings @ self.weights + self.bias
