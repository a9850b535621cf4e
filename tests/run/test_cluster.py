"""These start a real Ray, private to this machine."""

import os
import socket
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
from run.fakes import logged, outputs, request, write_reviews

from comparand.errors import InputError
from comparand.run.cluster import RayEngine
from comparand.run.run import analyze
from comparand.run.shards import Workspace

pytestmark = pytest.mark.skipif(find_spec("ray") is None or os.name != "posix", reason="needs Ray and SIGKILL")


@pytest.fixture(scope="module")
def engine():
    with pytest.MonkeyPatch.context() as patch, RayEngine(workers=2) as engine:
        # The workers import the fake model too.
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        yield engine


def test_ray_writes_what_the_local_engine_writes(engine, tmp_path, traps, monkeypatch):
    monkeypatch.setattr("comparand.run.inputs._GROUP_BYTES", 1)
    (tmp_path / "in").mkdir()
    for name, count in (("a.csv", 2_500), ("b.csv", 4_100)):
        write_reviews(tmp_path / "in" / name, count)
    call = request(tmp_path / "in", rivals=())
    analyze(call, tmp_path / "local")

    for method in ("read", "records"):
        monkeypatch.setattr(Workspace, method, lambda *_: pytest.fail("The driver read reviews."))
    summary = analyze(replace(call, analysis=replace(call.analysis, traps=str(traps))), tmp_path / "ray", engine=engine)
    assert summary["reviews"] == {"read": 6_600, "analyzed": 4_100, "skipped": {"duplicate": 2_500}}
    assert outputs(tmp_path / "ray") == outputs(tmp_path / "local")
    assert len(logged(traps, "shard")) == 5
    assert sorted(logged(traps, "start")) == sorted(set(logged(traps, "shard")))

    ray = sys.modules["ray"]
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    assert "dashboard" not in ray._private.worker._global_node.all_processes
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"


def test_a_killed_ray_worker_changes_nothing(engine, many, out, traps, uninterrupted):
    (traps / "kill-5000").touch()
    analyze(request(many, traps=str(traps)), out, engine=engine)
    assert not (traps / "kill-5000").exists()
    assert len(logged(traps, "shard")) > 5
    assert outputs(out) == uninterrupted


def test_a_workers_refusal_arrives_as_it_was_raised(engine, tmp_path, out):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(InputError, match=r"^\S*empty\.csv [^\n]*$"):
        analyze(request(tmp_path / "empty.csv"), out, engine=engine)
    assert not out.exists()


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach Ray at 127"):
            RayEngine(address=f"127.0.0.1:{not_listening.getsockname()[1]}")
    with pytest.raises(InputError, match="Expected auto"):
        RayEngine(address="no-port")
