"""Long work in processes of its own, so that the server stays responsive and a cancel is immediate.

A run survives a kill at any moment, so that is all that cancelling does.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from comparand.errors import ComparandError
from comparand.run.job import Progress
from comparand.web.plan import Plan
from comparand.web.responses import Problem

Work = Callable[[Progress], Plan | None]
Outcome = Plan | Problem | None

_SECONDS_TO_ESTIMATE = 3
_DIED = "The work ended unexpectedly, perhaps for lack of memory. What was done is kept, so you can try again."


class Headway(BaseModel, frozen=True):
    """How far the present step is. `total` and `seconds_left` are null while they are not known."""

    step: str = "Starting"
    done: int = 0
    total: int | None = None
    seconds_left: int | None = None


class Job:
    """Does `work` in the folder `cwd`. `ended` is given its outcome, unless it is stopped first."""

    def __init__(self, context: Any, work: Work, cwd: Path, ended: Callable[[Outcome], None]) -> None:
        self.headway = Headway()
        self._step_began, self._stopped = (time.monotonic(), 0), False
        pipe, childs_end = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(work, cwd, childs_end))
        self._process.start()
        childs_end.close()
        self._follower = threading.Thread(target=self._follow, args=(pipe, ended), daemon=True)
        self._follower.start()

    @property
    def running(self) -> bool:
        return self._follower.is_alive()

    def stop(self) -> None:
        self._stopped = True
        self._process.terminate()
        self._follower.join()

    def _follow(self, pipe: Connection, ended: Callable[[Outcome], None]) -> None:
        outcomes: list[Outcome] = []
        with pipe, suppress(EOFError, OSError):
            while not outcomes:
                if isinstance(message := pipe.recv(), tuple):
                    self._advance(*message)
                else:
                    outcomes.append(message)
        self._process.join()
        if outcomes or not self._stopped:
            ended(outcomes[0] if outcomes else Problem(error=_DIED))

    def _advance(self, step: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if step != self.headway.step:
            self._step_began = (now, done)
        seconds, gained = now - self._step_began[0], done - self._step_began[1]
        left = round((total - done) * seconds / gained) if total and gained and seconds > _SECONDS_TO_ESTIMATE else None
        self.headway = Headway(step=step, done=done, total=total, seconds_left=left)


class Jobs:
    """At most one job for each run."""

    def __init__(self, start_method: str = "spawn") -> None:
        self._context = multiprocessing.get_context(start_method)
        self._jobs: dict[Path, Job] = {}

    def of(self, folder: Path) -> Job | None:
        job = self._jobs.get(folder)
        return job if job and job.running else None

    def start(self, folder: Path, work: Work, cwd: Path, ended: Callable[[Outcome], None]) -> None:
        self._jobs[folder] = Job(self._context, work, cwd, ended)

    def stop(self, folder: Path) -> None:
        if job := self.of(folder):
            job.stop()

    def stop_all(self) -> None:
        for folder in list(self._jobs):
            self.stop(folder)


def _work(work: Work, cwd: Path, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    logging.getLogger("comparand").setLevel(logging.ERROR)
    # The files then go by their bare names, in the run and in its messages.
    os.chdir(cwd)
    try:
        pipe.send(work(lambda *headway: pipe.send(headway)))
    except (ComparandError, OSError) as error:
        pipe.send(Problem.of(error))


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
