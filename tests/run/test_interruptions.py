import errno
import os
import pickle
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from run.fakes import analyze, logged, outputs, standings, write_csv

from comparand import Run
from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, InputError
from comparand.run.cluster import _Attempts
from comparand.run.folder import OUTPUTS
from comparand.run.workspace import Workspace

posix = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")


class CancelledError(Exception):
    pass


def stop_at(name, least=0):
    def progress(step, done, total):
        if step.startswith(name) and done >= least:
            raise CancelledError

    return progress


def run_apart(file, out, options):
    """Returns once the run and every process that it started have closed their stderr."""
    script = f"""
import os, signal
from comparand.run import analysis
from run import fakes

def die(step, done, total):
    if step.startswith("Analysing") and done:
        os.kill(os.getpid(), signal.SIGKILL)

analysis.Analysis = fakes.FakeAnalysis
fakes.analyze({str(file)!r}, {str(out)!r}, {options})
"""
    return subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[1], capture_output=True, timeout=120
    )


@posix
def test_a_killed_run_resumes_where_it_was_with_its_discovered_catalog(many, uninterrupted, out, traps):
    (traps / "kill-5000").touch()
    assert run_apart(many, out, "rivals=()").returncode == -signal.SIGKILL
    assert [path.name for path in out.iterdir()] == [".comparand"]
    with pytest.raises(InputError, match="not finished"):
        Run.open(out)
    with pytest.raises(InputError, match="unfinished run that differs in rivals"):
        analyze(many, out)

    judged = sum(logged(traps, "judged"))
    analyze(many, out, rivals=())
    assert len(logged(traps, "discover")) == 1
    assert sum(logged(traps, "judged")) - judged == 5_000
    assert set(Catalog.load(out / "catalog.toml").products) == {"Tunely", "Lumo", "Brill"}
    assert outputs(out) | {"catalog.toml": None} == uninterrupted | {"catalog.toml": None}


@posix
def test_a_dead_worker_is_a_clear_error_and_workers_change_nothing(many, uninterrupted, out, traps):
    (traps / "kill-3000").touch()
    with pytest.raises(ComparandError, match="A worker process died"):
        analyze(many, out, workers=2)
    analyze(many, out, workers=2)
    assert outputs(out) == uninterrupted
    starts = logged(traps, "start")
    assert os.getpid() not in starts
    assert len(starts) == len(set(starts))


@posix
def test_workers_do_not_outlive_a_killed_parent(many, uninterrupted, out):
    assert run_apart(many, out, "workers=2, progress=die").returncode == -signal.SIGKILL
    analyze(many, out)
    assert outputs(out) == uninterrupted


def test_a_cancelled_run_can_be_read_so_far_and_redoes_its_damaged_work(many, uninterrupted, out):
    with pytest.raises(CancelledError):
        analyze(many, out, progress=stop_at("Analysing", 4_001))
    run = Run.open(out, partial=True)
    assert (run.finished, standings(run)) == (False, {"Brill": (0, 40, 0), "Lumo": (40, 0, 0)})
    for name in ("0-0.verdicts.parquet", "0-2000.judged.json", "0-6000.reviews.parquet", "duplicates.parquet"):
        next(out.glob(f".comparand/*/{name}")).write_bytes(b"")
    analyze(many, out)
    assert outputs(out) == uninterrupted
    assert (run.finished, standings(run)["Lumo"]) == (True, (90, 0, 0))


def test_overwrite_resumes_its_own_interrupted_run(many, uninterrupted, out, traps):
    with pytest.raises(CancelledError):
        analyze(many, out, overwrite=True, progress=stop_at("Writing the results"))
    analyze(many, out, overwrite=True)
    assert sum(logged(traps, "judged")) == 9_000
    assert outputs(out) == uninterrupted


def test_a_run_reads_as_before_until_an_addition_is_complete(few, many, out, tmp_path, caplog):
    run = analyze(few, out)
    before, seen = outputs(out), []

    def progress(step, done, total):
        if step.startswith("Analysing") and done > 4_000:
            seen.append(Run.open(out).summary()["reviews"]["read"])
            raise CancelledError

    with pytest.raises(CancelledError):
        run.add(many, progress=progress)
    assert (seen, outputs(out)) == ([200], before)
    run.add(write_csv(tmp_path / "other.csv", ["text"], [["It is fine."]]))
    assert f"An earlier analysis of “{many}” was interrupted" in caplog.text
    assert run.summary()["reviews"]["read"] == 201


@pytest.mark.parametrize("replacing_a_run", [False, True])
def test_a_disk_that_fills_at_any_write_leaves_the_earlier_outputs(few, tmp_path, monkeypatch, replacing_a_run):
    analyze(few, tmp_path / "old", rivals=["Brill"])
    analyze(few, tmp_path / "new")
    old, new = outputs(tmp_path / "old"), outputs(tmp_path / "new")
    room = float("inf")

    def fsync(_):
        nonlocal room
        if (room := room - 1) < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    # Between them, the two cases stop at every second write.
    for writes in count(2 * replacing_a_run, 4):
        out = tmp_path / str(writes)
        if replacing_a_run:
            shutil.copytree(tmp_path / "old", out)
        room = writes
        try:
            analyze(few, out, overwrite=replacing_a_run)
            break
        except ComparandError as error:
            room = float("inf")
            assert str(error).startswith(f"Cannot write in {out}: the disk is full. Make room")
        present = {name: (out / name).read_bytes() for name in OUTPUTS if (out / name).exists()}
        assert present in (old if replacing_a_run else {}, new)
        analyze(few, out, overwrite=replacing_a_run)
        assert outputs(out) == new
        assert not list(out.glob("*.edited*"))
    assert writes > len(OUTPUTS)


@posix
def test_a_write_that_duckdb_is_refused_gets_a_sentence_too(many, out):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    script = f"progress=lambda *_: __import__('resource').setrlimit({resource.RLIMIT_FSIZE}, (9_000, {limits[1]}))"
    assert b"a file is larger than the system allows. Make room" in run_apart(many, out, script).stderr


def test_a_file_that_changes_during_the_run_is_refused(few, out):
    def meddle(step, done, total):
        if (step, done) == ("Reading", 0):
            few.write_text(few.read_text() + "r200,One more.,5\n")

    with pytest.raises(InputError, match="changed while it was being read"):
        analyze(few, out, progress=meddle)
    assert analyze(few, out).summary()["reviews"]["read"] == 201


def test_on_ray_a_shard_that_keeps_killing_workers_ends_the_run(tmp_path):
    attempts = _Attempts(Workspace(tmp_path.parent, tmp_path.name))
    for _ in range(4):
        with pytest.raises(SystemExit):
            attempts.make({"item": 7}, sys.exit)
    error = pickle.loads(bytes.fromhex(attempts.make({"item": 7}, sys.exit)["error"]))
    assert "4 Ray workers in turn died" in str(error)
    assert attempts.make({"item": 8}, str) == {"item": 8, "error": ""}
