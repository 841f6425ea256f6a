"""Runs an exported encoder on OpenVINO. Discovery and serving both embed through here."""

import json
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers

from models.arrays import Floats, unit
from models.encoding.tokens import Tokenizer, batches_by_length
from models.progress import SILENT, Progress

# OpenVINO's model converter sends telemetry when imported. The runtime does without it.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

GRAPH, VOCABULARY, SETTINGS = "encoder.onnx", "tokenizer.json", "encoder.json"
BATCH_TOKENS = 1024


class Encoder:
    """Thread-safe. Computes in bf16 where the processor has it, and otherwise in fp32."""

    def __init__(self, folder: Path, *, full_precision: bool = False) -> None:
        self.tokenizer = Tokenizer(
            tokenizers.Tokenizer.from_file(str(folder / VOCABULARY)), **json.loads((folder / SETTINGS).read_text())
        )
        core = openvino.Core()
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = "bf16" if has_bf16 and not full_precision else "f32"
        # Pinned threads could not move off a core that another process keeps busy.
        options = {"INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
        compiled = core.compile_model(folder / GRAPH, "CPU", options)
        self.width: int = compiled.output().get_partial_shape()[1].get_length()
        self._request = compiled.create_infer_request()
        self._turn = threading.Lock()

    def embed(self, texts: Sequence[str], progress: Progress = SILENT) -> Floats:
        """Unit vectors, (texts, width)."""
        rows = self.tokenizer.encode(texts)
        vectors = np.empty((len(rows), self.width), dtype=np.float32)
        batches = list(batches_by_length([len(row) for row in rows], BATCH_TOKENS))
        for done, batch in enumerate(batches):
            progress.report("embedding", done / len(batches))
            inputs = self.tokenizer.pad([rows[row] for row in batch])
            with self._turn:
                vectors[batch] = self._request.infer(inputs)[0]
        return unit(vectors)
