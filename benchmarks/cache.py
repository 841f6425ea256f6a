"""Exported encoders and their embeddings, kept between benchmark runs."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np

from models.arrays import Floats
from models.encoding.runtime import SETTINGS, Encoder
from models.encoding.source import BUILT_IN, EncoderSource


class CachedEncoder:
    """A built-in encoder, a hub model or a folder. Each text is embedded once for each revision."""

    def __init__(self, name: str, cache: Path) -> None:
        self.source = BUILT_IN.get(name, EncoderSource(name)).pinned()
        self.folder = cache / str(self.source.revision)
        self.exported = self.folder / "encoder"
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def encoder(self) -> Encoder:
        if not (self.exported / SETTINGS).exists():
            from models.encoding.export import export
            from models.encoding.network import Network

            network = Network(self.source)
            export(network, network.tokenizer, self.exported)
        return Encoder(self.exported, bulk=True)

    def embed(self, texts: Sequence[str]) -> Floats:
        with closing(sqlite3.connect(self.folder / "embeddings.db", timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS embeddings (text TEXT PRIMARY KEY, vector BLOB)")
            query = "SELECT text, vector FROM embeddings WHERE text = ?"
            vectors = dict(row for text in set(texts) for row in database.execute(query, (text,)))
            if missing := sorted(set(texts) - vectors.keys()):
                fresh = dict(zip(missing, map(bytes, self.encoder.embed(missing)), strict=True))
                database.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", fresh.items())
                vectors |= fresh
        return np.stack([np.frombuffer(vectors[text], dtype=np.float32) for text in texts])
