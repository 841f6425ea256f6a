"""Embeds a corpus's texts, or reads them from the corpus's cache: shards of keys and vectors, with no text."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file, save_file

from app.errors import DamagedError
from app.store import Store, encoders
from app.store.artifacts import Artifacts
from app.store.keys import EXAMPLES
from models.arrays import Floats, Ints
from models.encoding.runtime import READING_VERSION, Encoder
from models.encoding.source import EncoderSource
from models.progress import SILENT, Progress
from models.text.corpus import ABSENT, Corpus, keys_of
from models.text.passages.small_talk import small_talk_examples
from models.text.requests.examples import example_kinds

SHARD, SHARD_TEXTS = "embeddings.safetensors", 16_384
EXAMPLES_BYTES = 2**27


def obtain_encoder(store: Store, source: EncoderSource, *, fp32: bool) -> tuple[str, Encoder]:
    """The stored export of a pinned encoder and its key. It embeds the example sentences once, not in every job."""
    key, encoder = _stored_or_exported(store, source, fp32=fp32)
    texts = sorted({*example_kinds(), *small_talk_examples()})
    no_rows = np.empty(0, np.int64)
    examples = Corpus(texts, keys_of(texts), [], no_rows, no_rows, no_rows)
    cache = EmbeddingCache(store.artifacts, EXAMPLES, version_of(source, encoder), EXAMPLES_BYTES)
    encoder.remembered = dict(zip(texts, embed(examples, encoder, cache, SILENT)[0], strict=True))
    return key, encoder


def version_of(source: EncoderSource, encoder: Encoder) -> str:
    """Vectors can be reused where this is the same."""
    return f"{source.revision}-{encoder.precision}-{READING_VERSION}"


def _stored_or_exported(store: Store, source: EncoderSource, *, fp32: bool) -> tuple[str, Encoder]:
    """It is downloaded and exported if there is no sound export."""
    for key in encoders.exports_of(store, str(source.revision)):
        with suppress(DamagedError):
            return key, encoders.load(store, key, fp32=fp32, bulk=True)
    from models.encoding.export import export
    from models.encoding.network import Network

    with TemporaryDirectory() as folder:
        network = Network(source)
        export(network, network.tokenizer, Path(folder))
        key = encoders.save(store, str(source.revision), Path(folder))
    return key, encoders.load(store, key, fp32=fp32, bulk=True)


class EmbeddingCache:
    def __init__(self, artifacts: Artifacts, corpus_key: str, version: str, max_bytes: int) -> None:
        self.artifacts, self.key = artifacts, f"{corpus_key}/{version}"
        self.spare_bytes = max_bytes - artifacts.size(corpus_key)

    def shards(self) -> Iterator[tuple[str, Ints, Floats]]:
        for name in self.artifacts.children(self.key):
            try:
                with self.artifacts.opened(f"{self.key}/{name}") as folder:
                    shard = load_file(folder / SHARD)
            except DamagedError:
                self.remove(name)
            else:
                yield name, shard["keys"], shard["vectors"]

    def add(self, keys: Ints, vectors: Floats) -> None:
        if len(keys) and keys.nbytes + vectors.nbytes <= self.spare_bytes:
            self.spare_bytes -= keys.nbytes + vectors.nbytes
            # Another job on this corpus may take the unfinished shard for a damaged one, and remove it.
            with TemporaryDirectory() as folder, suppress(FileNotFoundError):
                save_file({"keys": keys, "vectors": vectors}, Path(folder) / SHARD)
                self.artifacts.put(Path(folder), f"{self.key}/{token_hex(8)}")

    def remove(self, name: str) -> None:
        self.spare_bytes += self.artifacts.size(f"{self.key}/{name}")
        self.artifacts.remove(f"{self.key}/{name}")


def embed(corpus: Corpus, encoder: Encoder, cache: EmbeddingCache, progress: Progress) -> tuple[Floats, int]:
    """The embeddings of the corpus's texts, and how many had to be computed."""
    embeddings = np.empty((len(corpus.texts), encoder.width), dtype=np.float32)
    missing = np.ones(len(corpus.texts), dtype=bool)
    for name, keys, vectors in cache.shards():
        progress.report("embedding", 0)
        found = corpus.find(keys)
        needed = (found != ABSENT) & missing[found]
        embeddings[found[needed]], missing[found[needed]] = vectors[needed], False
        if not needed.all():  # Its other texts have left the corpus.
            cache.remove(name)
            cache.add(keys[needed], vectors[needed])

    todo = np.flatnonzero(missing)
    for start in range(0, len(todo), SHARD_TEXTS):
        shard = todo[start : start + SHARD_TEXTS]
        texts = [corpus.texts[text] for text in shard]
        embeddings[shard] = encoder.embed(texts, progress.part(start / len(todo), (start + len(shard)) / len(todo)))
        cache.add(corpus.keys[shard], embeddings[shard])
    return embeddings, len(todo)
