"""`Run`: a folder of analysed reviews, to add to, filter, correct and summarise."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar, Unpack

import duckdb

from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, DamagedError, InputError
from comparand.files import disk_errors
from comparand.records import Verdict
from comparand.run import analyze, exports
from comparand.run.corrections import CorrectionsFile, edit_lock, editing
from comparand.run.evidence import Page, page_of, verdicts_of
from comparand.run.folder import CORRECTIONS, OUTPUTS, REPORT_FILES, RunFolder
from comparand.run.options import AnalysisOptions, Request, StrPath, catalog_of, path_of, paths_of
from comparand.run.outputs import page, publish, save_catalog
from comparand.run.views import current_catalog, finished_store
from comparand.store import selection
from comparand.store.corrections import NOT_A_COMPARISON, Correction
from comparand.store.database import disk_error
from comparand.store.filters import Filter, FilterOptions
from comparand.store.selection import Selection
from comparand.store.store import Store
from comparand.store.view import View
from comparand.summary.drilldown import Conditions, FoundQuotes, Tallies, find_quotes, tallies
from comparand.summary.summary import summarize as summary_of
from comparand.summary.types import Summary

T = TypeVar("T")
CatalogOrPath = Catalog | StrPath


class Run:
    """A run folder. Get one from `create` or `open`.

    Every call sees the folder as it is at that moment, with its `catalog.toml` and `corrections.csv`. Threads may share
    a `Run`, and may read it while an analysis is at work in the folder. It keeps its tables in memory between calls.

    Methods that take `**filter` accept `since`, `until`, `stars` and `where`: see `FilterOptions`. A wrong argument
    or an unusable file raises `InputError`, and damaged state a `ComparandError`.
    """

    def __init__(self, folder: StrPath, *, partial: bool = False) -> None:
        self._folder, self._partial = RunFolder(path_of(folder, "The folder")), partial
        self._lock = threading.Lock()
        self._store: tuple[str, Store] | None = None
        self._view: View | None = None

    @classmethod
    def create(
        cls,
        files: StrPath | Iterable[StrPath],
        folder: StrPath,
        *,
        overwrite: bool = False,
        **options: Unpack[AnalysisOptions],
    ) -> Self:
        """Analyse review files into `folder`, and write the outputs. The same call resumes an interrupted run.

        Args:
            files: Files or folders of reviews, in any supported format.
            folder: The output folder. It is made if need be, and may hold other files.
            overwrite: Replace the folder's run once the new one is complete. Without it, a call that differs from the
                one that made that run raises `InputError`.
            **options: `product`, `rivals`, `catalog`, `model`, `progress` and the rest of `AnalysisOptions`.
        """
        run = cls(folder)
        with run._errors():
            analyze.create(run._folder, paths_of(files), Request.of(options), overwrite=overwrite)
        return run

    @classmethod
    def open(cls, folder: StrPath, *, partial: bool = False) -> Self:
        """The run in `folder`. Nothing is written.

        Args:
            folder: A folder that `create` or `comparand analyze` wrote.
            partial: Accept a first analysis that is not finished, and read the reviews that it has judged so far.
        """
        run = cls(folder, partial=partial)
        run._current_store()
        return run

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def finished(self) -> bool:
        """False until the first analysis ends. During a later one, the run stays finished and reads as it did."""
        return self._folder.has_run

    @property
    def catalog(self) -> Catalog:
        """The catalog in force: the folder's `catalog.toml`, with any edits."""
        return current_catalog(self._folder, self._current_store())

    @property
    def sources(self) -> list[str]:
        """The run's files, as its verdicts name them."""
        return [source.source for source in self._current_store().manifest.sources]

    def add(self, files: StrPath | Iterable[StrPath] = (), **options: Unpack[AnalysisOptions]) -> None:
        """Add review files, with the run's catalog and settings, and write the outputs again.

        Only new reviews are judged, and stored ones that mention a product whose entry in the catalog has changed.
        If the model has changed, all are. A file that the run already has is passed over. The same call resumes.

        Args:
            files: Files or folders. With none, the stored reviews are brought up to date with the catalog.
            **options: As for `create`. `product` and the reading options hold for these files only.
        """
        with self._errors():
            analyze.add(self._folder, paths_of(files), Request.of(options))

    def summary(self, catalog: CatalogOrPath | None = None, **filter: Unpack[FilterOptions]) -> Summary:
        """What `summary.json` would hold, as a dict. Nothing is written.

        Args:
            catalog: Renames, merges or drops rivals, and regroups topics. Default: the folder's `catalog.toml`.
        """
        return self._read(summary_of, filter, catalog)

    def figures(self, **filter: Unpack[FilterOptions]) -> Summary:
        """`summary` without its sample of quotes, which takes most of its time."""
        return self._read(lambda chosen: summary_of(chosen, quotes=False), filter)

    def quotes(
        self, conditions: Conditions, offset: int, limit: int, *, surest: bool = True, **filter: Unpack[FilterOptions]
    ) -> FoundQuotes:
        """A page of all the reviews behind one of `figures`, as the report quotes them."""
        return self._read(lambda chosen: find_quotes(chosen, conditions, offset, limit, surest=surest), filter)

    def tallies(self) -> Tallies:
        """How many reviews each product has, and how many votes each rival and topic."""
        return self._read(tallies, {})

    def html(self, catalog: CatalogOrPath | None = None, **filter: Unpack[FilterOptions]) -> str:
        """What `report.html` would hold for `summary`. Nothing is written."""
        return page(self.summary(catalog, **filter))

    def report(self, catalog: CatalogOrPath | None = None, **filter: Unpack[FilterOptions]) -> Summary:
        """Write `report.html`, `summary.json` and `verdicts.csv` as `summary` gives them, and return the summary.

        Raises `InputError` if no review passes the filter, or while an analysis is at work in the folder.
        """
        store = self._current_store() if self.finished else finished_store(self._folder)
        with self._folder.held(), self._errors():
            if not self._folder.outputs_are_current and not store.is_migrated:
                analyze.write_outputs(self._folder, self._current_store(), OUTPUTS)
            return self._read(lambda chosen: publish(self._folder, chosen, REPORT_FILES), filter, catalog)

    def export(self, path: StrPath, **filter: Unpack[FilterOptions]) -> None:
        """Write what `verdicts.csv` would hold to `path`. The run's own files stay as they are."""
        file = path_of(path, "The file")
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"Cannot export to {file}. Expected the name of a file in a folder that exists.")
        if file.resolve() in ((self.path / name).resolve() for name in (*OUTPUTS, CORRECTIONS)):
            raise InputError(f"Cannot export to {file}, which is one of the run's own files. Choose another name.")
        with disk_errors(file.parent):
            self._read(lambda chosen: exports.write_verdicts_table(file, chosen), filter)

    def verdicts(self, **filter: Unpack[FilterOptions]) -> Iterator[Verdict]:
        """The verdicts that the report counts, after the catalog and the corrections, lazily and in input order."""
        chosen, view = Filter.of(filter), self._current_view()

        def stream() -> Iterator[Verdict]:
            with self._errors(), selection.select(view, chosen) as selected:
                yield from verdicts_of(selected)

        return stream()

    def page(
        self,
        offset: int = 0,
        limit: int = 50,
        *,
        order: str = "input",
        counterpart: str | None = None,
        preferred: str | None = None,
        topic: str | None = None,
        search: str | None = None,
        **filter: Unpack[FilterOptions],
    ) -> Page:
        """Some of `verdicts`, each with its review, and how many match in all.

        Args:
            offset: How many matching verdicts to pass over.
            limit: How many to give at most.
            order: `input`, or `confidence` for the least confident first.
            counterpart: Only verdicts on this rival, or on `earlier` or `others`.
            preferred: Only verdicts with this winner: CURRENT, OTHER or NONE.
            topic: Only verdicts with a reason under this topic.
            search: Only reviews that hold this text, whatever its case.
        """
        wanted = {"counterpart": counterpart, "preferred": preferred, "topic": topic, "search": search}
        return self._read(lambda chosen: page_of(chosen, offset, limit, order, **wanted), filter)

    def columns(self) -> dict[str, dict[str, int]]:
        """What `where` can name: each column, with up to 1,000 of its commonest values and their numbers of reviews."""
        return self._read(lambda chosen: selection.columns(chosen.view), {})

    def ranges(self) -> selection.Ranges:
        """What `since`, `until` and `stars` can name."""
        return self._read(selection.ranges, {})

    def corrections(self) -> list[Correction]:
        """The rows of `corrections.csv`, as written."""
        return CorrectionsFile.read(self._folder).corrections()

    def correct(self, source: str, row: int, counterpart: str, preferred: str) -> None:
        """Record a correction in `corrections.csv`, in place of any on the same verdict. `report` writes it out.

        Args:
            source: The review's file, as its verdict names it.
            row: The review's row.
            counterpart: A rival's name, `earlier` or `others`. If the judge gave no such verdict, one is added.
            preferred: CURRENT, OTHER, NONE, or NO for "not a comparison".
        """
        self._edit(Correction(str(source), str(row), str(counterpart), str(preferred).upper()), keep=True)

    def undo(self, source: str, row: int | str, counterpart: str) -> None:
        """Remove any correction of that verdict from `corrections.csv`, so that the judge's stands again."""
        self._edit(Correction(str(source), str(row), str(counterpart), NOT_A_COMPARISON), keep=False)

    def edit_catalog(self, change: Callable[[Catalog], Catalog]) -> Catalog:
        """Replace `catalog.toml` with what `change` makes of it, while other editors wait, and return the result.

        A file with comments is first copied to `catalog.edited.toml`. Raises `InputError` during an analysis.
        """
        self._current_store()
        with edit_lock(self._folder), self._folder.held(), self._errors():
            store = self._current_store()
            if not self._folder.outputs_are_current and not store.is_migrated:
                analyze.write_outputs(self._folder, store, OUTPUTS)
            changed = change(self.catalog)
            save_catalog(self._folder, changed)
            return changed

    def delete(self) -> None:
        """Delete the run's state and outputs. `corrections.csv`, and every file that comparand did not write, stay."""
        self._folder.delete()

    def _edit(self, correction: Correction, *, keep: bool) -> None:
        # Matching does not depend on the corrections, so a view with older ones serves.
        view = self._current_view(any_corrections=True)
        with self._errors(), editing(self._folder) as file:
            wanted, listed = view.match([correction], anchored=False), file.corrections()
            targets, target = view.match(listed, anchored=True).targets, wanted.targets.get(correction)
            same = {each for each in targets if targets[each] == target}
            # A row that is not applied, or whose review has moved, is undone by what it says.
            if not (keep or same):
                same = {each for each in listed if each.place == correction.place}
            if wanted.problems and (keep or not same):
                raise InputError(wanted.notes()[0])
            # Anchors go by a row's spelling, and one made for an earlier input would send this row to its old review.
            cases = (replace(correction, preferred=case(correction.preferred)) for case in (str, str.lower, str.title))
            fresh = (each for each in cases if view.match([each], anchored=True).targets.get(each) == target)
            file.replace(same, next(fresh, correction) if keep else None)

    def _read(self, read: Callable[[Selection], T], filter: FilterOptions, catalog: CatalogOrPath | None = None) -> T:
        chosen, given = Filter.of(filter), None if catalog is None else catalog_of(catalog)
        while True:
            version = self._folder.version
            try:
                with self._errors(), selection.select(self._current_view(given), chosen) as selected:
                    return read(selected)
            except DamagedError:
                # An analysis that ends meanwhile deletes the parts that it has replaced.
                if self._folder.version == version:
                    raise

    def _current_store(self) -> Store:
        with self._lock, self._errors():
            version = self._folder.version
            if self._partial and not self.finished and (partial := self._folder.partial_store()):
                return partial
            if self._store is None or self._store[0] != version:
                self._store = (version, finished_store(self._folder))
            return self._store[1]

    def _current_view(self, catalog: Catalog | None = None, *, any_corrections: bool = False) -> View:
        store = self._current_store()
        catalog = catalog or current_catalog(self._folder, store)
        with self._lock, self._errors():
            corrections, view = self.corrections(), self._view
            stands = view and view.store == store and view.given == catalog
            if not view or not stands or not (any_corrections or view.corrections == corrections):
                self._view = view = View(store, catalog, corrections)
            return view

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException as error:
            raise ComparandError(f"There is not enough memory to query the run in {self.path}.") from error
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            if cause := disk_error(error, "the temporary folder"):
                with disk_errors("the temporary folder"):
                    raise cause from error
            raise DamagedError(f"The state in {self._folder.state} is missing or damaged.") from error


def summarize(folder: StrPath, catalog: CatalogOrPath | None = None, **filter: Unpack[FilterOptions]) -> Summary:
    """`Run.open(folder).summary(catalog, **filter)`: what `summary.json` would hold. Nothing is written."""
    return Run.open(folder).summary(catalog, **filter)
