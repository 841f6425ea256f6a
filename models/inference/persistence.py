"""A model as files: safetensors and a JSON manifest, never code."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors.numpy import load_file, save_file

from models.encoding.source import EncoderSource
from models.errors import ModelError
from models.inference.classifier import Classifier
from models.inference.entries import Entries
from models.inference.model import Model, Pins
from models.taxonomy.edits import Intent
from models.taxonomy.routing import Taxonomy
from models.text.cleaning import CLEANING_VERSION

FORMAT_VERSION = 1
MANIFEST, CLASSIFIER, PINS = "manifest.json", "classifier.safetensors", "pins.safetensors"
PLACEMENTS = "placements.safetensors"


def save_model(model: Model, method: str, encoder: EncoderSource, folder: Path) -> None:
    folder.mkdir(parents=True)
    manifest = {
        "format_version": FORMAT_VERSION,
        "cleaning_version": CLEANING_VERSION,
        "method": method,
        "encoder": asdict(encoder),
        "intents": [asdict(intent) for intent in model.taxonomy.found],
        "cluster_intents": model.taxonomy.cluster_intents,
        "label_clusters": model.label_clusters,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))
    model.classifier.save(folder / CLASSIFIER)
    save_file({"sources": model.sources, **asdict(model.pins)}, folder / PINS)


def load_model(folder: Path) -> Model:
    manifest = json.loads((folder / MANIFEST).read_text())
    if manifest["format_version"] > FORMAT_VERSION or manifest["cleaning_version"] > CLEANING_VERSION:
        raise ModelError("This model was written by a newer intentscope. Upgrade intentscope to use it.")
    arrays = load_file(folder / PINS)
    return Model(
        classifier=Classifier.load(folder / CLASSIFIER),
        sources=arrays.pop("sources"),
        pins=Pins(**arrays),
        label_clusters=manifest["label_clusters"],
        taxonomy=Taxonomy([Intent(**intent) for intent in manifest["intents"]], manifest["cluster_intents"]),
    )


def save_placements(placements: Entries, folder: Path) -> None:
    folder.mkdir(parents=True)
    save_file(placements.arrays(), folder / PLACEMENTS)


def load_placements(folder: Path) -> Entries:
    return Entries(**load_file(folder / PLACEMENTS))
