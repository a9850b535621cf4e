"""The summary and the report of a finished run, made again with neither model nor input files."""

from os import PathLike
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.errors import InputError
from comparand.files import write_whole
from comparand.report.page import render
from comparand.run.exports import encodable, json_bytes
from comparand.run.folder import CATALOG, DATA_FILES, REPORT, SUMMARY, RunFolder
from comparand.run.results import Results
from comparand.summary import summary as insights

CatalogOrPath = Catalog | str | PathLike[str]


def summarize(folder: str | PathLike[str], catalog: CatalogOrPath | None = None) -> dict[str, Any]:
    """What `summary.json` would hold for the finished run in `folder`. Nothing is written.

    `catalog` can rename, merge or drop rivals and regroup topics. It defaults to the folder's `catalog.toml`,
    with any edits. Raises `InputError` if the folder holds no finished run or the catalog cannot be used.
    """
    run = RunFolder(Path(folder))
    _check_finished(run)
    return summary_of(run, catalog)


def rebuild(folder: str | PathLike[str], catalog: CatalogOrPath | None = None) -> dict[str, Any]:
    """Rewrite `report.html` and `summary.json` as `summarize` gives them, and return the summary."""
    run = RunFolder(Path(folder))
    _check_finished(run)
    with run.held():
        summary = summarize(folder, catalog)
        write_report(run, summary)
    return summary


def summary_of(run: RunFolder, catalog: CatalogOrPath | None = None) -> dict[str, Any]:
    results = Results(run.results)
    results.check()
    if catalog is None:
        catalog = run.path / CATALOG if (run.path / CATALOG).exists() else results.catalog()
    tally, facts = results.totals()
    chosen = catalog if isinstance(catalog, Catalog) else Catalog.load(catalog)
    return insights.summarize(results.findings, tally, chosen, facts)


def write_report(run: RunFolder, summary: dict[str, Any]) -> None:
    write_whole(run.path / REPORT, encodable(render(summary)))
    # One key a line can be read by eye. Indenting every number of every quote would double the size.
    members = (json_bytes({key: value})[1:-2] for key, value in summary.items())
    write_whole(run.path / SUMMARY, b"{\n" + b",\n".join(members) + b"\n}\n")


def _check_finished(run: RunFolder) -> None:
    if run.recorded_call() is None:
        raise InputError(f"{run.path} holds no run. Name a folder that 'comparand analyze' wrote, with its .comparand.")
    published = run.results.is_dir() and all((run.path / name).exists() for name in DATA_FILES)
    if not (run.is_finished or published):
        raise InputError(f"The run in {run.path} is not finished. The same 'comparand analyze' command resumes it.")
