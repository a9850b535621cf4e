"""The one shape to which every format is brought."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from comparand.reading.refusals import MAX_RECORD

HEAD_RECORDS = 500
EMPTY = "no content"
"""The format of a file with nothing in it but white space."""


@dataclass(frozen=True, slots=True)
class Malformed:
    """A record that cannot be read."""

    detail: str


@dataclass(slots=True)
class Stats:
    """What one pass over a file has met so far."""

    progress: float = 0.0
    replaced_bytes: int = 0
    repaired_rows: int = 0
    unreadable: Counter[str] = field(default_factory=Counter)
    """Dates and ratings that were left out, by role."""
    first_unreadable: dict[str, str] = field(default_factory=dict)
    date_order: str | None = None
    """A note on the first date whose day and month were not sure."""


Record = dict[str, object]


@dataclass(frozen=True, slots=True)
class Table:
    format: str
    columns: list[str]
    sample: list[Record]
    records: Callable[[Stats], Iterator[Record | Malformed]]
    """Starts a pass over the data records."""
    has_header: bool = True
    is_grid: bool = False
    """Whether a record should have a cell for every column."""
    labels: dict[str, str] = field(default_factory=dict)
    """A survey's question for each column, from a second header row."""
    notes: list[str] = field(default_factory=list)


def first_records(records: Iterable[Record | Malformed]) -> list[Record]:
    """The readable records among the first, within a bound on their size."""
    sample: list[Record] = []
    size = 0
    for record in islice(records, HEAD_RECORDS):
        if not isinstance(record, Malformed):
            sample.append(record)
            if (size := size + sum(len(str(cell)) + 10 for cell in record.values())) > MAX_RECORD:
                break
    return sample


def distinct_names(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for number, name in enumerate(names, 1):
        seen[name] += 1
        distinct.append(f"column {number}" if not name else name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
