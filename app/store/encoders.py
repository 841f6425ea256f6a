"""Exported encoders, kept with the artifacts so that a restored backup serves without a model hub."""

import hashlib
import json
from pathlib import Path

from app.store import Store, keys
from app.store.artifacts import checksums
from models.encoding.runtime import Encoder


def load(store: Store, key: str, *, fp32: bool, bulk: bool = False) -> Encoder:
    with store.artifacts.opened(key) as folder:
        return Encoder(folder, bulk=bulk, fp32=fp32)


def exports_of(store: Store, revision: str) -> list[str]:
    prefix = keys.encoder(revision)
    return [key for name in store.artifacts.children(prefix) if store.artifacts.is_sealed(key := f"{prefix}/{name}")]


def save(store: Store, revision: str, folder: Path) -> str:
    # Named by content, so two workers that export at once cannot mix their files.
    key = f"{keys.encoder(revision)}/{hashlib.sha256(json.dumps(checksums(folder)).encode()).hexdigest()[:16]}"
    store.artifacts.put(folder, key)
    return key
