"""Splitting lines into cells so that a stray quotation mark costs at most its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from comparand.reading.limits import MAX_RECORD
from comparand.reading.tables import Fault, Tally, UnusableError

NO_DELIMITER = "\x1f"
"""Stands in for the delimiter of a file that has one column."""

_MAX_REREAD = 10 * MAX_RECORD
_MAX_REPAIRED_LINE = 50_000
# What lies between a cell's own quotation marks: as little as will do, or only whole pairs of them.
_LOOSE_INSIDES = (r".*?(?<!\\)", r'[^"]*(?:"[^"]*"[^"]*)*?')


@dataclass(frozen=True, slots=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter."""
    width: int | None = None
    """The number of cells that a repaired row must have; None while that is unknown."""


def split_rows(lines: Iterator[str], dialect: Dialect, tally: Tally) -> Iterator[list[str] | Fault]:
    """The rows that are not blank."""
    blank = f"{dialect.delimiter} \t\r\n\x00\x1a\xa0\u3000\ufeff"
    if dialect.quoted:
        return _quoted_rows(lines, dialect, blank, tally)
    return (_split(line, dialect.delimiter) for line in lines if line.strip(blank))


def _split(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    return [line] if delimiter == NO_DELIMITER else line.split(delimiter)


def _quoted_rows(lines: Iterator[str], dialect: Dialect, blank: str, tally: Tally) -> Iterator[list[str] | Fault]:
    """Read as strict CSV. Where that fails, read the record's first line alone and go on from the next."""
    if csv.field_size_limit() < MAX_RECORD:
        csv.field_size_limit(MAX_RECORD)
    delimiter = dialect.delimiter
    ahead: deque[str] = deque()
    taken: list[str] = []
    reread = 0
    ended = False

    def feed() -> Iterator[str]:
        nonlocal ended
        size = 0
        while line := ahead.popleft() if ahead else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > MAX_RECORD:
                raise csv.Error
            yield line
        ended = True

    while True:
        ended = False
        try:
            for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=dialect.spaced, strict=True):
                if len(taken) > 1 and _swallows_rows(row, taken, dialect):
                    break
                # A lone "" is how a one-column file writes an empty review.
                if (row and row[0].strip(blank)) or "".join(row).strip(blank) or (len(row) == 1 and '"' in taken[0]):
                    yield [NO_DELIMITER.join(row)] if delimiter == NO_DELIMITER else row
                taken.clear()
            else:
                return
        except csv.Error:
            if ended and _is_cut_short(taken, dialect):
                raise UnusableError(
                    "is cut short: it ends inside a quoted cell. Export it again, or delete its last record."
                ) from None
        first, *rest = taken
        if (reread := reread + sum(len(line) + 100 for line in rest)) > _MAX_REREAD:
            raise UnusableError("has too many quotation marks that never close to tell its rows apart.")
        ahead.extendleft(reversed(rest))
        taken.clear()
        repaired = _repair(first, dialect)
        tally.repaired_rows += not isinstance(repaired, Fault)
        yield repaired


def _swallows_rows(row: list[str], lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines of one well-formed record are really rows, joined by two stray quotation marks."""
    width = dialect.width
    if width is None or width < 2 or (len(row) == width and (dialect.delimiter in ",;" or width < 3)):
        return False
    return all(line.count(dialect.delimiter) == width - 1 for line in lines)


def _is_cut_short(lines: list[str], dialect: Dialect) -> bool:
    if dialect.width is None or lines[-1].endswith(("\n", "\r")):
        return False
    return len(lines) == 1 or lines[-1].count(dialect.delimiter) < dialect.width - 1


def _repair(line: str, dialect: Dialect) -> list[str] | Fault:
    readings = [_split(line, dialect.delimiter)]
    if len(line) < _MAX_REPAIRED_LINE and dialect.delimiter != NO_DELIMITER:
        readings[:0] = (_loose_cells(line.rstrip("\r\n"), inside, dialect) for inside in _LOOSE_INSIDES)
    fitting = (cells for cells in readings if dialect.width in (None, len(cells)))
    return next(fitting, None) or Fault("a quotation mark does not close")


def _loose_cells(line: str, inside: str, dialect: Dialect) -> list[str]:
    """Cells whose inner quotation marks are bare or follow a backslash."""
    delimiter = re.escape(dialect.delimiter)
    cell = re.compile(rf' *"({inside})" *(?={delimiter}|$)|[^{delimiter}]*')
    cells: list[str] = []
    position = 0
    while position <= len(line) and len(cells) <= (dialect.width or 100) and (match := cell.match(line, position)):
        cells.append(match[0] if match[1] is None else match[1].replace('""', '"').replace('\\"', '"'))
        position = match.end() + 1
    return cells
