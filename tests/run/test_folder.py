import json
import shutil
from dataclasses import replace

import pytest
from run.fakes import lines, logged, outputs, request, write_csv, write_reviews

from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, InputError
from comparand.reading.options import ReadOptions
from comparand.run.folder import DATA_FILES, RunFolder
from comparand.run.rebuild import rebuild, summarize
from comparand.run.run import analyze
from comparand.summary.summary import standings

EDITED = '# mine\n[products]\nTunely = []\n"Lumo Music" = ["Lumo"]\n'


def rivals_in(folder):
    return {vote["rival"] for vote in lines(folder / "verdicts.jsonl")}


def test_the_same_call_does_nothing_twice_and_restores_what_is_missing(few, out, traps):
    call = request(few, traps=str(traps))
    analyze(call, out)
    before = outputs(out)
    for name in (None, *before):
        if name:
            (out / name).unlink()
        assert analyze(call, out)["reviews"]["analyzed"] == 200
        assert outputs(out) == before
    assert len(logged(traps, "shard")) == 1
    analyze(call, out, overwrite=True)
    assert len(logged(traps, "shard")) == 2


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda file: request(file, rivals=["Lumo"]), "--rivals"),
        (lambda file: request(file, product="Other"), "--product"),
        (lambda file: request(file, gate=False), "--no-gate"),
        (lambda file: request(file, min_confidence=0.5), "--min-confidence"),
        (lambda file: request(file, model="other"), "the model"),
        (lambda file: request(file, file), "the list of files"),
        (lambda file: request(write_reviews(file, 201)), "the content of the input"),
        (lambda file: replace(request(file), options=ReadOptions(text_column="text")), "--text-column"),
    ],
)
def test_a_different_call_is_refused_with_the_difference(few, out, change, named):
    analyze(request(few), out)
    before = outputs(out)
    with pytest.raises(InputError, match=f"differs in {named}. Give --overwrite"):
        analyze(change(few), out)
    assert outputs(out) == before


def test_overwrite_replaces_only_what_comparand_wrote(few, out):
    analyze(request(few), out)
    (out / "notes.txt").write_text("mine")
    inside = shutil.copy(few, out / "reviews.csv")
    analyze(request(inside, rivals=["Brill"]), out, overwrite=True)
    assert rivals_in(out) == {"Brill"}
    assert (out / "notes.txt").read_text() == "mine"
    assert inside.read_bytes() == few.read_bytes()
    assert not list(out.glob("catalog.edited*"))


def test_overwrite_keeps_the_old_run_if_the_new_call_is_unusable(few, out, tmp_path):
    analyze(request(few), out)
    before = outputs(out)
    textless = write_csv(tmp_path / "stars.csv", ("id", "stars"), [(1, 5), (2, 4)])
    for call in (request(few, textless), request(few, model="damaged"), request(out / "comparisons.csv")):
        with pytest.raises(InputError):
            analyze(call, out, overwrite=True)
        assert outputs(out) == before
    assert analyze(request(few), out)["reviews"]["read"] == 200


def test_an_unusable_call_leaves_nothing_behind(few, out, tmp_path):
    (tmp_path / "empty.csv").touch()
    for call in (request(few, tmp_path / "empty.csv"), request(tmp_path / "absent.csv"), request(few, model="damaged")):
        with pytest.raises(InputError, match=r"empty\.csv|absent\.csv|damaged"):
            analyze(call, out)
        assert not out.parent.exists()


@pytest.mark.parametrize("name", ["report.html", "summary.json", "catalog.toml"])
def test_files_of_others_are_not_clobbered(few, out, name):
    out.mkdir(parents=True)
    (out / name).write_text("theirs")
    with pytest.raises(InputError, match="comparand did not write it"):
        analyze(request(few), out, overwrite=True)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, "theirs")]


def test_the_output_may_share_a_folder_with_the_input(few, out, tmp_path):
    for _ in range(2):
        assert analyze(request(tmp_path), out)["reviews"]["read"] == 200
    write_csv(out / "more.csv", ["text"], [["It is better than Lumo"]])
    for _ in range(2):
        assert analyze(request(tmp_path), tmp_path)["reviews"]["read"] == 201
    with pytest.raises(InputError, match="a file is in its way"):
        analyze(request(few), few)


def test_two_runs_are_kept_apart(few, out):
    analyze(request(few), out)
    with RunFolder(out).held():
        for second in (lambda: analyze(request(few), out, overwrite=True), lambda: rebuild(out)):
            with pytest.raises(InputError, match="Another comparand is at work"):
                second()


def test_a_newer_format_is_named_and_can_be_overwritten(few, out):
    analyze(request(few), out)
    (out / ".comparand" / "run.json").write_text(json.dumps({"format_version": 99}))
    for attempt in (lambda: analyze(request(few), out), lambda: summarize(out)):
        with pytest.raises(InputError, match="format version 99"):
            attempt()
    assert analyze(request(few), out, overwrite=True)["reviews"]["read"] == 200


@pytest.mark.parametrize("length", [0, 40])
def test_damaged_results_are_named_and_can_be_overwritten(few, out, length):
    analyze(request(few), out)
    before = outputs(out)
    findings = out / ".comparand" / "results" / "findings.jsonl.gz"
    findings.write_bytes(findings.read_bytes()[:length])
    with pytest.raises(ComparandError, match=r"findings\.jsonl\.gz is missing or damaged"):
        rebuild(out)
    assert outputs(out) == before
    analyze(request(few), out, overwrite=True)
    assert len(standings(rebuild(out))) == 2


def test_report_needs_only_the_folder_and_uses_its_edited_catalog(few, out, tmp_path):
    analyze(request(few), out)
    before = outputs(out)
    few.unlink()
    moved = out.rename(tmp_path / "moved")
    rebuild(moved)
    assert outputs(moved) == before

    (moved / "catalog.toml").write_text(EDITED)
    assert [row[1:] for row in standings(summarize(moved))] == [("Lumo Music", 2, 0, 0)]
    assert (moved / "summary.json").read_bytes() == before["summary.json"]
    rebuild(moved)
    assert "Lumo Music" in (moved / "summary.json").read_text(encoding="utf-8")
    assert all((moved / name).read_bytes() == before[name] for name in DATA_FILES)
    only_brill = Catalog({"Tunely": [], "Brill": []})
    assert [row[1:] for row in standings(summarize(moved, only_brill))] == [("Brill", 0, 2, 0)]


def test_report_refuses_a_folder_with_no_run(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        rebuild(tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_edited_catalog_is_never_lost(few, out):
    analyze(request(few), out)
    (out / "catalog.toml").write_text(EDITED)
    analyze(request(few), out)
    assert (out / "catalog.toml").read_text() == EDITED
    analyze(request(few), out, overwrite=True)
    (out / "catalog.toml").write_text(EDITED + "Brill = []\n")
    analyze(request(few), out, overwrite=True)
    assert (out / "catalog.edited.toml").read_text() == EDITED
    assert (out / "catalog.edited-2.toml").read_text() == EDITED + "Brill = []\n"
    assert list(Catalog.load(out / "catalog.toml").products) == ["Tunely", "Lumo", "Brill"]


def test_the_folders_own_catalog_can_be_the_next_calls(few, out):
    analyze(request(few), out)
    (out / "catalog.toml").write_text(EDITED)
    call = request(few, rivals=["Brill"], catalog=out / "catalog.toml")
    analyze(call, out, overwrite=True)
    assert rivals_in(out) == {"Lumo Music", "Brill"}
    assert (out / "catalog.edited.toml").read_text() == EDITED
    after = outputs(out)
    analyze(call, out)
    assert outputs(out) == after
