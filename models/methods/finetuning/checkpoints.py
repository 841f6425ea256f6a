"""A checkpoint is one safetensors file, whose header carries its JSON. Only the latest is kept."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    """The schedule and the random state follow from the stage and the epoch, so these two stand for them."""

    stage: str
    epoch: int  # How many of the stage's epochs are done.
    n_clusters: int
    curves: dict[str, list[float]]
    model: Tensors
    optimizer: Tensors
    best: Tensors  # The model at its best epoch, in a stage that goes back to it.


TENSOR_FIELDS = ("model", "optimizer", "best")


def save(checkpoint: Checkpoint, folder: Path) -> None:
    facts = {name: value for name, value in vars(checkpoint).items() if name not in TENSOR_FIELDS}
    tensors = {
        f"{field}/{name}": tensor.cpu().contiguous()
        for field in TENSOR_FIELDS
        for name, tensor in getattr(checkpoint, field).items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    # Beside the folder, so that whoever copies the folder never meets half a file.
    partial = folder.with_suffix(".partial")
    safetensors.torch.save_file(tensors, partial, {"facts": json.dumps(facts)})
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    path = partial.replace(folder / f"{checkpoint.stage}-{checkpoint.epoch}.safetensors")
    for older in set(folder.glob("*.safetensors")) - {path}:
        older.unlink()


def latest(folder: Path) -> Checkpoint | None:
    """The readable checkpoint with the most training behind it."""
    found = filter(None, map(_read, sorted(folder.glob("*.safetensors"))))
    return max(found, key=lambda checkpoint: sum(map(len, checkpoint.curves.values())), default=None)


def _read(path: Path) -> Checkpoint | None:
    tensors: dict[str, Tensors] = {field: {} for field in TENSOR_FIELDS}
    try:
        with safetensors.safe_open(path, "pt") as file:
            for key in file.keys():  # noqa: SIM118 (not a dict)
                field, name = key.split("/", 1)
                tensors[field][name] = file.get_tensor(key).clone()
            return Checkpoint(**json.loads(file.metadata()["facts"]) | tensors)
    except safetensors.SafetensorError:
        return None  # A copy that was cut short costs some epochs, not the job.
