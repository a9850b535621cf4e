"""Running on this machine, in one process or several."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection

from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError
from comparand.model.runtime import usable_cores
from comparand.run.analysis import Analysis, Worker
from comparand.run.shards import Group, Shard, Workspace

# With fewer shards than this, one process is as quick as several that must each load the model.
_MANY_SHARDS = 100
_CORES_PER_WORKER = 4

_worker: Worker


@dataclass(frozen=True)
class LocalEngine:
    """`workers` processes that share the cores. Without a number: one, or one for every four cores on a long run."""

    workers: int | None = None

    def read(self, workspace: Workspace, groups: Sequence[Group], advance: Callable[[float], None]) -> None:
        for group in groups:
            workspace.read(group, advance)

    def discover(self, workspace: Workspace, shards: Sequence[Shard], analysis: Analysis) -> Catalog:
        return analysis.discover(workspace.reviews(shards), None)

    def analyze(
        self,
        workspace: Workspace,
        shards: Sequence[Shard],
        analysis: Analysis,
        catalog: Catalog,
        finished: Callable[[Shard], None],
    ) -> None:
        cores = usable_cores()
        spread = len(shards) >= _MANY_SHARDS and analysis.device != "cuda"
        workers = min(self.workers or (cores // _CORES_PER_WORKER if spread else 1), len(shards))
        if workers <= 1:
            worker = Worker(workspace, analysis, catalog, None)
            for shard in shards:
                finished(worker.finish(shard))
            return
        waiting = iter(shards)
        running: set[Future[Shard]] = set()
        with _pool(workers, workspace, analysis, catalog, max(1, cores // workers)) as pool:
            while True:
                with _interrupts_held():
                    running |= {pool.submit(_finish, shard) for shard in islice(waiting, 2 * workers - len(running))}
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for future in done:
                    finished(future.result())


@contextmanager
def _pool(
    workers: int, workspace: Workspace, analysis: Analysis, catalog: Catalog, threads: int
) -> Iterator[ProcessPoolExecutor]:
    # A fork would copy ONNX Runtime's threads in whatever state they are, and hold the folder's lock.
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    setup = (lifeline, workspace, analysis, catalog, threads)
    with lifeline, held_end, ProcessPoolExecutor(workers, context, _start, setup) as pool:
        try:
            yield pool
        except BrokenProcessPool as error:
            raise ComparandError(
                "A worker process died, most likely for lack of memory. The finished work is kept: "
                "run the same command again, with fewer --workers if it happens again."
            ) from error
        except BaseException:
            held_end.close()
            raise


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes started in here never see Ctrl-C, even while they import. This process sees it afterwards."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(lifeline: Connection, workspace: Workspace, analysis: Analysis, catalog: Catalog, threads: int) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    _worker = Worker(workspace, analysis, catalog, threads)


def _exit_with_parent(lifeline: Connection) -> None:
    """The pipe closes when the parent gives up or dies, however it dies."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _finish(shard: Shard) -> Shard:
    return _worker.finish(shard)
