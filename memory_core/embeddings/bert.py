"""Builds and runs an int8 ONNX encoder from a BERT-like model's safetensors file, without torch."""

import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.pretrained import keep

_FUSED = "com.microsoft"
_EPSILON = 1e-12
_LAYERS, _HEADS = 6, 12
_MAX_TOKENS = 256
# No token is longer than 16 characters, and most have four.
MAX_CHARACTERS = 4000
# numpy has no bfloat16, so those are held as their bits.
_TYPES = {"BF16": "<u2", "F32": "<f4"}


class Weights:
    """A file of tensors, mapped rather than read: a word table alone may be 190 MB."""

    def __init__(self, file: Path) -> None:
        self._bytes = np.memmap(file, dtype=np.uint8, mode="r")
        self._start = 8 + int.from_bytes(self._bytes[:8].tobytes(), "little")
        self._header = json.loads(self._bytes[8 : self._start].tobytes())

    def raw(self, name: str) -> NDArray[Any]:
        about = self._header[name]
        begin, end = (self._start + offset for offset in about["data_offsets"])
        flat = np.asarray(self._bytes[begin:end]).view(_TYPES[about["dtype"]])
        return flat.reshape(about["shape"])

    def __getitem__(self, name: str) -> Floats:
        return widen(self.raw(name))


def widen(raw: NDArray[Any]) -> Floats:
    return raw if raw.dtype == np.float32 else (raw.astype(np.uint32) << 16).view(np.float32)


class Encoder:
    """The model in the folder `home`, whose graph is built there on first use."""

    def __init__(self, home: Path, *, first_position: int, first_only: bool) -> None:
        """A text's vector is the mean of its tokens' states or, with `first_only`, the first's."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        weights = Weights(home / "model.safetensors")
        kept = home / "encoder-2-int8.onnx"
        graph = kept if kept.exists() else keep(kept, _graph(weights, first_only=first_only))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # The operator that this would fuse is slower than its parts.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.words = weights.raw("embeddings.word_embeddings.weight")
        self._positions = (
            weights["embeddings.position_embeddings.weight"][first_position:]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )

    def vector(self, tokens: Sequence[int]) -> Floats:
        """One text a call: int8 scales are chosen per call, so a batch would alter each vector."""
        ids = list(tokens)
        del ids[_MAX_TOKENS - 1 : -1]
        summed = widen(self.words[ids]) + self._positions[: len(ids)]
        found: Floats = self._session.run(None, {"x": summed[None]})[0][0].mean(axis=0)
        return found


def _graph(weights: Weights, *, first_only: bool) -> bytes:
    """It takes summed embeddings, `x`, and gives the last layer's states, `y`."""
    from onnx import NodeProto, TensorProto, helper, numpy_helper, save
    from onnxruntime.quantization import QuantType, quantize_dynamic

    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def step(
        operator: str, *inputs: str | NDArray[Any], fused: bool = False, **options: float
    ) -> str:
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
        summed = step("Add", step("Add", product, weights[f"{block}.dense.bias"]), skipped)
        scale, shift = (weights[f"{block}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return step("LayerNormalization", summed, scale, shift, epsilon=_EPSILON)

    norm = (weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias"))
    state = step("LayerNormalization", "x", *norm, epsilon=_EPSILON)
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = np.concatenate([weights[f"{part}.weight"].T for part in parts], axis=1)
        bias = np.concatenate([weights[f"{part}.bias"] for part in parts])
        attended = step("Attention", state, matrix, bias, fused=True, num_heads=_HEADS)
        if first_only and layer.endswith(f".{_LAYERS - 1}"):
            first = np.zeros(1, np.int64)
            attended, state = (step("Gather", one, first, axis=1) for one in (attended, state))
        state = add_and_norm(attended, state, f"{layer}.attention.output")
        wide = step("MatMul", state, weights[f"{layer}.intermediate.dense.weight"].T)
        wide = step("BiasGelu", wide, weights[f"{layer}.intermediate.dense.bias"], fused=True)
        state = add_and_norm(wide, state, f"{layer}.output")
    nodes[-1].output[0] = "y"

    width = len(weights["embeddings.LayerNorm.bias"])
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, f"{n}s", width]) for n in "xy")
    model = helper.make_model(
        helper.make_graph(nodes, "encoder", [x], [y], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    with TemporaryDirectory() as folder:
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
        return small.read_bytes()


def _drop(_record: logging.LogRecord) -> bool:
    return False
