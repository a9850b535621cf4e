"""Every system, from a recipe to a model folder that the commands load."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from comparand import Analyzer, Preferred
from comparand.backends import open_models
from comparand.cli.main import app
from comparand.corpora.loading import load
from comparand.errors import InputError
from comparand.evaluation.scoring import gold_quintuples, score
from comparand.lab.papers.systems import implementation
from comparand.lab.papers.unicoqe.generator import Generator
from comparand.lab.training.recipe import from_table
from comparand.model.manifest import PAPER_SYSTEMS

GENERATIVE = {"epochs": 20, "batch": 8, "rate": 5e-3, "assign_every": 10, "most_tokens": 40}
TUNED = {"epochs": 8, "batch": 6, "rate": 5e-3, "warmup_steps": 2}
STAGED = {"model": "bert", "epochs": 6, "batch": 8, "rate": 1e-2, "head_rate": 2e-2}
EXTRACTORS = {
    "unicoqe": {"model": "t5", **GENERATIVE},
    "vanilla": {"model": "mt5", **GENERATIVE},
    "csr-crf": {"model": "bert", "parser": "parser"},
    "joint-crf": {"model": "bert", "parser": "parser"},
    "multistage-lstm": {**STAGED, "width": 16},
    "multistage-bert": STAGED,
}
JUDGES = {
    **{name: {"model": "bert", "trees": 10} for name in ("adaboost", "random-forest", "svm")},
    **{name: {"model": name, "segments": True, **TUNED} for name in ("bert", "albert", "deberta", "xlnet")},
    "ed-gat": {"model": "bert", "parser": "parser", "layers": 2, "width": 4, "epochs": 8, "batch": 6, "rate": 1e-2},
}
PICKLE_OR_ZIP = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"PK")
ODD = ["", " ", "\ud83d x", "(a, b); (", "wavo " * 700, "<other_entity><current_entity>"]


@pytest.fixture(scope="session")
def folder(bench, trained):
    def of(system):
        if not (bench / "models" / system).exists():
            trained(bench / "models" / system, system=system, **(EXTRACTORS | JUDGES)[system])
        return bench / "models" / system

    return of


def test_every_system_is_tested():
    assert {*EXTRACTORS, *JUDGES} == set(PAPER_SYSTEMS)


@pytest.mark.parametrize("system", EXTRACTORS)
def test_an_extractor_learns_its_sentences(system, folder, bench):
    examples = load(str(bench / "dev.jsonl"))
    analyzer = Analyzer(folder(system))
    found = analyzer.extract([example.text for example in examples])
    for example, quintuples in zip(examples, found, strict=True):
        wanted = {(q.subject, q.object, q.aspect, q.opinion, q.preference) for q in gold_quintuples(example)}
        assert {(q.subject, q.object, q.aspect, q.opinion, q.preference) for q in quintuples} == wanted
    for text, quintuples in zip(ODD, analyzer.extract(ODD), strict=True):
        spans = [span for q in quintuples for span in (q.subject, q.object, q.aspect, q.opinion) if span]
        assert all(text[span.start : span.end] == span.text for span in spans)


@pytest.mark.parametrize("system", JUDGES)
def test_a_judge_learns_its_sentences(system, folder, bench):
    analyzer = Analyzer(folder(system))
    report = score(analyzer, load(str(bench / "dev.jsonl")))
    assert report["preference"]["all"]["scores"]["weighted_f1"]["value"] == 100
    assert all(0 <= each.confidence <= 1 for each in analyzer.prefer(ODD))


@pytest.mark.parametrize("system", PAPER_SYSTEMS)
def test_a_folder_lists_all_its_files_and_holds_no_pickle(system, folder):
    root = folder(system)
    files = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
    listed = json.loads((root / "manifest.json").read_text())["files"]
    assert {name for name in files if not name.startswith(".training")} == {*listed, "manifest.json"}
    assert not [
        name for name in listed if (root / name).read_bytes()[:2] in PICKLE_OR_ZIP and "safetensors" not in name
    ]


def test_analyze_takes_the_other_half_from_the_default_model(folder):
    [line] = Analyzer(folder("joint-crf")).analyze(["wavo is faster"], product="Tunely", rivals=["wavo"])
    assert (line.subject.text, line.opinion.text, line.preferred) == ("wavo", "faster", Preferred.OTHER)
    judge = Analyzer(folder("svm"))
    [line] = judge.analyze(["wavo is faster"], product="Tunely", rivals=["wavo"])
    [judged] = judge.prefer(["<other_entity> is faster"])
    assert (line.opinion.text, line.confidence) == ("faster", round(judged.confidence, 3))


def test_the_commands_train_score_and_extract(bench, tmp_path):
    (bench / "recipe.toml").write_text('system = "joint-crf"\ndataset = "train.jsonl"\nmodel = "bert"\n')

    def run(*arguments):
        return json.loads(CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout)

    assert run("train", bench / "recipe.toml", "-o", tmp_path / "a", "--set", "parser=parser")["score"] == 100
    moved = shutil.move(tmp_path / "a", tmp_path / "b")
    [scored] = run("evaluate", bench / "dev.jsonl", "--model", moved, "--json")
    assert scored["quintuples"]["all"]["scores"]["exact_f1"]["value"] == 100
    assert run("extract", "wavo is faster", "--model", moved)["quintuples"][0]["opinion"]["text"] == "faster"


def test_invented_text_is_scored_as_wrong_but_never_given_as_a_span(folder, monkeypatch):
    folder("unicoqe")
    monkeypatch.setattr(Generator, "_text", lambda self, ids: "(wavo, unknown, unknown, faster, better)")
    assert Analyzer(folder("unicoqe")).extract(["is faster"]) == [[]]
    [[quintuple]] = open_models(folder("unicoqe"), invented=True).extract(["is faster"])
    assert (quintuple.subject.text, quintuple.subject.start) == ("wavo", -1)


def test_without_the_extra_a_model_says_what_to_install(folder):
    program = "import sys; sys.modules['torch'] = None; from comparand.cli.main import main; main()"
    call = [sys.executable, "-c", program, "extract", "wavo is faster", "--model", folder("joint-crf")]
    done = subprocess.run(call, capture_output=True, text=True)
    assert done.returncode == 2
    assert ".[papers]" in done.stderr


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"system": "gpt"}, "Expected one of: comparand, unicoqe"),
        ({"system": "unicoqe"}, '"model" is missing'),
        ({"system": "unicoqe", "model": "bert"}, "Cannot load the pretrained model"),
        ({"system": "bert", "model": "bert", "batch": 0}, '"batch" is 0; expected greater than 0'),
        ({"system": "ed-gat", "model": "bert", "parser": "xx_none"}, "python -m spacy download xx_none"),
        ({"system": "svm", "model": "bert", "dataset": "plain.jsonl"}, "learns from verdicts on named rivals"),
        ({"system": "csr-crf", "model": "bert", "dataset": "plain.jsonl"}, "learns from quintuples"),
    ],
)
def test_a_wrong_recipe_is_named(recipe, message, bench, trained, tmp_path):
    (bench / "plain.jsonl").write_text('{"text": "nice", "quintuples": [], "rivals": []}\n')
    with pytest.raises(InputError, match=message):
        trained(tmp_path, **recipe)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[3].glob("recipes/papers/*/*.toml")), ids=lambda p: p.stem
)
def test_a_committed_recipe_is_valid(path):
    table = tomllib.loads(path.read_text())
    recipe = from_table(implementation(table["system"]).Recipe, table)
    assert path.stem.startswith(recipe.system)
    assert recipe.dataset in path.stem
