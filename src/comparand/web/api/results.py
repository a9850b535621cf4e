"""Reading and correcting a finished run."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse

from comparand.records import Preferred
from comparand.report.display import file_names, without_entities
from comparand.run.evidence import Page
from comparand.store.corrections import Correction
from comparand.summary.drilldown import Conditions
from comparand.web.api.parameters import TheFilter, TheRun
from comparand.web.responses import Json

router = APIRouter(prefix="/runs/{run}")

Offset = Annotated[int, Query(ge=0, lt=2**53)]
Limit = Annotated[int, Query(ge=0, le=1_000)]


class NewCorrection(BaseModel, extra="forbid"):
    """`counterpart` is a rival's name, `earlier` or `others`. NO stands for "not a comparison"."""

    source: str
    row: int
    counterpart: str
    preferred: Literal["CURRENT", "OTHER", "NONE", "NO"]


class QuoteQuery(BaseModel, extra="forbid"):
    conditions: Conditions = Conditions()
    order: Literal["most_confident", "least_confident"] = "most_confident"
    offset: Offset = 0
    limit: Limit = 50


@router.get("/summary")
def get_summary(entry: TheRun, filter: TheFilter) -> Json:
    """What summary.json would hold, with the present catalog and corrections."""
    return Json(entry.run.summary(**filter))


@router.get("/filters")
def get_filters(entry: TheRun) -> Json:
    """What the run can be filtered by: its first and last day, and the reviews for each of its stars and columns."""
    return Json({**entry.run.ranges(), "columns": entry.run.columns()})


@router.get("/tallies")
def get_tallies(entry: TheRun) -> Json:
    """The reviews of each product and of each unlisted name, and the votes of each rival and topic."""
    return Json(entry.run.tallies())


@router.post("/quotes")
def find_quotes(entry: TheRun, filter: TheFilter, query: QuoteQuery) -> Json:
    """The reviews behind a figure, redacted and marked as the report quotes them. A correction names their `file`."""
    shown = file_names(entry.run.sources)
    source = next((file for file in shown if shown[file] == query.conditions.source), query.conditions.source)
    conditions = query.conditions.model_copy(update={"source": source})
    found = entry.run.quotes(conditions, query.offset, query.limit, surest=query.order == "most_confident", **filter)
    items = []
    for item in found["items"]:
        file = item["quote"]["source"] or ""
        items.append({**item, "file": file, "quote": {**without_entities(item["quote"]), "source": shown.get(file)}})
    return Json({**found, "items": items})


@router.get("/verdicts")
def get_verdicts(
    entry: TheRun,
    filter: TheFilter,
    offset: Offset = 0,
    limit: Limit = 50,
    order: Literal["input", "confidence"] = "input",
    counterpart: str | None = None,
    preferred: Preferred | None = None,
    topic: str | None = None,
    search: str | None = None,
) -> Page:
    """A page of the verdicts that count, each with its whole review. `confidence` puts the least confident first."""
    return entry.run.page(
        offset, limit, order=order, counterpart=counterpart, preferred=preferred, topic=topic, search=search, **filter
    )


@router.get("/corrections")
def get_corrections(entry: TheRun) -> list[Correction]:
    """The rows of corrections.csv."""
    return entry.run.corrections()


@router.post("/corrections", status_code=204)
def correct(entry: TheRun, correction: NewCorrection) -> None:
    """Correct or confirm a verdict, or add one that the model missed. It replaces any correction of that verdict."""
    entry.run.correct(correction.source, correction.row, correction.counterpart, correction.preferred)


@router.delete("/corrections", status_code=204)
def undo(entry: TheRun, source: str, row: str, counterpart: str) -> None:
    """Remove the correction of a verdict, so that the judge's stands again."""
    entry.run.undo(source, row, counterpart)


@router.get("/report.html", response_class=HTMLResponse)
def download_report(entry: TheRun, filter: TheFilter) -> HTMLResponse:
    """The report as one file, to pass on."""
    return HTMLResponse(entry.run.html(**filter), headers={"Content-Disposition": 'attachment; filename="report.html"'})


@router.get("/verdicts.csv", response_class=FileResponse)
def download_verdicts(entry: TheRun, filter: TheFilter) -> FileResponse:
    """One row for each vote that the report counts."""
    path = Path(tempfile.mkdtemp(prefix="comparand-"), "verdicts.csv")
    try:
        entry.run.export(path, **filter)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, path.parent))
