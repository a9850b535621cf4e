"""The pages and their assets. The report is rendered here; the other screens draw themselves from the API."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from comparand.report import page
from comparand.web.api.parameters import TheFilter, TheRun
from comparand.web.rendering import render

router = APIRouter()

_ADVICE = ("Run `comparand analyze --add` on its folder", "Choose “Search the reviews” under “Rivals and topics”")


@router.get("/")
def home() -> Response:
    return render("screen.html", script="home", entry=None)


@router.get("/runs/{run}")
def setup(entry: TheRun) -> Response:
    return render("screen.html", script="setup", entry=entry, tab="")


@router.get("/runs/{run}/edit")
def edit(entry: TheRun) -> Response:
    if not entry.finished:
        return RedirectResponse(entry.address)
    return render("screen.html", script="edit", entry=entry, tab="/edit")


@router.get("/runs/{run}/second-opinion")
def second_opinion(entry: TheRun) -> Response:
    if not entry.finished:
        return RedirectResponse(entry.address)
    return render("screen.html", script="setup", entry=entry, tab="/second-opinion")


@router.get("/runs/{run}/report")
def report(entry: TheRun, filter: TheFilter) -> Response:
    if not entry.finished:
        return RedirectResponse(entry.address)
    figures = entry.run.figures(**filter)
    figures["notes"] = [note.replace(*_ADVICE) for note in figures["notes"]]
    return render("report.html", body=page.body(figures, live=True), entry=entry)


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404, "There is no such file.")
    return Response(_assets()[name], media_type="text/javascript")


@cache
def _assets() -> dict[str, str]:
    found = {each.name: each.read_text(encoding="utf-8") for each in (files("comparand.web") / "assets").iterdir()}
    found["report.js"] = page.script() + found.pop("bridge.js")
    return {name: text for name, text in found.items() if name.endswith(".js")}
