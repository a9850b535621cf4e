"""The parameters that routes share: the run, and the filter."""

from typing import Annotated

from fastapi import Depends, Query, Request

from comparand.errors import InputError
from comparand.store.filters import FilterOptions
from comparand.web.library import Entry, Library


def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


TheLibrary = Annotated[Library, Depends(_library)]


def _entry(library: TheLibrary, run: str) -> Entry:
    return library.entry(run)


def _filter(
    since: Annotated[str | None, Query(description="The first day: 2025-03-14, 2025-03 or 2025.")] = None,
    until: Annotated[str | None, Query(description="The last day, likewise.")] = None,
    stars: Annotated[list[int] | None, Query(description="May be repeated.")] = None,
    where: Annotated[list[str] | None, Query(description="COLUMN=VALUE. May be repeated.")] = None,
) -> FilterOptions:
    values: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"where is {condition!r:.60}. Expected COLUMN=VALUE, such as country=DE.")
        values.setdefault(column, []).append(value)
    return {"since": since or None, "until": until or None, "stars": stars, "where": values}


TheRun = Annotated[Entry, Depends(_entry)]
TheFilter = Annotated[FilterOptions, Depends(_filter)]
