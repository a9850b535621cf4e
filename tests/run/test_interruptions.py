import errno
import os
import pickle
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from run.fakes import logged, outputs, request

from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, InputError
from comparand.run.cluster import _Attempts
from comparand.run.folder import OUTPUTS
from comparand.run.local import LocalEngine
from comparand.run.rebuild import rebuild
from comparand.run.run import Watcher, analyze
from comparand.run.shards import Workspace

posix = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")


def run_apart(file, out, traps, *, engine="LocalEngine()", watcher="None", rivals=("Lumo", "Brill")):
    """Returns once the run and every process that it started have closed their stderr."""
    script = f"""
import os, pathlib, signal
from comparand.run.run import LocalEngine, Watcher, analyze
from run.fakes import request

class Suicidal(Watcher):
    def begin(self, step, total=None, done=0):
        if step.startswith("Analysing"):
            self.advance = lambda amount: os.kill(os.getpid(), signal.SIGKILL)

call = request({str(file)!r}, traps={str(traps)!r}, rivals={rivals!r})
analyze(call, pathlib.Path({str(out)!r}), engine={engine}, watcher={watcher})
"""
    return subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[1], capture_output=True, timeout=120
    )


@posix
def test_a_killed_run_resumes_where_it_was_with_its_discovered_catalog(many, out, traps, uninterrupted):
    (traps / "kill-5000").touch()
    assert run_apart(many, out, traps, rivals=()).returncode == -signal.SIGKILL
    assert [path.name for path in out.iterdir()] == [".comparand"]
    with pytest.raises(InputError, match="not finished"):
        rebuild(out)
    with pytest.raises(InputError, match="differs in --rivals"):
        analyze(request(many, traps=str(traps)), out)

    analyze(request(many, traps=str(traps), rivals=()), out)
    assert len(logged(traps, "discover")) == 1
    assert len(logged(traps, "shard")) == 5 + 1
    assert set(Catalog.load(out / "catalog.toml").products) == {"Tunely", "Lumo", "Brill"}
    assert (out / "comparisons.jsonl").read_bytes() == uninterrupted["comparisons.jsonl"]


@posix
def test_a_dead_worker_is_a_clear_error_and_workers_change_nothing(many, out, traps, uninterrupted):
    (traps / "kill-3000").touch()
    call = request(many, traps=str(traps))
    with pytest.raises(ComparandError, match="A worker process died"):
        analyze(call, out, engine=LocalEngine(2))
    analyze(call, out, engine=LocalEngine(2))
    assert outputs(out) == uninterrupted
    starts = logged(traps, "start")
    assert os.getpid() not in starts
    assert len(starts) == len(set(starts))


@posix
def test_workers_do_not_outlive_a_killed_parent(many, out, traps, uninterrupted):
    assert run_apart(many, out, traps, engine="LocalEngine(2)", watcher="Suicidal()").returncode == -signal.SIGKILL
    analyze(request(many, traps=str(traps)), out)
    assert outputs(out) == uninterrupted


def test_overwrite_resumes_its_own_interrupted_run(many, out, traps, uninterrupted):
    class Impatient(Watcher):
        def begin(self, step, total=None, done=0):
            if step == "Writing the results":
                raise KeyboardInterrupt

    call = request(many, traps=str(traps))
    with pytest.raises(KeyboardInterrupt):
        analyze(call, out, overwrite=True, watcher=Impatient())
    analyze(call, out, overwrite=True)
    assert len(logged(traps, "shard")) == 5
    assert outputs(out) == uninterrupted


@pytest.mark.parametrize("replacing_a_run", [False, True])
def test_a_disk_that_fills_at_any_write_leaves_only_whole_files(few, tmp_path, monkeypatch, replacing_a_run):
    old_call, call = request(few, rivals=["Brill"]), request(few)
    analyze(old_call, tmp_path / "old")
    analyze(call, tmp_path / "new")
    old, new = outputs(tmp_path / "old"), outputs(tmp_path / "new")
    room = float("inf")

    def fsync(_):
        nonlocal room
        if (room := room - 1) < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    for writes in count():
        out = tmp_path / str(writes)
        if replacing_a_run:
            analyze(old_call, out)
        room = writes
        try:
            analyze(call, out, overwrite=replacing_a_run)
        except OSError:
            room = float("inf")
        else:
            break
        present = {name: (out / name).read_bytes() for name in OUTPUTS if (out / name).exists()}
        assert present == old or (present.items() <= new.items() and "summary.json" not in present)
        analyze(call, out, overwrite=replacing_a_run)
        assert outputs(out) == new
    assert writes > len(OUTPUTS)


def test_a_file_that_changes_during_the_run_is_refused(few, out):
    class Meddling(Watcher):
        def begin(self, step, total=None, done=0):
            if step == "Reading":
                few.write_text(few.read_text() + "r200,One more.,5\n")

    with pytest.raises(InputError, match="changed while it was being read"):
        analyze(request(few), out, watcher=Meddling())
    assert analyze(request(few), out)["reviews"]["read"] == 201


def test_on_ray_a_shard_that_keeps_killing_workers_ends_the_run(tmp_path):
    attempts = _Attempts(Workspace(tmp_path))
    for _ in range(4):
        with pytest.raises(SystemExit):
            attempts.make({"item": 7}, sys.exit)
    error = pickle.loads(bytes.fromhex(attempts.make({"item": 7}, sys.exit)["error"]))
    assert "4 Ray workers in turn died" in str(error)
    assert attempts.make({"item": 8}, str) == {"item": 8, "error": ""}
