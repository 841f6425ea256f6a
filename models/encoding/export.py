"""Writes an encoder as data that `Encoder` can serve without torch."""

import json
from pathlib import Path

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import nn

from models.arrays import unit
from models.encoding.runtime import GRAPH, PROBES, SETTINGS, VOCABULARY
from models.encoding.tokens import Tokenizer

TRACED_TEXTS = ["where is my order", "hello"]
# Tracing can bake in its sample's shape, so these have other lengths and another batch size.
PROBE_TEXTS = ["no", "please close my account", "i was charged twice for the same order and want my money back " * 3]


def export(network: nn.Module, tokenizer: Tokenizer, folder: Path) -> None:
    """Export a module that maps (input_ids, attention_mask) to one vector a row, with vectors to check it by."""
    network = network.cpu().eval()
    folder.mkdir(parents=True, exist_ok=True)
    shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    program = torch.onnx.export(
        network,
        _inputs(tokenizer, TRACED_TEXTS),
        input_names=["input_ids", "attention_mask"],
        output_names=["embedding"],
        dynamic_shapes=(shape, shape),
        verbose=False,
    )
    assert program
    ClearMetadataAndDocStringPass()(program.model)  # Each node carries a stack trace, with this machine's paths.
    program.save(folder / GRAPH, external_data=True)
    tokenizer.backend.save(str(folder / VOCABULARY))
    (folder / SETTINGS).write_text(json.dumps({"prompt": tokenizer.prompt, "pad_id": tokenizer.pad_id}))
    with torch.inference_mode():
        expected = unit(network(*_inputs(tokenizer, PROBE_TEXTS)).numpy())
    (folder / PROBES).write_text(json.dumps(dict(zip(PROBE_TEXTS, expected.tolist(), strict=True))))


def _inputs(tokenizer: Tokenizer, texts: list[str]) -> tuple[torch.Tensor, ...]:
    return tuple(map(torch.from_numpy, tokenizer.pad(tokenizer.encode(texts))))
