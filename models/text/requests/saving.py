"""Keeps a dataclass of arrays, numbers and such dataclasses in one safetensors file."""

from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
from safetensors.numpy import load_file, save_file

Kind = TypeVar("Kind")


def save(value: Any, path: Path) -> None:
    save_file(_flattened(value, ""), path)


def load(kind: type[Kind], path: Path) -> Kind:
    loaded: Kind = _built(kind, "", load_file(path))
    return loaded


def _flattened(value: Any, name: str) -> dict[str, Any]:
    if not is_dataclass(value):
        return {name: np.array(value, order="C")}
    arrays: dict[str, Any] = {}
    for field, part in vars(value).items():
        arrays |= _flattened(part, f"{name}/{field}")
    return arrays


def _built(kind: Any, name: str, arrays: dict[str, Any]) -> Any:
    if name in arrays:
        return arrays[name] if arrays[name].ndim else arrays[name].item()
    return kind(**{field: _built(part, f"{name}/{field}", arrays) for field, part in get_type_hints(kind).items()})
