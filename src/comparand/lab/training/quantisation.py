"""The stored weights: the transformer's matrices in 8 bits, the heads in 16, under their torch names."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from onnx import TensorProto
from safetensors.torch import load_file, save
from torch import Tensor

from comparand.files import write_whole

SCALE = ".scale"
# On CPUs without VNNI, two products of an 8-bit activation and weight are summed in 16 bits. Up to 64, they fit.
_MATRIX_RANGE, _TABLE_RANGE = 64, 127
_TYPES = {"I8": TensorProto.INT8, "F16": TensorProto.FLOAT16, "F32": TensorProto.FLOAT}


def _is_matrix(name: str, value: Tensor) -> bool:
    return ".layer." in name and value.dim() == 2


def write_weights(path: Path, weights: Mapping[str, Tensor]) -> None:
    """Matrices are stored inputs by outputs, with a scale for each output; the word table has one for each word."""
    stored = {}
    for name, value in weights.items():
        value = value.detach().cpu().float()
        if _is_matrix(name, value) or "word_embeddings" in name:
            matrix = _is_matrix(name, value)
            scale = value.abs().amax(1, keepdim=True).clamp(min=1e-8) / (_MATRIX_RANGE if matrix else _TABLE_RANGE)
            integers = (value / scale).round().to(torch.int8)
            stored[name], stored[name + SCALE] = (integers.T.contiguous(), scale[:, 0]) if matrix else (integers, scale)
        else:
            stored[name] = value.half() if value.dim() > 1 else value.clone()
    write_whole(path, save(stored))


def read_weights(path: Path) -> dict[str, Tensor]:
    stored = load_file(path)
    weights = {}
    for name, value in stored.items():
        if not name.endswith(SCALE):
            value = value.float() * stored.get(name + SCALE, 1.0)
            weights[name] = value.T.contiguous() if _is_matrix(name, value) else value
    return weights


def references(path: Path) -> dict[str, TensorProto]:
    """Each stored tensor as ONNX external data, so that the graphs and torch share one copy of the weights."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    tensors = {}
    for name, entry in header.items():
        tensor = TensorProto(
            name=name, dims=entry["shape"], data_type=_TYPES[entry["dtype"]], data_location=TensorProto.EXTERNAL
        )
        start, end = entry["data_offsets"]
        for key, value in {"location": path.name, "offset": 8 + size + start, "length": end - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        tensors[name] = tensor
    return tensors
