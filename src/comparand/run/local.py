"""Running on this machine, in one process or several."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import Synchronized

from comparand.errors import ComparandError
from comparand.model.runtime import usable_cores
from comparand.run.analysis import Analysis, Names
from comparand.run.worker import Worker
from comparand.run.workspace import Advance, Group, Workspace
from comparand.store.manifest import Shard

# With fewer shards than this, one process is as quick as several that must each load the model.
_MANY_SHARDS = 100
_CORES_PER_WORKER = 4
_SECONDS_BETWEEN_REPORTS = 0.5

_worker: Worker
_done: "Synchronized[float]"


@dataclass(frozen=True)
class LocalEngine:
    """`workers` processes that share the cores. Without a number: one, or one for every four cores on a long run."""

    workers: int | None = None

    def read(self, workspace: Workspace, groups: Sequence[Group], advance: Advance) -> None:
        for group in groups:
            workspace.read(group, advance)

    def discover(
        self,
        workspace: Workspace,
        shards: Sequence[Shard],
        analysis: Analysis,
        known: Names | str | None,
        advance: Advance,
    ) -> Names:
        return analysis.discover(workspace.reviews(shards, advance), known, None)

    def judge(self, worker: Worker, shards: Sequence[Shard], advance: Advance, finished: Callable[[], None]) -> None:
        cores = usable_cores()
        spread = len(shards) >= _MANY_SHARDS and worker.analysis.device != "cuda"
        workers = min(self.workers or (cores // _CORES_PER_WORKER if spread else 1), len(shards))
        if workers <= 1:
            for shard in shards:
                worker.finish(shard, advance)
                finished()
            return
        waiting, running, reported = iter(shards), set[Future[Shard]](), 0.0
        with _pool(workers, replace(worker, threads=max(1, cores // workers))) as (pool, records):
            while True:
                with _interrupts_held():
                    running |= {pool.submit(_finish, shard) for shard in islice(waiting, 2 * workers - len(running))}
                if not running:
                    return
                done, running = wait(running, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED)
                for future in done:
                    future.result()
                    finished()
                # Read without the lock, which a killed worker may hold for ever.
                before, reported = reported, records.get_obj().value
                advance(reported - before)


@contextmanager
def _pool(workers: int, worker: Worker) -> Iterator[tuple[ProcessPoolExecutor, "Synchronized[float]"]]:
    """The processes, and their shared count of the records that they have done."""
    # A fork would copy ONNX Runtime's threads in whatever state they are, and hold the folder's lock.
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    records = context.Value("d", 0.0)
    with lifeline, held_end, ProcessPoolExecutor(workers, context, _start, (lifeline, worker, records)) as pool:
        try:
            yield pool, records
        except BrokenProcessPool as error:
            raise ComparandError(
                "A worker process died, most likely for lack of memory. The finished work is kept: "
                "start the same analysis again, with fewer workers if it happens again."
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


def _start(lifeline: Connection, worker: Worker, records: "Synchronized[float]") -> None:
    global _worker, _done
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    _worker, _done = worker, records


def _exit_with_parent(lifeline: Connection) -> None:
    """The pipe closes when the parent gives up or dies, however it dies."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _finish(shard: Shard) -> Shard:
    return _worker.finish(shard, _count)


def _count(records: float) -> None:
    with _done.get_lock():
        _done.value += records
