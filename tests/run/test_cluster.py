"""These start a real Ray, private to this machine."""

import os
import socket
from importlib.util import find_spec
from pathlib import Path

import pytest
from run.fakes import analyze, logged, outputs, write_reviews

from comparand.errors import InputError
from comparand.run.cluster import RayEngine, _connected
from comparand.run.workspace import Workspace

RAY = {"engine": "ray", "workers": 2}

pytestmark = pytest.mark.skipif(find_spec("ray") is None or os.name != "posix", reason="needs Ray and SIGKILL")


@pytest.fixture(scope="module")
def cluster():
    """One Ray for all the tests, which each run finds already started."""
    with pytest.MonkeyPatch.context() as patch:
        # The workers import the fake model too.
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        with _connected(None) as ray:
            yield ray


def test_ray_writes_what_the_local_engine_writes(cluster, tmp_path, traps, monkeypatch):
    monkeypatch.setattr("comparand.run.inputs._GROUP_BYTES", 1)
    (tmp_path / "in").mkdir()
    for name, count in (("a.csv", 2_500), ("b.csv", 4_100)):
        write_reviews(tmp_path / "in" / name, count)
    analyze(tmp_path / "in", tmp_path / "local", rivals=())
    (traps / "log").unlink()

    for method in ("read", "records"):
        monkeypatch.setattr(Workspace, method, lambda *_: pytest.fail("The driver read reviews."))
    summary = analyze(tmp_path / "in", tmp_path / "ray", rivals=(), **RAY).summary()
    assert summary["reviews"] == {"read": 6_600, "analyzed": 4_100, "skipped": {"duplicate": 2_500}}
    assert outputs(tmp_path / "ray") == outputs(tmp_path / "local")
    assert sum(logged(traps, "judged")) == 4_100
    starts = logged(traps, "start")
    assert len(starts) == len(set(starts))
    assert len(logged(traps, "device-cpu")) == len(starts), "No GPU is reserved, so no actor may open one."


def test_the_private_ray_keeps_to_itself(cluster):
    assert [node["NodeManagerAddress"] for node in cluster.nodes()] == ["127.0.0.1"]
    assert "dashboard" not in cluster._private.worker._global_node.all_processes
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
    assert not cluster._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV


def test_a_killed_ray_worker_changes_nothing(cluster, many, uninterrupted, out, traps):
    (traps / "kill-5000").touch()
    analyze(many, out, **RAY)
    assert not (traps / "kill-5000").exists()
    assert outputs(out) == uninterrupted


def test_a_workers_refusal_arrives_as_it_was_raised(cluster, tmp_path, out):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(InputError, match=r"^\S*empty\.csv [^\n]*$"):
        analyze(tmp_path / "empty.csv", out, **RAY)
    assert not out.exists()


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach Ray at 127"):
            RayEngine(address=f"127.0.0.1:{not_listening.getsockname()[1]}")
    with pytest.raises(InputError, match="Expected auto"):
        RayEngine(address="no-port")
