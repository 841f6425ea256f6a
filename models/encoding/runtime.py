"""Runs an exported encoder on OpenVINO. Discovery and serving both embed through here."""

import json
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
import tokenizers

from models.arrays import Floats, unit
from models.encoding.compiling import compile_graph, precisions
from models.encoding.tokens import Tokenizer, batches_by_length
from models.errors import ModelError
from models.progress import SILENT, Progress

GRAPH, VOCABULARY, SETTINGS, PROBES = "encoder.onnx", "tokenizer.json", "encoder.json", "probes.json"
BATCH_TOKENS, LIVE_PADDING = 768, 48
LIVE_BATCH_TOKENS = 384
"""A short request may have to wait for one such batch."""
LIVE_TOKENS = 16
"""A lone text is padded to this, which most fit. A change of shape costs OpenVINO more than those tokens do."""
READING_VERSION = 2
"""Raise it whenever a text gets another vector from the same export, so that caches are not reused."""
MIN_COSINE = {"int8": 0.995, "bf16": 0.999, "f32": 0.999}


class Encoder:
    """Thread-safe. Unless held to fp32, it takes the fastest precision that gives torch's vectors on this processor."""

    def __init__(self, folder: Path, *, bulk: bool = False, fp32: bool = False) -> None:
        """With `bulk`, cores work on batches of their own: more texts a second, but a longer wait for one."""
        self.tokenizer = Tokenizer(
            tokenizers.Tokenizer.from_file(str(folder / VOCABULARY)), **json.loads((folder / SETTINGS).read_text())
        )
        # Padding saves calls, but can change a vector's last bit, and a job's result must not depend on its batches.
        self._max_padding, self._min_tokens = (0, 0) if bulk else (LIVE_PADDING, LIVE_TOKENS)
        self._max_tokens = BATCH_TOKENS if bulk else LIVE_BATCH_TOKENS
        self.remembered: dict[str, Floats] = {}
        """Vectors from an earlier run. A call for none but these texts costs nothing."""
        probes = json.loads((folder / PROBES).read_text())
        expected = np.array(list(probes.values()))
        self.width: int = expected.shape[1]
        for tried in precisions(self.width)[-1 if fp32 else 0 :]:
            compiled = compile_graph(folder / GRAPH, tried, bulk=bulk)
            streams = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
            self._map = ThreadPoolExecutor(streams).map if streams > 1 else map
            self._idle: SimpleQueue[Any] = SimpleQueue()
            for _ in range(streams):
                self._idle.put(compiled.create_infer_request())
            # OpenVINO's bindings deadlock if two threads make a process's first call at once.
            self._infer(self.tokenizer.encode([""]))
            if np.all((self._run(self.tokenizer.encode(list(probes))) * expected).sum(axis=1) > MIN_COSINE[tried]):
                self.precision = tried
                return
        raise ModelError("This encoder gives other vectors once exported to ONNX, so it cannot be served. Use another.")

    def embed(self, texts: Sequence[str], progress: Progress = SILENT) -> Floats:
        """Unit vectors, (texts, width)."""
        if len(texts) and all(text in self.remembered for text in texts):
            return np.stack([self.remembered[text] for text in texts])
        rows = self.tokenizer.encode(texts)
        vectors = self._run(rows, progress)
        for row, share in enumerate(self.tokenizer.readable_shares(rows)):
            if share < 1:
                vectors[row] = _apart(vectors[row], share, self.tokenizer.unknown_words(texts[row]))
        return vectors

    def _run(self, rows: list[list[int]], progress: Progress = SILENT) -> Floats:
        vectors = np.empty((len(rows), self.width), dtype=np.float32)
        batches = list(batches_by_length([len(row) for row in rows], self._max_tokens, self._max_padding))
        tokens_done, tokens = 0, sum(map(len, rows))
        inputs = [[rows[row] for row in batch] for batch in batches]
        for batch, token_ids, computed in zip(batches, inputs, self._map(self._infer, inputs), strict=True):
            vectors[batch] = computed
            tokens_done += sum(map(len, token_ids))
            progress.report("embedding", tokens_done / tokens)
        return unit(vectors)

    def _infer(self, rows: list[list[int]]) -> Floats:
        inputs, request = self.tokenizer.pad(rows, self._min_tokens // len(rows)), self._idle.get()
        try:
            vectors: Floats = request.infer(inputs)[0]
        finally:
            self._idle.put(request)
        return vectors


def _apart(vector: Floats, readable: float, unknown_words: list[str]) -> Floats:
    """Unknown tokens all look the same, so they point in a direction that only the same unknown words share."""
    rng = np.random.default_rng([zlib.crc32(word.encode()) for word in sorted(set(unknown_words))])
    own = unit(rng.standard_normal(len(vector), dtype=np.float32))
    return unit(readable * vector + (1 - readable**2) ** 0.5 * own)
