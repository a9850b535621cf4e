"""Reviews given in Python. Frames are known by their type's name, so that neither pandas nor polars is imported."""

import datetime
import math
import os
from collections.abc import Callable, Iterator, Mapping
from numbers import Number, Real
from typing import Any

from comparand.errors import InputError
from comparand.reading.cells import as_id, as_text, read_language, read_rating
from comparand.reading.conversion import skip_for_size
from comparand.reading.dates import read_date
from comparand.reading.tables import Record, Stats, Table, distinct_names
from comparand.reading.trees import tree_table
from comparand.records import Review, Skipped

_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("text", "title", "pros", "cons", "source", "product", "version"), str),
    "row": lambda text: int(text) if text.isdecimal() else None,
    "review_id": lambda text: as_id(text) or text,
    "date": lambda text: day if isinstance(day := read_date(text), datetime.date) else None,
    "rating": read_rating,
    "language": read_language,
}


def is_frame(value: object) -> bool:
    kinds = (kind for kind in type(value).__mro__ if kind.__name__ in ("DataFrame", "LazyFrame"))
    return any(kind.__module__.partition(".")[0] in ("pandas", "polars") for kind in kinds)


def frame_table(frame: Any) -> Table:
    if type(frame).__name__ == "LazyFrame":
        frame = frame.collect()
    names = distinct_names(map(str, frame.columns))

    def records(_: Stats) -> Iterator[Record]:
        for row in frame.itertuples(index=False, name=None) if hasattr(frame, "itertuples") else frame.iter_rows():
            # pandas gives a list column from Parquet as arrays.
            cells = (cell.tolist() if type(cell).__name__ == "ndarray" else cell for cell in row)
            yield {name: None if _is_missing(cell) else cell for name, cell in zip(names, cells, strict=True)}

    return tree_table(records, "frame", has_schema=True)


def _is_missing(value: object) -> bool:
    """Whether a value is None, NaN, or pandas' NA or NaT."""
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def as_record(item: object, position: int) -> Review | Skipped:
    """One of the strings or reviews that a caller gave. Without a row of its own, it gets its position."""
    if isinstance(item, Review):
        given = {name: value for name in _READERS if not _is_missing(value := getattr(item, name))}
        values: dict[str, Any] = {name: _field(name, value, position) for name, value in given.items()}
        if not isinstance(categories := item.categories or {}, Mapping):
            raise InputError(f"Review {position} has categories of type {type(categories).__name__}. Give a dict.")
        values["categories"] = {str(name): as_text(cell) for name, cell in categories.items() if not _is_missing(cell)}
        values["row"] = values.get("row") or position
        review = Review(**values)
    elif isinstance(item, str) or _is_missing(item):
        review = Review(text=str(item) if isinstance(item, str) else "", row=position)
    else:
        raise InputError(f"Review {position} is of type {type(item).__name__}. Give a string or a Review.")
    return skip_for_size("".join(review.fields().values()), review.source, review.row) or review


def _field(name: str, value: object, position: int) -> object:
    """A field in its declared type, from what a frame's row may hold: a Timestamp for a date, a number for an id."""
    if isinstance(value, str) and _READERS[name] is str:
        return value
    if name == "rating" and isinstance(value, Real) and math.isfinite(value):
        return float(value)
    is_scalar = isinstance(value, str | Number | datetime.date | os.PathLike) or type(value).__name__ == "datetime64"
    read = _READERS[name](as_text(value)) if is_scalar else None
    if read is None and not (is_scalar and (name == "language" or as_text(value) in ("", "NaT"))):
        raise InputError(f"Review {position} has the {name} {value!r:.60}, which cannot be read as one.")
    return read
