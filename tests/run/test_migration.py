"""The samples are what release 0.1.0 wrote for examples/reviews.csv: one run finished, and one interrupted."""

import json
import shutil
from pathlib import Path

import pytest
from run.fakes import lines, logged, standings, write_csv

from comparand import ComparandError, InputError, Run, summarize
from comparand.run.exports import write_data_files
from comparand.run.folder import RunFolder

SAMPLES = Path(__file__).parent / "format1"


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != "lock"}


def shaped_like(reference, value):
    """`value` without the keys that `reference` lacks: a summary may gain keys."""
    if isinstance(reference, dict) and isinstance(value, dict) and not reference.keys() - value.keys():
        return {key: shaped_like(reference[key], value[key]) for key in reference}
    if isinstance(reference, list) and isinstance(value, list) and len(reference) == len(value):
        return list(map(shaped_like, reference, value))
    return value


def test_a_finished_run_opens_unchanged_with_the_same_figures_and_quotes():
    before, reference = contents("finished"), json.loads(Path("finished/summary.json").read_bytes())
    summary = summarize("finished")
    for key in reference:
        assert shaped_like(reference[key], summary[key]) == reference[key], key
    assert contents("finished") == before


def test_the_store_gives_back_the_judges_files(tmp_path):
    write_data_files(tmp_path, RunFolder(Path("finished")).store())
    for name in ("comparisons.jsonl", "comparisons.csv", "skipped.csv"):
        assert Path(name).read_bytes() == Path("finished", name).read_bytes()
    reference = lines(Path("finished/verdicts.jsonl"))
    assert shaped_like(reference, lines(Path("verdicts.jsonl"))) == reference


def test_it_takes_corrections_and_notices_edited_verdicts(caplog):
    run = Run.open("finished")
    run.correct("reviews.csv", 2, "Jotterly", "CURRENT")
    run.report()
    assert (standings(run)["Jotterly"], caplog.text) == ((13, 42, 4), "")
    Path("finished/verdicts.jsonl").write_text("")
    run.report()
    assert "Put corrections in" in caplog.text


@pytest.mark.parametrize("again", ["create", "add"])
def test_a_filter_or_an_addition_asks_for_its_input(again):
    run, more = Run.open("finished"), write_csv(Path("more.csv"), ["text"], [["It is fine."]])
    for attempt in (lambda: run.summary(stars=1), lambda: run.add(more)):
        with pytest.raises(InputError, match=r"Analyse its input again as you did then: “reviews\.csv”"):
            attempt()
    catalog = run.catalog
    Run.create("reviews.csv", "finished") if again == "create" else run.add([more, "reviews.csv"])
    assert run.summary(stars=range(1, 6))["reviews"]["analyzed"] == 380
    assert (run.summary()["reviews"]["analyzed"], run.catalog) == (380 + (again == "add"), catalog)
    assert not list(Path("finished").glob("*.edited*")) + list(Path("finished").glob(".comparand/results"))


def test_an_unfinished_run_finishes_under_the_same_call_with_one_models_verdicts(traps):
    with pytest.raises(InputError, match="not finished"):
        Run.open("unfinished")
    with pytest.raises(InputError, match="differs in rivals"):
        Run.create("reviews.csv", "unfinished", rivals=["Papyra"])
    assert Run.create("reviews.csv", "unfinished").summary()["reviews"]["analyzed"] == 380
    assert sum(logged(traps, "judged")) == 380
    assert not list(Path("unfinished").glob(".comparand/work-*"))


@pytest.mark.parametrize("name", ["findings.jsonl.gz", "skipped.jsonl.gz", "totals.jsonl.gz", "catalog.toml"])
def test_damage_is_noticed(name):
    path = Path("finished/.comparand/results", name)
    for content in (path.read_bytes()[:15], b""):
        path.write_bytes(content)
        before = contents("finished")
        with pytest.raises(ComparandError, match="damaged"):
            Run.open("finished").report()
        assert contents("finished") == before
    assert Run.create("reviews.csv", "finished", overwrite=True).summary()["reviews"]["read"] == 380


def test_deleting_it_leaves_a_verdicts_table_of_the_users_own():
    Path("finished/verdicts.csv").write_text("mine")
    Run.open("finished").delete()
    assert [path.name for path in Path("finished").iterdir()] == ["verdicts.csv"]
