"""Builds an int8 ONNX encoder from a BERT-like model's safetensors file, without torch."""

import json
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats

_FUSED = "com.microsoft"
_EPSILON = 1e-12


class Weights:
    """A file of bfloat16 tensors, mapped rather than read: the word table alone is 190 MB."""

    def __init__(self, file: Path) -> None:
        self._bytes = np.memmap(file, dtype=np.uint8, mode="r")
        self._start = 8 + int.from_bytes(self._bytes[:8].tobytes(), "little")
        self._header = json.loads(self._bytes[8 : self._start].tobytes())

    def raw(self, name: str) -> NDArray[np.uint16]:
        begin, end = (self._start + offset for offset in self._header[name]["data_offsets"])
        return np.asarray(self._bytes[begin:end]).view("<u2").reshape(self._header[name]["shape"])

    def __getitem__(self, name: str) -> Floats:
        return widen(self.raw(name))


def widen(bfloat16: NDArray[np.uint16]) -> Floats:
    return (bfloat16.astype(np.uint32) << 16).view(np.float32)


def build_encoder(weights: Weights, target: Path, *, layers: int, heads: int) -> None:
    """Write a graph that takes summed embeddings, `x`, and gives the last layer's states, `y`."""
    from onnx import NodeProto, TensorProto, helper, numpy_helper, save
    from onnxruntime.quantization import QuantType, quantize_dynamic

    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def step(operator: str, *inputs: str | Floats, fused: bool = False, **options: float) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"w{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        output = f"s{len(nodes)}"
        domain = _FUSED if fused else None
        nodes.append(helper.make_node(operator, names, [output], output, None, domain, **options))  # type: ignore[arg-type]
        return output

    def add_and_norm(state: str, skipped: str, block: str) -> str:
        product = step("MatMul", state, weights[f"{block}.dense.weight"].T)
        rest = (
            weights[f"{block}.{n}"] for n in ("LayerNorm.weight", "LayerNorm.bias", "dense.bias")
        )
        return step("SkipLayerNormalization", product, skipped, *rest, fused=True, epsilon=_EPSILON)

    norm = (weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias"))
    state = step("LayerNormalization", "x", *norm, epsilon=_EPSILON)
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = np.concatenate([weights[f"{part}.weight"].T for part in parts], axis=1)
        bias = np.concatenate([weights[f"{part}.bias"] for part in parts])
        attended = step("Attention", state, matrix, bias, fused=True, num_heads=heads)
        state = add_and_norm(attended, state, f"{layer}.attention.output")
        wide = step("MatMul", state, weights[f"{layer}.intermediate.dense.weight"].T)
        wide = step("BiasGelu", wide, weights[f"{layer}.intermediate.dense.bias"], fused=True)
        state = add_and_norm(wide, state, f"{layer}.output")
    nodes[-1].output[0] = "y"

    shape: list[int | str] = [1, "tokens", len(weights["embeddings.LayerNorm.bias"])]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in "xy")
    model = helper.make_model(
        helper.make_graph(nodes, "encoder", [x], [y], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    # Built aside and renamed, so that a second process never loads half a file.
    with TemporaryDirectory(dir=target.parent) as folder:
        full, small = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        save(model, full)
        # The quantiser's advice on pre-processing goes to the root logger, and is not for users.
        logging.root.addFilter(_drop)
        try:
            quantize_dynamic(
                full,
                small,
                per_channel=True,
                # Seven bits: with eight, processors without VNNI overflow.
                reduce_range=True,
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": TensorProto.FLOAT},
            )
        finally:
            logging.root.removeFilter(_drop)
        small.replace(target)


def _drop(_record: logging.LogRecord) -> bool:
    return False
