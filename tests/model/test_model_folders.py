import json
import logging
import shutil

import numpy as np
import onnxruntime
import pytest

from comparand import Analyzer, InputError
from comparand.model.decoding import best_spans
from comparand.model.encoding import batches
from comparand.model.models import SHIPPED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "en", tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not valid JSON"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "'format_version' is missing"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"), "does not match its hash"),
        (lambda folder: edit_manifest(folder, format_version=3), "format version 3.*Upgrade"),
        (lambda folder: edit_manifest(folder, system="other"), "cannot run"),
        (lambda folder: edit_manifest(folder, files={}), "does not list"),
        (lambda folder: edit_manifest(folder, thresholds={"rival": "high"}), "Cannot load"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(InputError, match=cause):
        Analyzer(folder).extract(["It is faster."])


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="a GPU is on offer")
def test_it_says_so_when_a_gpu_was_asked_for_and_is_not_used(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("comparand"), "propagate", True)
    assert Analyzer(device="cuda").extract(["It is faster than the Z3."])[0]
    assert "the CPU is used" in caplog.text


def test_the_weights_fit_the_size_limits():
    sizes = [path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()]
    assert max(sizes) < 50e6
    assert sum(sizes) < 95e6


def test_best_spans_do_not_overlap_and_none_excludes_the_rest():
    scores = np.full((6, 6), -9, dtype=np.float32)
    scores[1, 2], scores[2, 2], scores[4, 4], scores[0, 0] = 2, 1, 0, 0.5
    assert [span[:2] for span in best_spans(scores)] == [(1, 2), (4, 4)]
    scores[0, 0] = 3
    assert [span[:2] for span in best_spans(scores)] == [(0, 0)]


def test_batches_keep_to_the_token_budget():
    assert list(batches([9, 2, 30, 3, 10], budget=20)) == [[1, 3], [0, 4], [2]]
