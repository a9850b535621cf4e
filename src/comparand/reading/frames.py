"""pandas and polars frames, known by their type's name so that neither library is imported."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from comparand.reading.tables import ABSENT, Row, Table, Tally, first_records

_BATCH = 1000


def frame_library(value: object) -> str | None:
    """ "pandas" or "polars" for a frame of either, else None."""
    for kind in type(value).__mro__:
        library = kind.__module__.partition(".")[0]
        if library in ("pandas", "polars") and kind.__name__ in ("DataFrame", "LazyFrame"):
            return library
    return None


def frame_table(frame: Any) -> Table:
    if type(frame).__name__ == "LazyFrame":
        frame = frame.collect()
    names = [str(name) for name in frame.columns]
    rows = partial(_rows, frame)
    return Table("frame", names, first_records(rows(range(len(names)), Tally())), rows)


def _rows(frame: Any, wanted: Sequence[int], _tally: Tally) -> Iterator[Row]:
    cells = _pandas_cells if frame_library(frame) == "pandas" else _polars_cells
    for start in range(0, len(frame), _BATCH):
        size = min(_BATCH, len(frame) - start)
        columns = [[""] * size if position == ABSENT else cells(frame, position, start) for position in wanted]
        yield from zip(*columns, strict=True)


def _pandas_cells(frame: Any, position: int, start: int) -> list[object]:
    column = frame.iloc[start : start + _BATCH, position]
    return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna().tolist(), strict=True)]


def _polars_cells(frame: Any, position: int, start: int) -> list[object]:
    return list(frame.to_series(position).slice(start, _BATCH).to_list())
