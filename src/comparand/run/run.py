"""A run from its files to its finished folder, taking up wherever the same call left off."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.errors import InputError
from comparand.files import write_whole
from comparand.reading.reader import find_files
from comparand.run.analysis import Engine
from comparand.run.call import Call, Request, call_of, differences, digest
from comparand.run.exports import write_data_files, write_skipped
from comparand.run.folder import CATALOG, DATA_FILES, OUTPUTS, REPORT, SUMMARY, RunFolder
from comparand.run.inputs import Input, grouped, pin
from comparand.run.local import LocalEngine
from comparand.run.packing import DamagedError, store, unpack
from comparand.run.rebuild import summary_of, write_report
from comparand.run.results import Results, savable
from comparand.run.shards import Group, Shard, Workspace
from comparand.topics.matching import TopicFinder


class Watcher:
    """Is told how a run goes. This one does nothing about it."""

    def begin(self, step: str, total: float | None = None, done: float = 0) -> None:
        """A step starts, with `done` of its `total` left over from an interrupted run."""

    def advance(self, amount: float) -> None:
        """More of the step is done."""

    def sources(self, sources: Sequence[dict[str, Any]]) -> None:
        """How each file was read: its `source`, `format`, column `mapping` and `notes`."""

    def note(self, message: str) -> None:
        """Something that the user should know."""


def analyze(
    request: Request,
    path: Path,
    *,
    overwrite: bool = False,
    engine: Engine | None = None,
    watcher: Watcher | None = None,
) -> dict[str, Any]:
    """Analyse the files of `request` into the folder `path`, and return the summary.

    The same call resumes. Another call raises `InputError`, unless `overwrite` lets it replace the earlier one, which
    it does only once all its files are read and the model has finished a shard.
    """
    folder, watcher = RunFolder(path), watcher or Watcher()
    given = None if request.catalog is None else Catalog.load(request.catalog)
    named = [name for name in (request.analysis.product, *request.rivals) if name]
    catalog = (given or Catalog()).including(named)
    files = find_files(list(request.files))
    folder.check_apart_from(files)
    model = request.analysis.describe_model()

    with folder.held():
        folder.check_nothing_foreign(request.catalog)
        watcher.begin("Checking the input")
        inputs = pin(files, folder.spool)
        call = call_of(request, inputs, given, model["fingerprint"])
        recorded = _resumable(folder, overwrite)
        if recorded and recorded.get("catalog") and _is_saved_catalog(folder, request.catalog):
            # The run itself rewrote the catalog that it was given.
            call["catalog"] = recorded["catalog"]
        if recorded and recorded != call and not overwrite:
            raise InputError(
                f"{path} holds a run that differs in {' and '.join(differences(recorded, call))}. "
                "Give --overwrite to replace it, or choose another folder."
            )
        if recorded != call or not folder.results.is_dir():
            workspace = Workspace(folder.workspace(digest(call)))
            run = _Run(request, call, folder, workspace, engine or LocalEngine(), watcher, recorded == call)
            run.complete(inputs, catalog if given is not None or request.rivals else None, model)
        summary = _publish(folder, watcher)
        folder.remove_workspaces()
        return summary


def _resumable(folder: RunFolder, overwrite: bool) -> Call | None:
    """The folder's call. Even `overwrite` resumes one that was interrupted, but it redoes any other."""
    if not overwrite:
        return folder.recorded_call()
    with suppress(InputError, DamagedError):
        recorded = folder.recorded_call()
        if folder.results.is_dir():
            Results(folder.results).check()
        if not folder.is_finished and folder.workspace(digest(recorded)).is_dir():
            return recorded
    return None


def _is_saved_catalog(folder: RunFolder, path: Path | None) -> bool:
    return folder.is_catalog(path) and not folder.catalog_is_edited()


@dataclass
class _Run:
    request: Request
    call: Call
    folder: RunFolder
    workspace: Workspace
    engine: Engine
    watcher: Watcher
    owns_folder: bool

    def complete(self, inputs: Sequence[Input], catalog: Catalog | None, model: dict[str, Any]) -> None:
        """Do what is left of the analysis. Without a `catalog`, the rivals are discovered."""
        self.workspace.path.mkdir(exist_ok=True)
        try:
            sources, shards = self._read(inputs)
            catalog = self._prepare(shards, catalog)
            self._analyze(shards, catalog)
            self.folder.check_nothing_foreign(self.request.catalog)
            self.watcher.begin("Gathering the results", len(shards))
            facts = {"sources": sources, "model": model}
            Results.gather(self.folder.results, self.workspace, self._counting(shards), catalog, facts)
        except (InputError, DamagedError) as error:
            if isinstance(error, DamagedError) or not self.owns_folder:
                shutil.rmtree(self.workspace.path, ignore_errors=True)
            raise

    def _read(self, inputs: Sequence[Input]) -> tuple[list[dict[str, Any]], list[Shard]]:
        groups = [
            Group(number, files, self.request.options, len(inputs) > 1) for number, files in enumerate(grouped(inputs))
        ]
        unread = [group for group in groups if not self.workspace.is_read(group)]
        if unread:
            total = sum(group.size for group in groups)
            self.watcher.begin("Reading", total, total - sum(group.size for group in unread))
            self.engine.read(self.workspace, unread, self.watcher.advance)
        sources, shards = self.workspace.contents(groups)
        lacks = [source.pop("lack", None) for source in sources]
        if lacks and all(lacks):
            raise InputError(lacks[0], option="text_column")
        self.watcher.sources(sources)
        return sources, shards

    def _prepare(self, shards: Sequence[Shard], catalog: Catalog | None) -> Catalog:
        """Settle the catalog and the duplicates, once for all the shards and for every resumption."""
        settled = self.workspace.path / "catalog.gz"
        if not settled.exists():
            if catalog is None:
                # Discovery should not count a review twice, though only its catalog tells which products are one.
                self._mark_duplicates(shards, Catalog())
                self.watcher.begin("Discovering the rivals")
                found = self.engine.discover(self.workspace, shards, self.request.analysis)
                catalog = savable(found).including([self.request.analysis.product or ""])
            self._mark_duplicates(shards, catalog)
            store(settled, catalog)
        return Catalog(*unpack(settled)[0])

    def _mark_duplicates(self, shards: Sequence[Shard], catalog: Catalog) -> None:
        self.watcher.begin("JudgedReview duplicates", len(shards))
        names, product = NameFinder(catalog), self.request.analysis.product
        self.workspace.mark_duplicates(self._counting(shards), lambda value: product or names.canonical(value))

    def _analyze(self, shards: Sequence[Shard], catalog: Catalog) -> None:
        left = [shard for shard in shards if not self.workspace.is_finished(shard)]
        total = sum(shard.records for shard in shards)
        done = total - sum(shard.records for shard in left)
        if done:
            self.watcher.note(f"Resuming: {done:,} of {total:,} reviews are already done.")
        self.watcher.begin(f"Analysing {total:,} review{'' if total == 1 else 's'}", total, done)
        if left:
            self.engine.analyze(self.workspace, left, self.request.analysis, catalog, self._finished)
        self._take_folder()

    def _finished(self, shard: Shard) -> None:
        self._take_folder()
        self.watcher.advance(shard.records)

    def _take_folder(self) -> None:
        if not self.owns_folder:
            if kept := self.folder.take_over(self.call, self.workspace.path, self.request.catalog):
                self.watcher.note(f"Your edited catalog is kept as {kept}.")
            self.owns_folder = True

    def _counting(self, shards: Sequence[Shard]) -> Iterator[Shard]:
        for shard in shards:
            yield shard
            self.watcher.advance(1)


def _publish(folder: RunFolder, watcher: Watcher) -> dict[str, Any]:
    """Write the outputs. In a finished run, write only what has gone missing."""
    results, finished = Results(folder.results), folder.is_finished
    results.check()
    missing = {name for name in OUTPUTS if not finished or not (folder.path / name).exists()}
    watcher.begin("Writing the results")
    if not missing:
        watcher.note(f"{folder.path} already holds the finished run of this call.")
    if CATALOG in missing:
        _publish_catalog(folder, results, watcher)
    elif folder.catalog_is_edited():
        watcher.note(f"{folder.path / CATALOG} is left as you edited it. 'comparand report' applies it.")
    if missing.intersection(DATA_FILES):
        write_data_files(folder.path, results.findings(), TopicFinder(results.catalog()))
        write_skipped(folder.path, results.skipped())
    if REPORT not in missing:
        with suppress(ValueError):
            return dict(json.loads((folder.path / SUMMARY).read_bytes()))
    summary = summary_of(folder)
    write_report(folder, summary)
    return summary


def _publish_catalog(folder: RunFolder, results: Results, watcher: Watcher) -> None:
    if folder.catalog_is_edited():
        with suppress(InputError):
            if Catalog.load(folder.path / CATALOG) == results.catalog():
                return
        watcher.note(f"Your catalog is kept as {folder.keep_catalog()}. {CATALOG} is now the one that this run used.")
    write_whole(folder.path / CATALOG, (results.path / CATALOG).read_bytes())
