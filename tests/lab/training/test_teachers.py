import gzip
import importlib
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors.torch import load_file

from comparand import Analyzer, InputError, Preferred
from comparand.corpora.loading import load
from comparand.lab.training.run import train

LABELS = Path(__file__).parents[3] / "labels"


@pytest.fixture(scope="module")
def adapted(job, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    return folder, train(job(folder, rank=2))


def test_an_adapter_changes_the_encoder_without_holding_its_matrices(job, adapted, tmp_path):
    folder, _ = adapted
    stored = load_file(folder / "adapter.safetensors")
    encoder = {name: value for name, value in stored.items() if ".transformer." in name and value.dim() == 2}
    assert len(encoder) == 2 * 6 * 2
    assert all(min(value.shape) == 2 and value.abs().max() > 0 for value in encoder.values())

    train(job(tmp_path, rank=2, rate=1e-12, epochs=1))
    matrix = "encoder.transformer.encoder.layer.0.output.dense.weight"
    assert not load_file(folder / "weights.safetensors")[matrix].equal(
        load_file(tmp_path / "weights.safetensors")[matrix]
    )


def test_the_adapter_and_its_encoder_give_the_model_again(job, adapted, tmp_path):
    folder, manifest = adapted
    again = train(job(tmp_path, rank=2, adapter=str(folder / "adapter.safetensors"), epochs=0, seed=1))
    assert again.files == manifest.files


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"rank": 4}, "another encoder or rank"), ({}, "needs the rank"), ({"rank": 2, "adapter": "no"}, "Cannot read")],
)
def test_an_adapter_that_does_not_fit_is_refused(job, adapted, tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        train(job(tmp_path, **{"adapter": str(adapted[0] / "adapter.safetensors")} | changes))


@pytest.fixture
def teach(overfitted, tmp_path, monkeypatch):
    """Runs labels/teach.py on three reviews, and reads what it wrote as training would."""
    (tmp_path / "reviews").mkdir()
    reviews = "product,text\nx,it has better sound than bopbox\nx,leaving for wavo\nx,nice sound\n"
    (tmp_path / "reviews/apps.csv.gz").write_bytes(gzip.compress(reviews.encode()))
    (tmp_path / "catalogs").mkdir()
    (tmp_path / "catalogs/apps.toml").write_text("[products]\nBopbox = []\nWavo = []\n")
    monkeypatch.syspath_prepend(LABELS)
    monkeypatch.setattr("sheets.HERE", tmp_path)

    def run(out, *arguments):
        call = ["teach", tmp_path / "reviews", tmp_path / out, *arguments, "--teacher", overfitted]
        monkeypatch.setattr(sys, "argv", [*map(str, call)])
        importlib.import_module("teach").main()
        return {each.text: each for each in load(str(tmp_path / out), data=tmp_path)}

    return run


def test_a_teacher_labels_reviews_without_copying_them(teach, tmp_path):
    taught = teach("first.jsonl", "apps=9")
    assert "sound" not in (tmp_path / "first.jsonl").read_text()
    compared = taught["it has better sound than bopbox"]
    assert [each.aspect.text for each in compared.quintuples] == ["sound"]
    assert [each.verdict.preferred for each in compared.rivals] == [Preferred.CURRENT]
    # Only a comparative sentence that names a rival is worth the pass that gives verdicts.
    for text in ("leaving for wavo", "nice sound"):
        assert (taught[text].quintuples, taught[text].rivals) == ((), None)


def test_quintuples_on_which_two_teachers_differ_are_left_out(teach, tmp_path):
    teach("first.jsonl", "apps=9")
    first = tmp_path / "first.jsonl"
    assert teach("same.jsonl", "--agreeing", first)["it has better sound than bopbox"].quintuples
    first.write_text(first.read_text().replace("BETTER", "WORSE"))
    agreed = teach("agreed.jsonl", "--agreeing", first)
    assert agreed["it has better sound than bopbox"].quintuples is None
    assert agreed["nice sound"].quintuples == ()


@pytest.fixture
def large(adapted, workshop, tmp_path, monkeypatch):
    """The tiny adapter in the place of the shipped one, with an empty cache."""
    source = tmp_path / "adapters" / "large"
    source.mkdir(parents=True)
    folder, manifest = adapted
    shutil.copy(folder / "adapter.safetensors", source)
    shutil.copytree(workshop / "tiny", tmp_path / "encoder")
    recipe = manifest.recipe | {"encoder": str(tmp_path / "encoder")}
    replace(manifest, recipe=recipe, tasks=["extract", "prefer"]).with_files(source, ["adapter.safetensors"]).write(
        source
    )
    monkeypatch.setattr("comparand.backends.ADAPTERS", source.parent)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.usefixtures("large")
def test_large_is_built_once_and_then_needs_no_encoder(adapted, tmp_path):
    masked = ["it has better sound than <other_entity>", "leaving for <other_entity>"]
    assert Analyzer("large").prefer(masked) == Analyzer(adapted[0]).prefer(masked)
    shutil.rmtree(tmp_path / "encoder")
    assert Analyzer("large").prefer(masked) == Analyzer(adapted[0]).prefer(masked)


@pytest.mark.usefixtures("large")
def test_large_names_the_extra_that_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "comparand.lab.training.rebuilding", None)
    with pytest.raises(InputError, match=r"\[train\]"):
        Analyzer("large")
