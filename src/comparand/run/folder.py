"""The output folder: who holds it, which call it belongs to, and which of its files are comparand's."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from comparand.errors import InputError
from comparand.files import write_whole
from comparand.run.packing import FORMAT_VERSION

SUMMARY = "summary.json"
REPORT = "report.html"
CATALOG = "catalog.toml"
COMPARISONS = "comparisons.jsonl"
VERDICTS = "verdicts.jsonl"
TABLE = "comparisons.csv"
SKIPPED = "skipped.csv"
DATA_FILES = (COMPARISONS, VERDICTS, TABLE, SKIPPED)
# The summary marks a finished run, so it is written last and deleted first.
OUTPUTS = (SUMMARY, REPORT, *DATA_FILES, CATALOG)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def state(self) -> Path:
        return self.path / ".comparand"

    @property
    def spool(self) -> Path:
        return self.state / "spool"

    @property
    def results(self) -> Path:
        """The finished analysis. No output is written before it is there, so it also shows whose the outputs are."""
        return self.state / "results"

    @property
    def is_finished(self) -> bool:
        return self.results.is_dir() and (self.path / SUMMARY).exists()

    def workspace(self, call_digest: str) -> Path:
        return self.state.absolute() / f"work-{call_digest[:16]}"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep every other run out. If nothing of a run is here at the end, the folders made for it go again."""
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        lock = FileLock(self.state / "lock")
        try:
            self.state.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another comparand is at work in {self.path}. Wait for it to end, or choose another folder."
            ) from None
        except (FileExistsError, NotADirectoryError) as error:
            raise InputError(f"{self.path} cannot be the output folder: a file is in its way.") from error
        except PermissionError as error:
            raise InputError(f"Cannot write in {self.path}: {error.strerror}. Choose another folder.") from error
        try:
            _remove(self.spool)
            yield
        finally:
            with suppress(OSError):
                _remove(self.spool)
                if [entry.name for entry in self.state.iterdir()] == ["lock"]:
                    (self.state / "lock").unlink()
                    for folder in (self.state, *made):
                        folder.rmdir()
            lock.release()

    def recorded_call(self) -> dict[str, Any] | None:
        """The call that this folder belongs to, if any. Raises `InputError` if that cannot be told."""
        again = "Run 'comparand analyze' with --overwrite to start afresh"
        try:
            record = json.loads((self.state / "run.json").read_bytes())
            if (found := record["format_version"]) == FORMAT_VERSION:
                return dict(record["call"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.state / 'run.json'} is damaged. {again}.") from error
        raise InputError(
            f"The run in {self.path} has format version {found!r}, and this comparand reads version {FORMAT_VERSION}. "
            f"{again}, or use the comparand that wrote it."
        )

    def check_apart_from(self, files: Iterable[str]) -> None:
        """Refuse inputs that the run would overwrite."""
        here = self.path.resolve()
        for file in files:
            path = Path(file).resolve()
            if (path.parent == here and path.name in OUTPUTS) or path.is_relative_to(here / self.state.name):
                raise InputError(f"{file} is an input, and the results would replace it. Choose another output folder.")

    def check_nothing_foreign(self, catalog: Path | None) -> None:
        """Refuse a folder where an output would replace a file that is neither comparand's nor the given catalog."""
        names = [name for name in OUTPUTS if name != CATALOG or not self.is_catalog(catalog)]
        for path in (self.path / name for name in names):
            if path.is_dir() or (not self.results.is_dir() and (path.exists() or path.is_symlink())):
                raise InputError(
                    f"{path} is in the way, and comparand did not write it. Move it, or choose another output folder."
                )

    def is_catalog(self, path: Path | None) -> bool:
        """Whether `path` is this folder's own catalog.toml."""
        with suppress(OSError):
            return path is not None and path.samefile(self.path / CATALOG)
        return False

    def catalog_is_edited(self) -> bool:
        """Whether there is a catalog.toml that is not, to the byte, the one that the run saved."""
        ours, there = self.results / CATALOG, self.path / CATALOG
        return there.is_file() and not (ours.is_file() and ours.read_bytes() == there.read_bytes())

    def keep_catalog(self) -> Path:
        """Copy catalog.toml to a name that comparand never overwrites or deletes."""
        content = (self.path / CATALOG).read_bytes()
        copies = (self.path / f"catalog.edited{f'-{number}' if number > 1 else ''}.toml" for number in count(1))
        copy = next(each for each in copies if not each.exists() or (each.is_file() and each.read_bytes() == content))
        write_whole(copy, content)
        return copy

    def take_over(self, call: dict[str, Any], workspace: Path, catalog: Path | None) -> Path | None:
        """Delete what an earlier call wrote, and record this one. Returns where an edited catalog was kept, if any."""
        kept = None
        if self.results.is_dir():
            spared = self.is_catalog(catalog)
            if not spared and self.catalog_is_edited():
                kept = self.keep_catalog()
            for name in OUTPUTS:
                if name != CATALOG or not spared:
                    (self.path / name).unlink(missing_ok=True)
            # In one step, so that a kill cannot leave half of the results under their name.
            _remove(self.state / "work-old")
            self.results.rename(self.state / "work-old")
        write_whole(self.state / "run.json", json.dumps({"format_version": FORMAT_VERSION, "call": call}, indent=2))
        self.remove_workspaces(sparing=workspace)
        return kept

    def remove_workspaces(self, sparing: Path | None = None) -> None:
        for path in self.state.glob("work-*"):
            if sparing is None or path.name != sparing.name:
                _remove(path)


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
