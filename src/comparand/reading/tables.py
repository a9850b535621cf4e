"""The one shape to which every format is brought, and the limits on it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

MAX_REVIEW = 200_000
"""Characters in a review's parts together. A longer review is skipped."""
MAX_RECORD = 8_000_000
"""Characters in one line or record, after decompression. A longer one ends the reading."""
MAX_DEPTH = 100
MAX_COLUMNS = 5_000
HEAD_RECORDS = 500


class UnusableError(Exception):
    """Why a file cannot be read, worded to follow its name ("is empty."), and the option that would help."""

    def __init__(self, cause: str, option: str | None = None) -> None:
        super().__init__(cause)
        self.option = option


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


def too_deep() -> UnusableError:
    return UnusableError(f"is nested more than {MAX_DEPTH} levels deep, which is the limit.")


def too_long() -> UnusableError:
    return UnusableError(f"has a line or record of more than {MAX_RECORD:,} characters, which is the limit.")


def cut_short(sign: str) -> UnusableError:
    return UnusableError(f"is cut short: {sign}. Download or export it again.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 25) -> str:
    """Names from a file, fit for a message: few, short and without control characters."""
    shown = ["".join(char if char.isprintable() else " " for char in name[:60]) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")
