from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import RobertaConfig, RobertaModel

from comparand.lab.training.export import export
from comparand.lab.training.network import Network
from comparand.lab.training.pretrained import from_folder, from_hub
from comparand.lab.training.system import TorchGraph, torch_model
from comparand.model.encoding import encode_sentences, padded
from comparand.model.manifest import Manifest
from comparand.model.models import shipped_folders
from comparand.model.runtime import ELEMENTS, ENCODER, FLOAT_ENCODER, Hardware, OnnxGraph, open_model

SENTENCES = {
    "en": ["The Z4 has a brighter screen than the Z3.", "Nice.", "Bopbox is cheaper, but its radio is worse."],
    "zh": ["星河的屏幕比云帆更亮。", "不错。", "续航没有以前的好。"],
}


def assert_close(one, other, mask, tolerance):
    for name, expected in one.items():
        real = mask.astype(bool) if name in ("tokens", "names", "gaps") else ...
        np.testing.assert_allclose(other[name][real], expected[real], atol=tolerance, err_msg=name)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_quantised_graphs_compute_what_torch_does(workshop, tmp_path, family):
    torch.manual_seed(0)
    network, tokenizer = from_hub(str(workshop / "tiny"))
    if family == "roberta":
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        network = Network(RobertaModel(RobertaConfig(vocab_size=50, **sizes), add_pooling_layer=False))
    export(network, tokenizer, tmp_path)
    inputs = padded(encode_sentences(tokenizer, ["It has better sound than bopbox", "nice", "leaving for Wavo"]))
    expected = TorchGraph(network.encoder)(inputs)
    for graph in (ENCODER, FLOAT_ENCODER):
        assert_close(expected, OnnxGraph(tmp_path / graph, Hardware())(inputs), inputs["mask"], 0.04)
    asked = {"tokens": expected["tokens"], "mask": inputs["mask"], "opinion": np.array([[3, 4], [1, 1], [1, 2]])}
    found = OnnxGraph(tmp_path / ELEMENTS, Hardware())(asked)
    assert_close(TorchGraph(network.elements)(asked), found, inputs["mask"], 0.01)


@pytest.mark.parametrize("language", SENTENCES)
def test_the_shipped_models_answer_alike_in_torch_and_onnx(language):
    folder = shipped_folders()[language]
    onnx = open_model(folder, Manifest.read(folder), Hardware())
    in_torch = torch_model(*from_folder(folder), onnx.thresholds)
    floats = replace(onnx, encoder=OnnxGraph(folder / FLOAT_ENCODER, Hardware()))

    def found(model, least):
        readings = enumerate(model.read(SENTENCES[language]))
        candidates = ((row, each) for row, reading in readings for each in reading.candidates)
        return {(row, replace(q, confidence=0)): q.confidence for row, q in candidates if q.confidence >= least}

    assert {row for row, _ in found(in_torch, 0.8)} == {0, 2}
    assert found(floats, 0) == pytest.approx(found(in_torch, 0), abs=0.002)
    # Rounding the activations can tip a choice that the model is unsure of, so only the sure ones must agree.
    assert found(onnx, 0.8) == pytest.approx(found(in_torch, 0.8), abs=0.02)
