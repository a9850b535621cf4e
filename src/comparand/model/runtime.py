"""Opening one of our model folders with ONNX Runtime."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from comparand.errors import InputError
from comparand.model.decoding import Floats
from comparand.model.manifest import MANIFEST, Manifest
from comparand.model.model import Model
from comparand.model.outputs import Thresholds

log = logging.getLogger(__name__)

# Some Windows builds ignore ORT_DISABLE_TELEMETRY, which the package sets on import.
onnxruntime.disable_telemetry_events()

# Both encoder graphs read the same int8 weights. The second dequantises them, since GPUs lack the first's kernels.
ENCODER, FLOAT_ENCODER, ELEMENTS, GATE = "encoder.onnx", "encoder-float.onnx", "elements.onnx", "gate.onnx"
ASPECTS, JUDGE = "aspects.onnx", "judge.onnx"
WEIGHTS, TOKENIZER, CONFIG = "weights.safetensors", "tokenizer.json", "config.json"
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# A small batch has little padding, and its activations stay in a core's cache.
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 192, 8192


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise InputError(f"The device is {self.device!r}. Expected auto, cpu or cuda.")

    @property
    def gpu(self) -> bool:
        return self.device != "cpu" and _CUDA in onnxruntime.get_available_providers()


class OnnxGraph:
    def __init__(self, path: Path, hardware: Hardware) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # `Model.spread` gives each core batches of its own.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        providers = [_CUDA, _CPU] if hardware.gpu else [_CPU]
        # On a CPU, SkipLayerNormalization takes four times as long as the operators that it would replace.
        unfused = [] if hardware.gpu else ["SkipLayerNormFusion"]
        self._session = onnxruntime.InferenceSession(
            str(path), options, providers=providers, disabled_optimizers=unfused
        )
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.on_gpu = _CUDA in self._session.get_providers()

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    # "[SEP]" in a review is text like any other.
    tokenizer.encode_special_tokens = True
    return tokenizer


def open_model(folder: Path, manifest: Manifest, hardware: Hardware) -> Model:
    if missing := {ENCODER, FLOAT_ENCODER, ELEMENTS, WEIGHTS, TOKENIZER} - manifest.files.keys():
        raise InputError(f"The model {folder} is damaged: {MANIFEST} does not list {min(missing)}.")
    manifest.verify(folder)
    try:
        thresholds = Thresholds(**{name: float(value) for name, value in manifest.thresholds.items()})
        by_language = {code: replace(thresholds, **own) for code, own in manifest.language_thresholds.items()}
        encoder = OnnxGraph(folder / FLOAT_ENCODER, hardware) if hardware.gpu else None
        if not (encoder and encoder.on_gpu):
            encoder = OnnxGraph(folder / ENCODER, replace(hardware, device="cpu"))
        elements = OnnxGraph(folder / ELEMENTS, hardware)
        gate, aspects, judge = (
            OnnxGraph(folder / name, hardware) if name in manifest.files else None for name in (GATE, ASPECTS, JUDGE)
        )
        tokenizer = read_tokenizer(folder)
    except Exception as error:  # Both libraries raise classes that share no narrower base.
        raise InputError(f"Cannot load the model {folder}: {error}") from error
    model = Model(tokenizer, encoder, elements, thresholds, gate, aspects, judge=judge, topics=manifest.topics)
    model = replace(model, language_thresholds=by_language)
    if encoder.on_gpu:
        return replace(model, batch_tokens=_GPU_BATCH_TOKENS)
    if hardware.device == "cuda":
        log.warning("A GPU was asked for, but ONNX Runtime offers none, so the CPU is used. Install onnxruntime-gpu.")
    return replace(model, batch_tokens=_CPU_BATCH_TOKENS, threads=hardware.threads or usable_cores())
