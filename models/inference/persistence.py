"""A model as files: safetensors and a JSON manifest, never code. Its taxonomy holds users' words, and is kept apart."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from models.errors import ModelError
from models.inference.classifier import Classifier
from models.inference.entries import Entries
from models.inference.model import IntentModel, Pins, Rekeying
from models.taxonomy.routing import Taxonomy
from models.text.cleaning import CLEANING_VERSION
from models.text.requests.reader import ConversationReader

FORMAT_VERSION = 2
MANIFEST, CLASSIFIER, PINS = "manifest.json", "classifier.safetensors", "pins.safetensors"
READER, ENTRIES = "reader.safetensors", "placements.safetensors"


def save_model(model: IntentModel, method: str, encoder: Mapping[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True)
    versions = {"format_version": FORMAT_VERSION, "cleaning_version": CLEANING_VERSION}
    (folder / MANIFEST).write_text(json.dumps(versions | {"method": method, "encoder": encoder}, indent=1))
    model.classifier.save(folder / CLASSIFIER)
    save_file({"sources": model.sources, **asdict(model.pins), **asdict(model.rekeying)}, folder / PINS)
    if model.reader:
        model.reader.save(folder / READER)


def load_manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text())
    if manifest["format_version"] > FORMAT_VERSION or manifest["cleaning_version"] > CLEANING_VERSION:
        raise ModelError("This model was written by a newer intentscope. Upgrade intentscope to use it.")
    return manifest


def load_model(folder: Path, taxonomy: Taxonomy) -> IntentModel:
    load_manifest(folder)
    arrays = load_file(folder / PINS)
    sources = arrays.pop("sources")
    pins = Pins(**{field.name: arrays.pop(field.name) for field in fields(Pins)})
    reader = ConversationReader.load(folder / READER) if (folder / READER).exists() else None
    return IntentModel(Classifier.load(folder / CLASSIFIER), sources, pins, taxonomy, Rekeying(**arrays), reader)


def save_entries(entries: Entries, folder: Path) -> None:
    folder.mkdir(parents=True)
    save_file(entries.arrays(), folder / ENTRIES)


def load_entries(folder: Path) -> Entries:
    arrays = load_file(folder / ENTRIES)
    arrays.setdefault("set_aside", np.zeros(len(arrays["keys"]), dtype=bool))  # The first format set nothing aside.
    return Entries(**arrays)
