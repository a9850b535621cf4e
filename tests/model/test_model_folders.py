import json
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from comparand import Analyzer, Catalog, InputError, Review
from comparand.judging.discovering import ModelAdvisor
from comparand.judging.pipeline import Pipeline
from comparand.model.decoding import best_spans
from comparand.model.encoding import batches
from comparand.model.manifest import Manifest
from comparand.model.models import SHIPPED, Models
from comparand.records import Against
from comparand.text.masking import Question

# Release 0.1.0 trained this on five invented sentences, with a random encoder of one layer and heads 32 wide.
FORMAT_1 = Path(__file__).parent / "format1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not valid JSON"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "manifest.json is damaged: the content is"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"), "does not match its hash"),
        (lambda folder: edit_manifest(folder, format_version=3), "format version 3.*Upgrade"),
        (lambda folder: edit_manifest(folder, system="other"), "cannot run"),
        (lambda folder: edit_manifest(folder, files={}), "does not list"),
        (
            lambda folder: edit_manifest(folder, thresholds={"rival": "high"}),
            'json is damaged: "thresholds.rival" is "high"',
        ),
        (lambda folder: edit_manifest(folder, thresholds={"unheard of": 0.5}), "Cannot load"),
        (lambda folder: edit_manifest(folder, languages=[]), '"languages" is empty'),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(InputError, match=cause):
        Analyzer(folder).extract(["It is faster."])


@pytest.mark.parametrize("version", [1, 2])
def test_a_manifest_with_one_language_is_migrated(tmp_path, version):
    stored = {"system": "comparand", "language": "zh", "tasks": ["extract"], "files": {"encoder.onnx": "0"}}
    (tmp_path / "manifest.json").write_text(json.dumps(stored | {"format_version": version}))
    manifest = Manifest.read(tmp_path)
    assert (manifest.format_version, manifest.languages, manifest.topics) == (2, ["zh"], [])
    manifest.write(tmp_path)
    assert "language" not in json.loads((tmp_path / "manifest.json").read_text())
    assert Manifest.read(tmp_path) == manifest


def test_a_review_is_read_by_the_folder_that_lists_its_language(folder):
    review = "Tunely è molto peggio di Bopbox, e la pubblicità mi disturba ogni giorno."
    edit_manifest(folder, languages=["it"])
    loaded = Models(folder)
    [judged] = Pipeline(loaded, Catalog().including(["Bopbox"]), gate=False).run([Review(text=review)])
    assert judged.language == "it"
    assert set(loaded._loaded) <= {folder, SHIPPED / "en"}
    assert {language for language, _ in loaded._read} == {"it"}
    edit_manifest(folder, languages=["it"], tasks=["extract"])
    assert "it" not in Models(folder).languages


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="a GPU is on offer")
def test_it_says_so_when_a_gpu_was_asked_for_and_is_not_used(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("comparand"), "propagate", True)
    assert Analyzer(device="cuda").extract(["It is faster than the Z3."])[0]
    assert "the CPU is used" in caplog.text


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import comparand; comparand.Analyzer().extract(['It is faster.'])", ["torch", "comparand.lab"]),
        ("import comparand.cli.main", ["pydantic", "onnxruntime", "numpy"]),
    ],
)
def test_slow_modules_are_not_imported_unless_needed(program, unwanted):
    call = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    assert not set(subprocess.check_output(call, text=True).split()).intersection(unwanted)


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


def test_a_folder_of_format_1_extracts_prefers_and_analyses():
    assert json.loads((FORMAT_1 / "manifest.json").read_text(encoding="utf-8"))["format_version"] == 1
    analyzer = Analyzer(FORMAT_1)
    assert [each.aspect.text for each in analyzer.extract(["it has better sound than bopbox"])[0]] == ["sound"]
    assert analyzer.prefer(["<other_entity> is cheaper"])[0].preferred == "OTHER"
    [verdict] = analyzer.verdicts(["too many adverts so leaving for bopbox"], rivals=["Bopbox"])
    assert (verdict.preferred, verdict.switch, [each.text for each in verdict.reasons]) == (
        "OTHER",
        "from",
        ["adverts"],
    )


def test_a_sentence_judges_reasons_get_their_topics_from_the_shipped_judge():
    texts = ["too many adverts so leaving for bopbox", "it has better sound than bopbox", "bopbox is cheaper"]
    pipeline = Pipeline(Models(FORMAT_1), Catalog({"Bopbox": []}))
    results = pipeline.run([Review(text=text) for text in texts])
    reasons = [(reason.text, reason.topic) for each in results for reason in each.verdicts[0].reasons]
    assert reasons == [("adverts", "ads"), ("sound", "sound"), ("cheaper", "price")]
    assert [each.comparisons[0].topic for each in results] == ["ads", "sound", "price"]
    assert [list(each.vectors) for each in results] == [[text] for text, _ in reasons]


def test_a_sentence_judge_serves_discovery():
    question = Question.from_tags("<other_entity> is cheaper")
    [counterparts] = ModelAdvisor(Models(FORMAT_1)).counterparts([("en", question)])
    assert Against.RIVAL in counterparts
