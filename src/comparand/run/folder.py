"""The output folder: who holds it, which run it has, and which of its files are comparand's."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from comparand.errors import ComparandError, DamagedError, InputError
from comparand.files import STATE_FOLDER, disk_errors
from comparand.run.workspace import Workspace
from comparand.store import migration
from comparand.store.manifest import Manifest, Record, Settings, digest
from comparand.store.schema import FORMAT_VERSION
from comparand.store.store import Store

SUMMARY = "summary.json"
REPORT = "report.html"
CATALOG = "catalog.toml"
COMPARISONS = "comparisons.jsonl"
VERDICTS = "verdicts.jsonl"
COMPARISONS_TABLE = "comparisons.csv"
VERDICTS_TABLE = "verdicts.csv"
SKIPPED = "skipped.csv"
CORRECTIONS = "corrections.csv"
DATA_FILES = (COMPARISONS, VERDICTS, COMPARISONS_TABLE, SKIPPED)
REPORT_FILES = (VERDICTS_TABLE, REPORT, SUMMARY)
OUTPUTS = (CATALOG, *DATA_FILES, *REPORT_FILES)
# In the state folder. They were paid for, so they outlive every run there.
ANSWERS = "llm-answers.jsonl"

_LOCKS = ("lock", "corrections.lock")
_SUMMARY_START = b'{\n"format_version": '


class Pending(Record, frozen=True):
    """A job that has judged some shards, in the workspace `name`. `manifest` lists its shards as yet unjudged."""

    name: str
    manifest: Manifest


class Written(Record, frozen=True):
    """The SHA-256 of each output as comparand last wrote it, and the `run.json` that they were all made from."""

    run: str
    files: dict[str, str]


@dataclass(frozen=True)
class RunFolder:
    """`.comparand/run.json` names the parts of the finished run. Replacing it is the one step that changes a run."""

    path: Path

    @property
    def state(self) -> Path:
        return self.path / STATE_FOLDER

    @property
    def scratch(self) -> Path:
        """For whoever holds the folder. It is deleted when they let go."""
        return self.state / "scratch"

    @property
    def version(self) -> str:
        """Changes whenever the stored run does."""
        with suppress(OSError):
            return digest((self.state / "run.json").read_bytes().decode(errors="replace"))
        return "none"

    @property
    def has_run(self) -> bool:
        """Whether an analysis has ever finished here."""
        with suppress(ComparandError):
            if (record := self._record()) is None or record["format_version"] == 1:
                return (self.state / migration.RESULTS).is_dir() or self._has_outputs()
        return True

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep every other writer out. If nothing of a run is here at the end, the folders made for it go again."""
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        lock = FileLock(self.state / "lock")
        try:
            with disk_errors(self.path, wrong_call=True):
                self.state.mkdir(parents=True, exist_ok=True)
                lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another comparand is at work in {self.path}. Wait for it to end, or choose another folder."
            ) from None
        except (FileExistsError, NotADirectoryError) as error:
            raise InputError(f"{self.path} cannot be the output folder: a file is in its way.") from error
        try:
            with disk_errors(self.path):
                _remove(self.scratch)
                yield
        finally:
            with suppress(OSError):
                _remove(self.scratch)
                if [entry.name for entry in self.state.iterdir()] == ["lock"]:
                    (self.state / "lock").unlink()
                    for folder in (self.state, *made):
                        folder.rmdir()
            lock.release()

    def store(self) -> Store | None:
        """The finished run, if there is one. Raises `DamagedError` unless it is whole."""
        record = self._record()
        if record is None:
            if self._has_outputs():
                raise DamagedError(f"{self.state / 'run.json'} is missing or damaged.")
            return None
        if record["format_version"] == 1:
            return migration.migrate(self.state, record["call"]) if self.has_run else None
        store = Store(self.state, Manifest.load(self.state / "run.json"))
        store.check()
        return store

    def pending(self) -> Pending | None:
        return Pending.load_or_none(self.state / "pending.json")

    def unfinished(self) -> Settings | None:
        """What an interrupted first analysis was asked for."""
        if pending := self.pending():
            return pending.manifest.settings
        with suppress(ValueError, DamagedError):
            if (record := self._record()) and record["format_version"] == 1:
                return migration.settings_of(record["call"])
        return None

    def partial_store(self) -> Store | None:
        """The shards that an unfinished analysis has judged so far."""
        if (pending := self.pending()) is None:
            return None
        shards = filter(None, map(Workspace(self.state, pending.name).finished, pending.manifest.shards))
        return Store(self.state, pending.manifest.model_copy(update={"shards": list(shards)}))

    def begin(self, pending: Pending) -> None:
        """Record the job that is under way, and delete the work of any that it supersedes."""
        if (earlier := self.pending()) and earlier.name != pending.name:
            finished = Manifest.load_or_none(self.state / "run.json")
            if not (finished and any(part.path.startswith(earlier.name) for _, part in finished.parts())):
                _remove(self.state / Path(earlier.name).name)
        pending.save(self.state / "pending.json")

    def commit(self, manifest: Manifest) -> None:
        manifest.save(self.state / "run.json")
        (self.state / "pending.json").unlink(missing_ok=True)

    def sweep(self, manifest: Manifest) -> None:
        """Delete all state that the finished run does not use."""
        used = {self.state / part.path for _, part in manifest.parts()}
        used |= {self.state / name for name in ("run.json", "written.json", "scratch", ANSWERS, *_LOCKS)}
        folders = {path.parent for path in used}
        for entry in self.state.iterdir():
            for path in entry.iterdir() if entry in folders else [entry]:
                if path not in used:
                    _remove(path)

    def delete(self) -> None:
        """Delete the state and, if an analysis wrote them, the outputs."""
        with self.held():
            for name in OUTPUTS if self.has_run else ():
                # Format 1 had no such table, so there it is the user's own.
                if name != VERDICTS_TABLE or name in self.written().files:
                    (self.path / name).unlink(missing_ok=True)
            for entry in self.state.iterdir():
                if entry.name != "lock":
                    _remove(entry)

    def written(self) -> Written:
        return Written.load_or_none(self.state / "written.json") or Written(run="", files={})

    def record_written(self, files: Mapping[str, str]) -> None:
        Written(run=self.version, files={**self.written().files, **files}).save(self.state / "written.json")

    @property
    def outputs_are_current(self) -> bool:
        """False from the moment that a job changes the run until its outputs are written."""
        if made_from := self.written().run:
            return made_from == self.version
        return (self.path / SUMMARY).exists() or (self.state / migration.RESULTS).is_dir()

    def check_apart_from(self, files: Iterable[str]) -> None:
        """Refuse inputs that the run would overwrite."""
        here = self.path.resolve()
        for file in files:
            path = Path(file).resolve()
            if (path.parent == here and path.name in (*OUTPUTS, CORRECTIONS)) or path.is_relative_to(
                here / STATE_FOLDER
            ):
                raise InputError(f"{file} is an input, and the results would replace it. Choose another output folder.")

    def check_nothing_foreign(self, catalog: object) -> None:
        """Refuse a folder where an output would replace a file that is neither comparand's nor the given catalog."""
        ours = self._has_outputs() or any((self.state / name).exists() for name in ("run.json", "written.json"))
        for path in (self.path / name for name in OUTPUTS if name != CATALOG or not self.is_catalog(catalog)):
            if path.is_dir() or (not ours and (path.exists() or path.is_symlink())):
                raise InputError(
                    f"{path} is in the way, and comparand did not write it. Move it, or choose another output folder."
                )

    def is_catalog(self, path: object) -> bool:
        """Whether `path` is this folder's own catalog.toml."""
        with suppress(OSError):
            return isinstance(path, Path) and path.samefile(self.path / CATALOG)
        return False

    def _has_outputs(self) -> bool:
        with suppress(OSError), (self.path / SUMMARY).open("rb") as file:
            return file.read(len(_SUMMARY_START)) == _SUMMARY_START
        return (self.state / "written.json").exists()

    def _record(self) -> dict[str, Any] | None:
        path = self.state / "run.json"
        try:
            record = dict(json.loads(path.read_bytes()))
            found = record["format_version"]
            if found == FORMAT_VERSION or (found == 1 and isinstance(record["call"], dict)):
                return record
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(f"{path} is missing or damaged.") from error
        raise InputError(
            f"The run in {self.path} has format version {found!r}, and this comparand reads versions up to "
            f"{FORMAT_VERSION}. Use the comparand that wrote it, or start afresh.",
            option="overwrite",
        )


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
