"""The one shape to which every format is brought: named columns, a sample, and a way to read all rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from comparand.reading.limits import HEAD_RECORDS, MAX_RECORD
from comparand.records import SkipReason

ABSENT = -1
"""In a list of wanted columns: no column, so an empty cell."""


class UnusableError(Exception):
    """Why a file cannot be read, worded to follow its name: "is empty."."""


@dataclass(frozen=True, slots=True)
class Fault:
    """A record that cannot be read."""

    detail: str
    reason: SkipReason = SkipReason.MALFORMED


@dataclass(slots=True)
class Tally:
    """What one pass over a file has met so far."""

    progress: float = 0.0
    replaced_bytes: int = 0
    repaired_rows: int = 0


Row = Sequence[object]
Rows = Callable[[Sequence[int], Tally], Iterator[Row | Fault]]
"""Starts a pass that gives, for each data record, the cells of the wanted columns. The first wanted is the text."""


@dataclass(frozen=True, slots=True)
class Table:
    format: str
    columns: list[str]
    sample: list[Row]
    """The first records, each with a cell for every column."""
    rows: Rows
    has_header: bool = True
    notes: list[str] = field(default_factory=list)


def first_records(records: Iterable[Row | Fault]) -> list[Row]:
    """The readable records among the first, within a bound on their size."""
    sample: list[Row] = []
    size = 0
    for record in islice(records, HEAD_RECORDS):
        if not isinstance(record, Fault):
            sample.append(record)
            size += len(record) + sum(len(cell) for cell in record if isinstance(cell, str))
            if size > MAX_RECORD:
                break
    return sample


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 25) -> str:
    """Names from a file, fit for a message: few, short and without control characters."""
    shown = ["".join(char if char.isprintable() else " " for char in name[:60]) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")
