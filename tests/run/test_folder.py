import json
import shutil

import pytest
from run.fakes import analyze, lines, logged, outputs, standings, write_csv, write_reviews

from comparand import Run, summarize
from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, InputError
from comparand.run.folder import DATA_FILES, RunFolder

EDITED = '# mine\n[products]\nTunely = []\n"Lumo Music" = ["Lumo"]\n'


def rivals_in(folder):
    return {vote["rival"] for vote in lines(folder / "verdicts.jsonl")}


def test_the_same_call_does_nothing_twice_and_restores_what_is_missing(few, out, traps):
    analyze(few, out)
    before = outputs(out)
    for name in (None, "catalog.toml", "skipped.csv", "summary.json"):
        if name:
            (out / name).unlink()
        analyze(few, out)
        assert outputs(out) == before
    assert sum(logged(traps, "judged")) == 200
    analyze(few, out, overwrite=True)
    assert sum(logged(traps, "judged")) == 400
    assert len(list(out.glob(".comparand/parts-*"))) == 1


def test_a_different_call_is_refused_with_the_difference(few, out):
    analyze(few, out)
    before = outputs(out)
    changes = {"rivals": ["Lumo"], "product": "Other", "gate": False, "min_confidence": 0.5, "model": "other"}
    for name, value in {**changes, "text_column": "text"}.items():
        with pytest.raises(InputError, match=f"differs in {name}. Add to it, overwrite it"):
            analyze(few, out, **{name: value})
    with pytest.raises(InputError, match=r"differs in the list of files\."):
        analyze([few, few], out)
    with pytest.raises(InputError, match=r"differs in the content of the input\."):
        analyze(write_reviews(few, 201), out)
    assert outputs(out) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"catalog": {"products": {}}}, "Expected a Catalog or the path of one"),
        ({"rivals": "Lumo"}, "Expected a list of names"),
        ({"product": float("nan")}, "Expected a name"),
        ({"min_confidence": 80}, "from 0 to 1"),
        ({"rival": ["Lumo"]}, "rival is no option"),
        ({"progress": 1}, "Expected a function"),
    ],
)
def test_a_wrong_argument_is_an_input_error(few, out, options, message):
    with pytest.raises(InputError, match=message):
        analyze(few, out, **options)
    for wrong in (lambda: Run.create(None, out), lambda: Run.create([], out), lambda: Run.open(None)):
        with pytest.raises(InputError):
            wrong()
    assert not out.exists()


def test_overwrite_replaces_only_what_comparand_wrote(few, out):
    analyze(few, out)
    (out / "notes.txt").write_text("mine")
    inside = shutil.copy(few, out / "reviews.csv")
    analyze(inside, out, overwrite=True, rivals=["Brill"])
    assert rivals_in(out) == {"Brill"}
    assert (out / "notes.txt").read_text() == "mine"
    assert inside.read_bytes() == few.read_bytes()
    assert not list(out.glob("catalog.edited*"))


def test_overwrite_keeps_the_old_run_if_the_new_call_is_unusable(few, out, tmp_path):
    analyze(few, out)
    before = outputs(out)
    textless = write_csv(tmp_path / "stars.csv", ("id", "stars"), [(1, 5), (2, 4)])
    for files, model in ((textless, None), (few, "damaged"), (out / "comparisons.csv", None)):
        with pytest.raises(InputError):
            analyze(files, out, model=model, overwrite=True)
        assert outputs(out) == before
    assert analyze(few, out).summary()["reviews"]["read"] == 200


def test_an_unusable_call_leaves_nothing_behind(few, out, tmp_path):
    (tmp_path / "scan.csv").write_bytes(b"%PDF-1.7")
    for files, model in (([few, tmp_path / "scan.csv"], None), (tmp_path / "absent.csv", None), (few, "damaged")):
        with pytest.raises(InputError, match=r"scan\.csv|absent\.csv|damaged"):
            analyze(files, out, model=model)
        assert not out.parent.exists()


@pytest.mark.parametrize("name", ["report.html", "summary.json", "catalog.toml"])
def test_files_of_others_are_not_clobbered(few, out, name):
    out.mkdir(parents=True)
    (out / name).write_text("theirs")
    with pytest.raises(InputError, match="comparand did not write it"):
        analyze(few, out, overwrite=True)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, "theirs")]


def test_the_output_may_share_a_folder_with_the_input(few, out, tmp_path):
    for _ in range(2):
        assert analyze(tmp_path, out).summary()["reviews"]["read"] == 200
    write_csv(out / "more.csv", ["text"], [["It is better than Lumo"]])
    for _ in range(2):
        assert analyze(tmp_path, tmp_path).summary()["reviews"]["read"] == 201
    with pytest.raises(InputError, match="a file is in its way"):
        analyze(few, few)


def test_two_runs_are_kept_apart(few, out):
    analyze(few, out)
    with RunFolder(out).held():
        for second in (lambda: analyze(few, out, overwrite=True), lambda: Run.open(out).report()):
            with pytest.raises(InputError, match="Another comparand is at work"):
                second()


def test_a_newer_format_is_named_and_can_be_overwritten(few, out):
    analyze(few, out)
    (out / ".comparand" / "run.json").write_text(json.dumps({"format_version": 99}))
    for attempt in (lambda: analyze(few, out), lambda: summarize(out)):
        with pytest.raises(InputError, match="format version 99"):
            attempt()
    assert analyze(few, out, overwrite=True).summary()["reviews"]["read"] == 200


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.unlink(),
    ],
    ids=["emptied", "cut", "deleted"],
)
def test_damaged_state_is_named_and_overwrite_recovers(few, out, damage):
    analyze(few, out)
    before = outputs(out)
    parts = list(out.glob(".comparand/parts-*/*"))
    assert len(parts) == 5
    for path in (*parts, out / ".comparand" / "run.json"):
        whole = path.read_bytes()
        damage(path)
        for attempt in (lambda: Run.open(out).report(), lambda: analyze(few, out), lambda: Run(out).add()):
            with pytest.raises(ComparandError, match=f"{path.name} is missing or damaged"):
                attempt()
        assert outputs(out) == before
        path.write_bytes(whole)
    for path in out.glob(".comparand/**/*.*"):
        damage(path)
    if (out / ".comparand" / "run.json").exists():
        (out / "summary.json").unlink()
    analyze(few, out, overwrite=True)
    assert outputs(out) == before


def test_report_needs_only_the_folder_and_uses_its_edited_catalog(few, out, tmp_path):
    analyze(few, out)
    before = outputs(out)
    few.unlink()
    moved = out.rename(tmp_path / "moved")
    Run.open(moved).report()
    assert outputs(moved) == before

    (moved / "catalog.toml").write_text(EDITED)
    assert standings(Run.open(moved)) == {"Lumo Music": (2, 0, 0)}
    assert (moved / "summary.json").read_bytes() == before["summary.json"]
    Run.open(moved).report()
    assert "Lumo Music" in (moved / "summary.json").read_text(encoding="utf-8")
    assert all((moved / name).read_bytes() == before[name] for name in DATA_FILES)
    only_brill = Catalog({"Tunely": [], "Brill": []})
    assert standings(Run.open(moved), catalog=only_brill) == {"Brill": (0, 2, 0)}


def test_report_refuses_a_folder_with_no_run(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        Run.open(tmp_path).report()
    assert not list(tmp_path.iterdir())


def test_an_edited_catalog_is_never_lost(few, out):
    analyze(few, out)
    (out / "catalog.toml").write_text(EDITED)
    analyze(few, out)
    assert (out / "catalog.toml").read_text() == EDITED
    analyze(few, out, overwrite=True)
    (out / "catalog.toml").write_text(EDITED + "Brill = []\n")
    analyze(few, out, overwrite=True)
    assert (out / "catalog.edited.toml").read_text() == EDITED
    assert (out / "catalog.edited-2.toml").read_text() == EDITED + "Brill = []\n"
    assert list(Catalog.load(out / "catalog.toml").products) == ["Tunely", "Lumo", "Brill"]


def test_the_folders_own_catalog_can_be_the_next_calls(few, out):
    analyze(few, out)
    (out / "catalog.toml").write_text(EDITED)
    call = {"rivals": ["Brill"], "catalog": out / "catalog.toml"}
    analyze(few, out, overwrite=True, **call)
    assert rivals_in(out) == {"Lumo Music", "Brill"}
    assert (out / "catalog.edited.toml").read_text() == EDITED
    after = outputs(out)
    analyze(few, out, **call)
    assert outputs(out) == after
