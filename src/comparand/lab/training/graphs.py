"""The network as ONNX graphs.

The heads are traced from torch. The transformer is written out in ONNX Runtime's fused operators, which tracing does
not reliably arrive at, and with its activations quantised token by token, so that no result depends on its batch.
"""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from comparand.lab.training.network import WIDTH, Elements, Heads, JudgeHeads, Network
from comparand.lab.training.quantisation import SCALE
from comparand.model.outputs import COUNTERPARTS, VERDICT_WIDTH

_OPSET, _IR_VERSION = 17, 8
_FUSED = {"BiasGelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
# How far below zero a GELU goes.
_GELU_DIP = 0.171
_TRANSFORMER = "encoder.transformer."


def traced(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> onnx.ModelProto:
    """`module` with its parameters under their own names, for any number of rows and tokens."""
    axes = {name: {0: "rows"} if name in ("opinion", "verdicts") else {0: "rows", 1: "length"} for name in inputs}
    file: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def elements_graph(network: Network, weights: Mapping[str, TensorProto]) -> onnx.ModelProto:
    mask, opinion = torch.ones(2, 7, dtype=torch.long), torch.tensor([[1, 2], [3, 3]])
    inputs = {"tokens": torch.zeros(2, 7, WIDTH), "mask": mask, "opinion": opinion}
    graph = traced(network.elements, inputs, Elements.OUTPUTS).graph
    return _Builder(weights).finish(graph, "elements.", graph.input)


def gate_graph(gate: nn.Module, width: int, weights: Mapping[str, TensorProto]) -> onnx.ModelProto:
    """The gate holds its own parameters, but reads the encoder's word vectors from the stored weights."""
    graph = traced(
        gate, {"words": torch.zeros(2, 7, width), "mask": torch.ones(2, 7, dtype=torch.long)}, ["logit"]
    ).graph
    builder = _Builder(weights)
    builder.words()
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "length"]) for name in ("ids", "mask")]
    return builder.finish(graph, None, inputs)


def judge_graph(heads: JudgeHeads, weights: Mapping[str, TensorProto]) -> onnx.ModelProto:
    states, ones = torch.zeros(2, 7, heads.tokens.in_features // 2), torch.ones(2, 7, dtype=torch.long)
    verdicts = torch.zeros(2, len(COUNTERPARTS), VERDICT_WIDTH)
    inputs = {"states": states, "words": states.clone(), "verdicts": verdicts, "roles": ones, "mask": ones.clone()}
    graph = traced(heads, inputs, JudgeHeads.OUTPUTS).graph
    return _Builder(weights).finish(graph, "judge.", graph.input)


def encoder_graph(network: Network, weights: Mapping[str, TensorProto], integers: bool) -> onnx.ModelProto:
    config, ones = network.encoder.transformer.config, torch.ones(2, 7, dtype=torch.long)
    heads = {"states": torch.zeros(2, 7, config.hidden_size), "roles": ones, "mask": ones.clone()}
    builder = _TransformerBuilder(weights, config, integers)
    builder.nodes.append(helper.make_node("Identity", [builder.states()], ["states"]))
    inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, ["rows", "length"]) for n in ("ids", "roles", "mask")]
    graph = traced(network.encoder.heads, heads, Heads.OUTPUTS).graph
    graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("states", "words"))
    return builder.finish(graph, "encoder.heads.", inputs)


class _Builder:
    def __init__(self, weights: Mapping[str, TensorProto]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._stored = weights
        self._tensors: dict[str, TensorProto] = {}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output, domain = f"{kind}{len(self.nodes)}", "com.microsoft" if kind in _FUSED else ""
        self.nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, value: object, dtype: type) -> str:
        name = f"{np.dtype(dtype)} {value}"
        self._tensors[name] = numpy_helper.from_array(np.array(value, dtype), name)
        return name

    def weight(self, name: str) -> str:
        tensor = self._tensors[name] = self._stored[name]
        return self.op("Cast", name, to=TensorProto.FLOAT) if tensor.data_type == TensorProto.FLOAT16 else name

    def words(self) -> str:
        """The vector of each of `ids`."""
        table = f"{_TRANSFORMER}embeddings.word_embeddings.weight"
        words = self.op("Cast", self.op("Gather", self.weight(table), "ids"), to=TensorProto.FLOAT)
        scales = self.op("Gather", self.weight(table + SCALE), "ids")
        self.nodes.append(helper.make_node("Mul", [words, scales], ["words"]))
        return "words"

    def finish(self, graph: onnx.GraphProto, prefix: str | None, inputs: Any) -> onnx.ModelProto:
        """Append a traced graph, with its parameters taken from the stored weights under `prefix`, or else its own."""
        for tensor in graph.initializer:
            if prefix is None:
                self._tensors[tensor.name] = tensor
            else:
                self.nodes.append(helper.make_node("Identity", [self.weight(prefix + tensor.name)], [tensor.name]))
        for node in graph.node:
            node.ClearField("doc_string")
        outputs = [helper.make_tensor_value_info(each.name, TensorProto.FLOAT, None) for each in graph.output]
        whole = helper.make_graph([*self.nodes, *graph.node], "comparand", inputs, outputs, [*self._tensors.values()])
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(whole, opset_imports=opsets, ir_version=_IR_VERSION)


class _TransformerBuilder(_Builder):
    def __init__(self, weights: Mapping[str, TensorProto], config: Any, integers: bool) -> None:
        super().__init__(weights)
        self._config, self._integers = config, integers

    def states(self) -> str:
        lengths = self.op("ReduceSum", "mask", self.constant([1], np.int64), keepdims=0)
        lengths = self.op("Cast", lengths, to=TensorProto.INT32)
        states = self._embedded()
        for index in range(self._config.num_hidden_layers):
            layer = f"{_TRANSFORMER}encoder.layer.{index}."
            names = [f"{layer}attention.self.{part}" for part in ("query", "key", "value")]
            bias = self.op("Concat", *(self.weight(f"{name}.bias") for name in names), axis=0)
            heads = self._config.num_attention_heads
            attended = self.op("MultiHeadAttention", *self._products(states, *names), bias, lengths, num_heads=heads)
            states = self._added(attended, states, f"{layer}attention.output")
            inner = f"{layer}intermediate.dense"
            # The approximation errs far less than the rounding to 8 bits that follows it.
            gelu = "FastGelu" if self._integers else "BiasGelu"
            widened = self.op(gelu, *self._products(states, inner), self.weight(f"{inner}.bias"))
            states = self._added(widened, states, f"{layer}output", rectified=True)
        return states

    def _embedded(self) -> str:
        prefix = f"{_TRANSFORMER}embeddings."
        words = self.op("Add", self.words(), self.op("Gather", self.weight("encoder.roles.weight"), "roles"))
        first = self.constant([0 if self._config.model_type == "bert" else self._config.pad_token_id + 1], np.int64)
        last = self.op("Add", first, self.op("Shape", "ids", start=1))
        positions = self.op("Slice", self.weight(f"{prefix}position_embeddings.weight"), first, last)
        segment = self.op("Gather", self.weight(f"{prefix}token_type_embeddings.weight"), self.constant(0, np.int64))
        summed = self.op("Add", words, self.op("Add", positions, segment))
        return self.op("LayerNormalization", summed, *self._norm(prefix), epsilon=self._config.layer_norm_eps)

    def _norm(self, prefix: str) -> tuple[str, str]:
        return self.weight(f"{prefix}LayerNorm.weight"), self.weight(f"{prefix}LayerNorm.bias")

    def _added(self, states: str, residual: str, name: str, rectified: bool = False) -> str:
        [product] = self._products(states, f"{name}.dense", rectified=rectified)
        biased = self.op("Add", product, self.weight(f"{name}.dense.bias"))
        summed = self.op("Add", biased, residual)
        return self.op("LayerNormalization", summed, *self._norm(f"{name}."), epsilon=self._config.layer_norm_eps)

    def _products(self, states: str, *names: str, rectified: bool = False) -> list[str]:
        """`states` times each named matrix, without the bias. `rectified` states come from a GELU."""
        matrices = [(self.weight(f"{name}.weight"), self.weight(f"{name}.weight{SCALE}")) for name in names]
        if not self._integers:
            floats = [self.op("Mul", self.op("Cast", each, to=TensorProto.FLOAT), scale) for each, scale in matrices]
            return [self.op("MatMul", states, matrix) for matrix in floats]
        step, zero = self.constant(1 / 127, np.float32), self.constant(128, np.uint8)
        largest = self.op("ReduceMax", states if rectified else self.op("Abs", states), axes=[-1])
        largest = self.op("Max", largest, self.constant(_GELU_DIP if rectified else 1e-6, np.float32))
        quantised = self.op("QuantizeLinear", self.op("Mul", states, self.op("Reciprocal", largest)), step, zero)
        products = [self.op("MatMulIntegerToFloat", quantised, each, step, scale, zero) for each, scale in matrices]
        return [self.op("Mul", product, largest) for product in products]
