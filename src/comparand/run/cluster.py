"""Running on Ray Data. Workers read and write the shared folder themselves: only numbers pass through Ray."""

import logging
import os
import pickle
import socket
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, Self
from unittest.mock import patch

from comparand.errors import ComparandError, InputError
from comparand.run.analysis import Analysis, Names
from comparand.run.worker import Worker
from comparand.run.workspace import Advance, Group, Workspace
from comparand.store.manifest import Shard

_MOST_ATTEMPTS = 4
_MOST_BLOCKS = 10_000
_CONNECT_SECONDS = 10
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
    # Under `uv run`, Ray would upload the current folder, with whatever it holds, to the cluster.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
# Ray's own switch for a single machine: it binds to loopback, and does not look for its outward address.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class RayEngine:
    """`workers` actors on the cluster at `address`, or else on a private Ray on this machine.

    Ray starts when there is first work for it, and stops at the end of the `with` block.
    """

    def __init__(self, workers: int | None = None, address: str | None = None) -> None:
        if find_spec("ray") is None or find_spec("pyarrow") is None:
            raise InputError('The engine ray needs Ray Data. In a clone of comparand, run: pip install ".[ray]"')
        if address not in (None, "auto"):
            _check_reachable(str(address))
        self._workers, self._address = workers, address
        self._exits = ExitStack()
        self._ray: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def read(self, workspace: Workspace, groups: Sequence[Group], advance: Advance) -> None:
        with self._running() as ray:
            shared, attempts = ray.put(groups), _Attempts(workspace)

            def read_group(row: dict[str, Any]) -> dict[str, Any]:
                import ray

                return attempts.make(row, lambda index: workspace.read(ray.get(shared)[index]))

            for index in _completed(_numbers(ray, len(groups)).map(read_group)):
                advance(groups[index].size)

    def discover(
        self,
        workspace: Workspace,
        shards: Sequence[Shard],
        analysis: Analysis,
        known: Names | str | None,
        advance: Advance,
    ) -> Names:
        with self._running() as ray:
            threads, gpus = _largest_node(ray), _gpus_each(ray, analysis)
            task = ray.remote(_discover).options(num_cpus=threads, num_gpus=gpus, max_retries=_MOST_ATTEMPTS - 1)
            found: Names | Exception = ray.get(task.remote(workspace, shards, _reserved(analysis), known, threads))
        if isinstance(found, Exception):
            raise found
        return found

    def judge(self, worker: Worker, shards: Sequence[Shard], advance: Advance, finished: Callable[[], None]) -> None:
        with self._running() as ray:
            gpus, resources = _gpus_each(ray, worker.analysis), ray.cluster_resources()
            cores = max(1, int(resources.get("CPU", 0)))
            room = min(cores, int(resources["GPU"])) if gpus else cores
            actors = min(self._workers or room, len(shards))
            threads = max(1, min(cores // actors, _largest_node(ray)))
            worker = replace(worker, analysis=_reserved(worker.analysis), threads=threads)
            outcomes = _numbers(ray, len(shards)).map(
                _Actor,
                fn_constructor_args=(worker, shards, _Attempts(worker.workspace)),
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors, initial_size=min(actors, room)),
                num_cpus=threads,
                num_gpus=gpus,
            )
            for index in _completed(outcomes):
                finished()
                advance(shards[index].records)

    @contextmanager
    def _running(self) -> Iterator[Any]:
        self._ray = self._ray or self._exits.enter_context(_connected(self._address))
        try:
            # Ray prints its warnings where only data belongs.
            with redirect_stdout(sys.stderr):
                yield self._ray
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1:]
            raise ComparandError(
                f"Ray gave up ({type(error).__name__}: {''.join(cause)}) "
                "The finished work is kept: start the same analysis again."
            ) from error


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying a mistyped address for many minutes."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65_535:
        raise InputError(f"The Ray address is {address!r}. Expected auto, or the head node's HOST:PORT.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=_CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot reach Ray at {address}: {error}.") from error


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    with patch.dict(os.environ, _SETTINGS if address else _SETTINGS | _LOOPBACK_ONLY):
        import ray
        import ray.data

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        if ray.is_initialized():
            yield ray
            return
        quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        with ExitStack() as exits:
            exits.callback(ray.shutdown)
            # The settings above come too late if Ray was already imported.
            exits.enter_context(patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
            if address:
                try:
                    ray.init(address, **quiet)
                except (ConnectionError, ValueError) as error:
                    raise InputError(f"Cannot reach Ray at {address}: {error}") from error
            else:
                exits.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
                # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which asks
                # three cloud metadata services where it is running. No public option prevents that.
                with patch("ray._private.node.Node.start_api_server"):
                    ray.init("local", include_dashboard=False, **quiet)
            yield ray


class _Attempts:
    """Ray replaces a dead worker and tries its row again without end. This gives up on a row that kills them all."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._name = workspace, uuid.uuid4().hex

    def make(self, row: dict[str, Any], work: Callable[[int], object]) -> dict[str, Any]:
        """Do a row's work. An expected error travels back as data, since Ray would bury it in a stack trace."""
        marks = self._workspace.path / f"{self._name}-{row['item']}.attempts"
        try:
            _check_shared(self._workspace)
            with marks.open("ab") as file:
                file.write(b"|")
            if marks.stat().st_size > _MOST_ATTEMPTS:
                raise ComparandError(
                    f"{_MOST_ATTEMPTS} Ray workers in turn died on the same work, most likely for lack of memory. "
                    "The finished work is kept: start the same analysis again, with fewer workers."
                )
            work(int(row["item"]))
            marks.unlink(missing_ok=True)
        except (ComparandError, OSError) as error:
            return {**row, "error": pickle.dumps(error).hex()}
        return {**row, "error": ""}


class _Actor:
    def __init__(self, worker: Worker, shards: Sequence[Shard], attempts: _Attempts) -> None:
        self._worker, self._shards, self._attempts = worker, shards, attempts

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        return self._attempts.make(row, lambda index: self._worker.finish(self._shards[index]))


def _discover(
    workspace: Workspace, shards: Sequence[Shard], analysis: Analysis, known: Names | str | None, threads: int
) -> Names | Exception:
    try:
        _check_shared(workspace)
        return analysis.discover(workspace.reviews(shards), known, threads)
    except (ComparandError, OSError) as error:
        return error


def _numbers(ray: Any, count: int) -> Any:
    return ray.data.from_items(list(range(count)), override_num_blocks=min(count, _MOST_BLOCKS))


def _completed(dataset: Any) -> Iterator[int]:
    for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0, batch_format="pyarrow"):
        for row in batch.to_pylist():
            if row["error"]:
                raise pickle.loads(bytes.fromhex(row["error"]))
            yield row["item"]


def _check_shared(workspace: Workspace) -> None:
    if not workspace.path.is_dir():
        raise InputError(
            f"A Ray worker cannot see {workspace.path.parents[1]}. "
            "The input and output folders must be on storage that every node mounts at the same path."
        )


def _reserved(analysis: Analysis) -> Analysis:
    """Only `cuda` reserves a GPU. Ray does not hide the GPUs from other workers, so `auto` would open one."""
    return replace(analysis, device="cpu") if analysis.device == "auto" else analysis


def _largest_node(ray: Any) -> int:
    return max([1, *(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])])


def _gpus_each(ray: Any, analysis: Analysis) -> int:
    if analysis.device == "cuda" and ray.cluster_resources().get("GPU", 0) < 1:
        raise InputError("The device is cuda, but the Ray cluster has no GPU.")
    return int(analysis.device == "cuda")
