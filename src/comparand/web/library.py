"""The folder of runs, and the steps by which a run in it is made. A run is looked up by name, never by path."""

import datetime
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel
from starlette.exceptions import HTTPException

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.files import STATE_FOLDER, disk_errors
from comparand.judging.llm.asking import Estimate
from comparand.judging.llm.endpoint import Endpoint
from comparand.reading.options import ReadOptions
from comparand.run.run import Run
from comparand.store.corrections import file_name
from comparand.store.manifest import Manifest
from comparand.web import work
from comparand.web.jobs import Headway, Jobs, Outcome
from comparand.web.plan import Llm, Options, Plan, Step
from comparand.web.responses import Problem
from comparand.web.uploads import Uploads

# Beside the run's own state, which an analysis sweeps. It is there only until the analysis has ended.
PLAN_FOLDER = ".comparand-plan"
_RUNS_IN_MEMORY = 4
_LONGEST_NAME = 60


class Status(BaseModel):
    """Where a run stands.

    `finished` says that it has a report. `step` is that of the work that is begun, and null if there is none.
    A run that the command line has not finished has neither.
    """

    name: str
    finished: bool
    step: Step | None
    progress: Headway | None
    problem: Problem | None
    waiting: list[str]
    options: Options
    llm: Llm | None
    estimate: Estimate | None
    sources: list[str]
    records: int | None
    modified: datetime.datetime


class Entry:
    """A run of the library, finished or not."""

    def __init__(self, library: "Library", name: str, path: Path) -> None:
        self._library, self._jobs, self.name, self.path = library, library.jobs, name, path
        self._plan_file = path / PLAN_FOLDER / "plan.json"
        self.uploads = Uploads(path / PLAN_FOLDER / "files")

    @property
    def address(self) -> str:
        return f"/runs/{quote(self.name, safe='')}"

    @property
    def run(self) -> Run:
        return self._library.open(self.path)

    @property
    def finished(self) -> bool:
        return Run(self.path).finished

    @property
    def plan(self) -> Plan:
        return Plan.load_or_none(self._plan_file) or Plan()

    @property
    def manifest(self) -> Manifest | None:
        return Manifest.load_or_none(self.path / STATE_FOLDER / "run.json")

    @property
    def reading(self) -> ReadOptions:
        """The options that the waiting files are read with: the plan's, over those that the run was made with."""
        given = {name: value for name, value in asdict(self.plan.options.reading).items() if value is not None}
        manifest = self.manifest
        return replace(ReadOptions(**manifest.settings.reading if manifest else {}), **given)

    @property
    def catalog(self) -> Catalog:
        return self.run.catalog if self.finished else self.plan.catalog or Catalog()

    def status(self) -> Status:
        # The job first: once it is gone, all that it wrote is there.
        job = self._jobs.of(self.path)
        plan, manifest = Plan.load_or_none(self._plan_file), self.manifest
        return Status(
            name=self.name,
            finished=self.finished,
            step=plan.step if plan else None,
            progress=job.headway if job else None,
            problem=plan.problem if plan else None,
            waiting=self.uploads.names(),
            options=plan.options if plan else Options(),
            llm=plan.llm if plan else None,
            estimate=plan.estimate if plan else None,
            sources=[file_name(source.source) for source in manifest.sources] if manifest else [],
            records=sum(shard.records for shard in manifest.shards) if manifest else None,
            modified=datetime.datetime.fromtimestamp(self.path.stat().st_mtime, datetime.UTC),
        )

    @contextmanager
    def changing_input(self, options: Options | None = None) -> Iterator[None]:
        """For a change to the waiting files or their options, which takes the plan back to its first step."""
        with self._idle():
            yield
            self._save(Plan(options=options or self.plan.options))

    def edit_catalog(self, change: Callable[[Catalog], Catalog]) -> Catalog:
        with self._idle():
            if self.finished:
                return self.run.edit_catalog(change)
            catalog = change(self.catalog)
            self._save(self.plan.model_copy(update={"catalog": catalog}))
            return catalog

    def start(self, step: Literal["rivals", "analysis"]) -> None:
        with self._idle():
            files, finished = self.uploads.names(), self.finished
            if finished and step == "rivals":
                raise InputError("This run has its rivals. Change them in its catalog.")
            if not files and not finished:
                raise InputError("There is no file to analyse. Upload one first.")
            plan = self.plan.model_copy(update={"step": step, "problem": None})
            self._save(plan)
            task = partial(work.propose if step == "rivals" else work.analyse, self.path, files, plan)
            self._jobs.start(self.path, task, self.uploads.folder, self._ended)

    def ask_llm(self, llm: Llm) -> None:
        # This refuses an address with a password in it, before the plan would keep that.
        Endpoint(llm.model, llm.url)
        with self._idle():
            if self.uploads.names() or not self.finished:
                raise InputError("Files are waiting to be analysed. Add them to the run, or remove them, first.")
            self._save(Plan(step="opinion", llm=llm))
            self._jobs.start(self.path, partial(work.ask_llm, self.path, llm), self.uploads.folder, self._ended)

    def cancel(self) -> None:
        with self._library.lock:
            self._jobs.stop(self.path)

    def discard_plan(self) -> None:
        """Give up the waiting files. A finished run stays as it is."""
        with self._library.lock:
            self.cancel()
            if self.finished:
                self._remove_plan()
            else:
                self.delete()

    def delete(self) -> None:
        with self._library.lock:
            self.cancel()
            Run(self.path).delete()
            self._remove_plan()
            self._library.open.cache_clear()
            if self.path != self._library.folder:
                with suppress(OSError):
                    self.path.rmdir()

    @contextmanager
    def _idle(self) -> Iterator[None]:
        with self._library.lock, disk_errors(self.path):
            if self._jobs.of(self.path):
                raise HTTPException(409, "This run is being analysed. Wait for that to end, or pause it.")
            yield

    def _ended(self, outcome: Outcome) -> None:
        if isinstance(outcome, Problem):
            self._save(self.plan.model_copy(update={"problem": outcome}))
        elif outcome:
            self._save(outcome)
        else:
            self._remove_plan()

    def _save(self, plan: Plan) -> None:
        self.uploads.folder.mkdir(parents=True, exist_ok=True)
        plan.save(self._plan_file)

    def _remove_plan(self) -> None:
        shutil.rmtree(self._plan_file.parent, ignore_errors=True)


class Library:
    """The runs directly under `folder`, and `folder` itself if it is one. Links are not followed."""

    def __init__(self, folder: Path, jobs: Jobs) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the runs, and drop the file on the page.")
        with disk_errors(folder, wrong_call=True):
            folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.jobs = folder.resolve(), jobs
        self.lock = threading.RLock()
        """Held for each change to a plan, so that two tabs take turns."""
        self.open = lru_cache(_RUNS_IN_MEMORY)(Run)

    def entries(self) -> dict[str, Entry]:
        return {
            path.name: Entry(self, path.name, path) for path in (self.folder, *self.folder.iterdir()) if _is_run(path)
        }

    def entry(self, name: str) -> Entry:
        if (entry := self.entries().get(name)) is None:
            raise HTTPException(404, f"There is no run named “{name}”. It may have been deleted.")
        return entry

    def create(self, wanted: str) -> Entry:
        """A new run, named by the letters and digits of `wanted`, and numbered if that name is taken."""
        stem = re.sub(r"[^\w]+", "-", wanted)[:_LONGEST_NAME].strip("-") or "reviews"
        with self.lock, disk_errors(self.folder):
            taken = {path.name.casefold() for path in self.folder.iterdir()} | set(self.entries())
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            name = next(name for name in names if not {name, name.casefold()} & taken)
            entry = Entry(self, name, self.folder / name)
            with entry.changing_input():
                entry.path.mkdir()
        return entry


def _is_run(path: Path) -> bool:
    with suppress(OSError):
        marks = [path / STATE_FOLDER, path / PLAN_FOLDER]
        is_nameable = path.name.isprintable()
        return is_nameable and any(map(Path.is_dir, marks)) and not any(map(Path.is_symlink, (path, *marks)))
    return False
