"""What a call to analyse means for a folder: a new run, a resumed one, an addition, or nothing to do."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.errors import ComparandError, ConflictError, InputError
from comparand.files import sha256
from comparand.reading.options import ReadOptions
from comparand.reading.reader import find_files
from comparand.run import analysis
from comparand.run.corrections import CorrectionsFile
from comparand.run.folder import CATALOG, OUTPUTS, REPORT_FILES, SUMMARY, RunFolder
from comparand.run.inputs import Input, pin
from comparand.run.job import Job, has_judge
from comparand.run.options import Request, catalog_of
from comparand.run.outputs import publish
from comparand.run.views import current_catalog, finished_store, view_of
from comparand.store.edits import CatalogEdit, quoted
from comparand.store.filters import Filter
from comparand.store.manifest import Settings, digest, input_digests
from comparand.store.selection import needs_input, select
from comparand.store.store import Store

log = logging.getLogger(__name__)


def create(folder: RunFolder, paths: list[str], request: Request, *, overwrite: bool) -> None:
    if not paths:
        raise InputError("No file is given. Name a file or a folder of reviews.")
    given = None if request.catalog is None else catalog_of(request.catalog)
    catalog = (given or Catalog()).including([request.product or "", *request.rivals])
    files = find_files(paths)
    folder.check_apart_from(files)
    with folder.held():
        folder.check_nothing_foreign(request.catalog)
        inputs = _inputs(folder, files, request)
        settings = Settings(
            **input_digests([(each.given, each.digest) for each in inputs]),
            rivals=request.rivals,
            catalog=digest(asdict(given)) if given else None,
            product=request.product,
            model=analysis.portable(str(request.model or "default")),
            gate=request.gate is not False,
            min_confidence=request.min_confidence or 0.0,
            reading=request.reading,
        )
        unfinished = folder.unfinished() if folder.pending() else None
        resumes = unfinished is not None and not unfinished.differences(settings)
        store = _store_if_whole(folder) if overwrite or resumes else folder.store()
        recorded = store.manifest.settings if store else folder.unfinished()
        if store and recorded and recorded.catalog and given == store.manifest.catalog:
            # The run itself rewrote the catalog that it was given.
            settings = settings.model_copy(update={"catalog": recorded.catalog})
        if recorded and recorded.model:
            recorded = recorded.model_copy(update={"model": analysis.portable(recorded.model)})
        differences = recorded.differences(settings) if recorded else []
        if store and store.manifest.llm and not request.llm:
            differences.append("llm")
        if differences and not overwrite and not resumes:
            raise ConflictError(folder.path, differences, finished=store is not None)
        if store and not differences and not (overwrite and (folder.outputs_are_current or store.is_migrated)):
            if not _update(folder, store, inputs, request.model_copy(update={"catalog": None, "rivals": []}), False):
                _restore_outputs(folder, store)
            return
        if store is None and recorded and not differences and not _same_judge(folder, settings, request):
            log.warning("Another model or release began this run, so its reviews are read and judged again.")
        names = catalog if given is not None or request.rivals else None
        _run(folder, request, settings, store, inputs=inputs, product=request.product, catalog=names)


def add(folder: RunFolder, paths: list[str], request: Request) -> None:
    files = find_files(paths)
    folder.check_apart_from(files)
    if not folder.state.is_dir():
        finished_store(folder)
    with folder.held():
        store = finished_store(folder)
        inputs = _inputs(folder, files, request)
        known = {source.digest for source in store.manifest.sources}
        if repeated := [each.given for each in inputs if each.digest in known]:
            log.warning("The run already has %s.", quoted(repeated))
        if not _update(folder, store, inputs, request, True):
            log.warning("There is nothing new to add to %s.", folder.path)
            write_outputs(folder, store, [*REPORT_FILES, *_missing(folder)])


def write_outputs(folder: RunFolder, store: Store, names: Sequence[str]) -> None:
    """Write the outputs in `names` with no filter, or all of them if the run has changed since they were written."""
    current = folder.outputs_are_current
    with select(view_of(folder, store), Filter()) as selection:
        publish(folder, selection, names if current else OUTPUTS)
    if not current and not store.is_migrated:
        folder.sweep(store.manifest)


def _update(folder: RunFolder, store: Store, inputs: Sequence[Input], request: Request, adding: bool) -> bool:
    """Bring a run up to date with the model and, if `adding`, with new files and names. False if it is so already."""
    manifest, stored = store.manifest, store.manifest.settings
    catalog = current_catalog(folder, store) if request.catalog is None else catalog_of(request.catalog)
    product = request.product or stored.product
    sources = [(source.given, source.digest) for source in manifest.sources]
    if store.is_migrated:
        if not {given for given, _ in sources} <= {each.given for each in inputs}:
            raise needs_input(manifest)
        log.warning("An earlier comparand wrote this run, so its reviews are read and judged again.")
        inputs, sources = sorted(inputs, key=lambda each: (each.given, "") not in sources), []
    else:
        inputs = _new(inputs, store)
    catalog = catalog.including([product if product and inputs else "", *request.rivals])
    changes: dict[str, Any] = {"model": request.model and analysis.portable(str(request.model))}
    changes |= request.model_dump(include={"gate", "min_confidence"})
    changes |= input_digests([*sources, *((each.given, each.digest) for each in inputs)])
    settings = stored.model_copy(update={name: value for name, value in changes.items() if value is not None})
    renamed = adding and (CatalogEdit(manifest.catalog, catalog).changed or catalog != current_catalog(folder, store))
    if not (inputs or renamed or request.llm) and has_judge(
        manifest, _analysis(settings, request).describe_model(), settings
    ):
        return False
    request = request.model_copy(update={"reading": stored.reading | request.reading})
    base = None if store.is_migrated else manifest
    _run(folder, request, settings, store, inputs=inputs, product=product, catalog=catalog, base=base)
    return True


def _run(folder: RunFolder, request: Request, settings: Settings, previous: Store | None, **what: Any) -> None:
    chosen = _analysis(settings, request)
    anchors = dict(previous.manifest.anchors) if previous else {}
    if previous and CorrectionsFile.read(folder).rows:
        # The rows or the files may differ now, so each correction is tied to the text of the review it was made for.
        view = view_of(folder, previous, previous.manifest.catalog)
        anchors |= {correction.key: text for correction, text in view.matches.digests.items()}
    if previous and previous.is_migrated:
        folder.record_written({**previous.exported, **folder.written().files})
    with request.running() as engine:
        job = Job(
            folder=folder,
            settings=settings,
            analysis=chosen,
            model=chosen.describe_model(),
            engine=engine,
            progress=request.progress,
            options=ReadOptions(**request.reading),
            products=request.products,
            anchors=anchors,
            second_opinion=request.second_opinion(previous.manifest.llm if previous and what.get("base") else None),
            **what,
        )
        # Outputs that a damaged folder has no record of are still an earlier run's.
        if (folder.path / SUMMARY).exists() and not folder.written().run:
            folder.record_written({})
        manifest = job.run()
    request.progress("Writing the results", 0, None)
    write_outputs(folder, Store(folder.state, manifest), OUTPUTS)


def _same_judge(folder: RunFolder, settings: Settings, request: Request) -> bool:
    pending = folder.pending()
    return pending is not None and has_judge(pending.manifest, _analysis(settings, request).describe_model(), settings)


def _analysis(settings: Settings, request: Request) -> analysis.Analysis:
    return analysis.Analysis(
        model=settings.model or "default",
        device=request.device,
        gate=settings.gate,
        min_confidence=settings.min_confidence,
    )


def _inputs(folder: RunFolder, files: Sequence[str], request: Request) -> list[Input]:
    # A file that cannot be applied should stop the call now, not after the analysis.
    CorrectionsFile.read(folder)
    request.progress("Checking the input", 0, None)
    return pin(files, folder.scratch / "input")


def _new(inputs: Sequence[Input], store: Store) -> list[Input]:
    """The files whose content the run lacks. One whose name is taken becomes "reviews.csv (2)"."""
    known = {source.digest for source in store.manifest.sources}
    taken = {source.source for source in store.manifest.sources}
    new = []
    for each in inputs:
        if each.digest not in known:
            names = (f"{each.given} ({number})" if number > 1 else each.given for number in count(1))
            new.append(replace(each, source=next(name for name in names if name not in taken)))
            known.add(each.digest)
            taken.add(new[-1].source)
    return new


def _store_if_whole(folder: RunFolder) -> Store | None:
    with suppress(ComparandError):
        return folder.store()
    return None


def _missing(folder: RunFolder) -> list[str]:
    return [name for name in OUTPUTS if not (folder.path / name).exists()]


def _restore_outputs(folder: RunFolder, store: Store) -> None:
    missing, written = _missing(folder), folder.written().files
    if set(missing) & set(REPORT_FILES) or sha256(folder.path / SUMMARY) != written.get(SUMMARY):
        missing += REPORT_FILES
    if missing or not folder.outputs_are_current:
        write_outputs(folder, store, missing)
    else:
        log.warning("%s already holds the finished run of this call.", folder.path)
    if current_catalog(folder, store) != store.manifest.catalog:
        log.warning("%s is left as you edited it. Writing the report again applies it.", folder.path / CATALOG)
