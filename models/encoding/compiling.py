"""Compiles an exported graph for this processor with OpenVINO, in a given precision."""

import os
import sys
from pathlib import Path
from typing import Any, Literal

import numpy as np

# OpenVINO's model converter sends telemetry when imported. The runtime does without it.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

Precision = Literal["int8", "bf16", "f32"]
MIN_INT8_WIDTH = 384
"""The narrowest that was measured. A narrower encoder loses more precision."""
ACTIVATION_GROUP = 64
"""How many of a token's features share a scale. With one scale for all, a few huge features would ruin the rest."""
KEPT_KERNELS = 256
"""Each shape of batch gets kernels of its own. With OpenVINO's 5,000 and oneDNN's 1,024, memory creeps up for long."""


def precisions(width: int) -> list[Precision]:
    """Those worth trying on this processor for an encoder of this width, the fastest first and fp32 last."""
    if "BF16" not in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        return ["f32"]
    # Every processor with bf16 has the 8-bit dot product too. But this int8 path does not use Intel's matrix units.
    has_matrix_units = "AVX512_SPR" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    return ["bf16", "f32"] if has_matrix_units or width < MIN_INT8_WIDTH else ["int8", "bf16", "f32"]


def compile_graph(path: Path, precision: Precision, *, bulk: bool) -> Any:
    if not bulk:
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(KEPT_KERNELS))  # Read at the first compilation.
    core = openvino.Core()
    graph = core.read_model(path)
    options = {
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": ACTIVATION_GROUP,
        "PERFORMANCE_HINT": "THROUGHPUT" if bulk else "LATENCY",
        "CPU_RUNTIME_CACHE_CAPACITY": KEPT_KERNELS,
        "ENABLE_CPU_PINNING": False,  # Pinned threads could not leave a core that another process keeps busy.
    }
    return core.compile_model(_quantize(graph) if precision == "int8" else graph, "CPU", options)


def _quantize(graph: Any) -> Any:
    """Round each linear layer's weights to 8 bits. OpenVINO then rounds its inputs too, token by token."""
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul" or any(node.get_attributes().values()):
            continue
        source = node.input_value(1).get_node()
        if source.get_type_name() != "Constant" or len(source.shape) != 2:
            continue
        weights = source.get_data().T
        low, high = weights.min(axis=1, keepdims=True, initial=0), weights.max(axis=1, keepdims=True, initial=1e-9)
        scale = (high - low) / 255
        zero = (-low / scale).round()
        levels = (weights / scale + zero).round().clip(0, 255)
        stored, offset = (ops.convert(ops.constant(each.astype(np.uint8, order="C")), "f32") for each in (levels, zero))
        restored = ops.multiply(ops.subtract(stored, offset), ops.constant(scale))
        openvino.utils.replace_node(node, ops.matmul(node.input_value(0), restored, False, True))
    return graph
