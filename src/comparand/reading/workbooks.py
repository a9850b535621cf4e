"""Excel and OpenDocument workbooks."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from comparand.reading import sheet_dump
from comparand.reading.columns import WORDED_ROLES, choose_columns
from comparand.reading.grids import Row, grid_table
from comparand.reading.names import STRONG, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_RECORD, UnusableError, listed, too_long
from comparand.reading.tables import HEAD_RECORDS, Stats, Table


@dataclass(frozen=True, slots=True)
class _Sheet:
    position: int
    name: str
    visible: bool
    height: int
    head: list[Row] = field(default_factory=list)


def workbook_table(path: Path, options: ReadOptions) -> Table:
    sheets: list[_Sheet] = []
    for entry in _dump(path, "all", HEAD_RECORDS):
        if isinstance(entry, dict):
            sheets.append(_Sheet(**entry))
        else:
            sheets[-1].head.append(entry)
    if options.sheet is not None:
        return _table(path, _named(sheets, str(options.sheet)), options)
    filled = [sheet for sheet in sheets if sheet.head and sheet.visible]
    if not filled:
        raise UnusableError("is empty: none of its visible sheets has any rows.")
    merits = [_merit(path, sheet, options) for sheet in filled]
    best = [sheet for sheet, merit in zip(filled, merits, strict=True) if merit == max(merits)]
    if len(best) > 1 and max(merits):
        names = listed([sheet.name for sheet in best])
        raise UnusableError(f"has more than one sheet that could hold the reviews: {names}.", "sheet")
    chosen = max(best, key=lambda sheet: sheet.height)
    table = _table(path, chosen, options)
    if others := [sheet.name for sheet in filled if sheet is not chosen]:
        table.notes.append(f"Other sheets are not read: {listed(others)}. See the sheet option.")
    return table


def _named(sheets: list[_Sheet], name: str) -> _Sheet:
    by_name = (sheet for sheet in sheets if sheet.name.strip().casefold() == name.strip().casefold())
    by_number = (sheet for sheet in sheets if str(sheet.position + 1) == name)
    if found := next(by_name, None) or next(by_number, None):
        return found
    raise UnusableError(f"has no sheet {name!r}. Its sheets are: {listed([sheet.name for sheet in sheets])}.", "sheet")


def _merit(path: Path, sheet: _Sheet, options: ReadOptions) -> int:
    """0 for a sheet with no review column; more if the column is named as one, and if others stand beside it."""
    try:
        table = _table(path, sheet, options)
        roles = choose_columns(table, options).columns
    except UnusableError:
        return 0
    named = any(name_score(role, name) >= STRONG for name in table.columns for role in WORDED_ROLES if role != "title")
    return (1 + 2 * named + (len(roles) > 1)) if table.sample and roles.keys() & WORDED_ROLES else 0


def _table(path: Path, sheet: _Sheet, options: ReadOptions) -> Table:
    def grid(stats: Stats) -> Iterator[Row]:
        for number, row in enumerate(islice(_dump(path, str(sheet.position), sys.maxsize), 1, None), 1):
            stats.progress = min(number / sheet.height, 1.0)
            yield row

    return grid_table(grid, sheet.head, f"workbook, sheet {listed([sheet.name])}", options)


def _dump(path: Path, sheet: str, most_rows: int) -> Iterator[Any]:
    command = [sys.executable, "-P", sheet_dump.__file__, str(path), sheet, str(most_rows)]
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes) as process:
        assert process.stdout is not None
        try:
            while (line := process.stdout.readline(MAX_RECORD)).endswith(b"\n"):
                entry = json.loads(line)
                if isinstance(entry, dict) and "error" in entry:
                    raise _unreadable(entry["error"])
                yield entry
            if len(line) == MAX_RECORD:
                raise too_long()
            if process.wait():
                raise _unreadable(None)
        finally:
            process.kill()


def _unreadable(error: str | None) -> UnusableError:
    """The refusal for calamine's error, or for None if it ended its process."""
    if error is None or "limit exceeded" in error:
        return UnusableError(
            f"is a damaged workbook, or needs more than {sheet_dump.MEMORY_LIMIT >> 30} GB of memory to open, "
            "as when a stray cell lies far from the table. Save the sheet as CSV."
        )
    causes = "It may be cut short, locked with a password, or another kind of document."
    return UnusableError(f"is not a readable workbook ({listed([error])}). {causes}")
