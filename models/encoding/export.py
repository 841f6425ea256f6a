"""Writes an encoder as data that `Encoder` can serve without torch."""

import json
from pathlib import Path

import numpy as np
import torch
from torch import nn

from models.arrays import unit
from models.encoding.runtime import GRAPH, SETTINGS, VOCABULARY, Encoder
from models.encoding.tokens import Tokenizer
from models.errors import ModelError

TRACED_TEXTS = ["where is my order", "hello"]
CHECKED_TEXTS = ["no", "please close my account", "i was charged twice for the same order and want my money back " * 3]
MIN_COSINE = 0.9999


def export(network: nn.Module, tokenizer: Tokenizer, folder: Path) -> None:
    """Export a module that maps (input_ids, attention_mask) to one vector a row, and check the result."""
    network = network.cpu().eval()
    folder.mkdir(parents=True, exist_ok=True)
    shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        network,
        _inputs(tokenizer, TRACED_TEXTS),
        folder / GRAPH,
        input_names=["input_ids", "attention_mask"],
        output_names=["embedding"],
        dynamic_shapes=(shape, shape),
        external_data=True,
        verbose=False,
    )
    tokenizer.backend.save(str(folder / VOCABULARY))
    (folder / SETTINGS).write_text(json.dumps({"prompt": tokenizer.prompt, "pad_id": tokenizer.pad_id}))
    _check_parity(network, tokenizer, folder)


def _check_parity(network: nn.Module, tokenizer: Tokenizer, folder: Path) -> None:
    """Tracing can bake in the sample's shape, so compare at other lengths and batch sizes."""
    with torch.inference_mode():
        expected = unit(network(*_inputs(tokenizer, CHECKED_TEXTS)).numpy())
    served = Encoder(folder, full_precision=True).embed(CHECKED_TEXTS)
    if not np.all((expected * served).sum(axis=1) > MIN_COSINE):
        raise ModelError("This encoder gives other vectors once exported to ONNX, so it cannot be served. Use another.")


def _inputs(tokenizer: Tokenizer, texts: list[str]) -> tuple[torch.Tensor, ...]:
    return tuple(map(torch.from_numpy, tokenizer.pad(tokenizer.encode(texts))))
