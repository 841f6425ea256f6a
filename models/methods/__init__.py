"""The registry of methods, importable without torch.

A method is a package. Its `__init__` holds `Parameters`, one dataclass from which the API's schema
derives; its `training` module holds `fit(task, parameters) -> Learned` and may import torch.
"""

from importlib import import_module
from typing import Any

from models.methods import cdac_plus, cocoid, neighbors
from models.methods.interface import Learned, Task

METHODS: dict[str, type[Any]] = {
    "neighbors": neighbors.Parameters,
    "cocoid": cocoid.Parameters,
    "cdac_plus": cdac_plus.Parameters,
}
DEFAULT_METHOD = "neighbors"


def fit(method: str, task: Task, parameters: Any) -> Learned:
    learned: Learned = import_module(f"{__name__}.{method}.training").fit(task, parameters)
    return learned
