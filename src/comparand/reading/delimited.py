"""CSV, TSV and plain text."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from comparand.reading.cells import is_figure
from comparand.reading.grids import grid_table, named_header, usual_width
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_COLUMNS, MAX_RECORD, UnusableError, cut_short
from comparand.reading.streams import TextFile
from comparand.reading.tables import HEAD_RECORDS, Malformed, Stats, Table

_ONE_COLUMN = "\x1f"  # The csv module needs some delimiter.
# The first of equals wins, and the comma is last because it is also a decimal mark.
_NAMES = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma"}
_SPELLINGS = {name: delimiter for delimiter, name in _NAMES.items()} | {"\\t": "\t", "none": _ONE_COLUMN}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_HEAD_CHARS, _SNIFFED_CHARS = 4_000_000, 20_000
_TRIAL_LINES, _TRIAL_ROWS = 2_000, 100
_MAX_REPAIRED_LINE = 50_000


@dataclass(frozen=True, slots=True)
class _Dialect:
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """Whether a space follows each delimiter."""
    width: int = 0
    """Cells in a row; 0 while that is unknown."""


def delimited_table(file: TextFile, options: ReadOptions) -> Table:
    lines = list(_head(file.lines(Stats())))
    hint = _EXCEL_HINT.fullmatch(lines[0])
    first = 1 if hint else 0
    trial = lines[first:_TRIAL_LINES]
    named = options.delimiter if options.delimiter is not None else hint and hint[1]
    delimiter = _find_delimiter(trial, options) if named is None else _SPELLINGS.get(named.lower(), named)
    if len(delimiter) != 1 or delimiter in '"\r\n\x00':
        expected = "one character, or comma, semicolon, tab, pipe or none"
        raise UnusableError(f"cannot be split at {named!r}. Expected {expected}.", "delimiter")
    dialect, header = _dialect(trial, delimiter, options)
    format = f"CSV, {_NAMES.get(delimiter, repr(delimiter))}"
    if delimiter == _ONE_COLUMN:
        is_plain = ".txt" in file.path.name.lower() or options.delimiter or not dialect.quoted
        dialect = replace(dialect, quoted=bool(header is not None or options.header or not is_plain))
        format = "CSV, one column" if dialect.quoted else "text, one review a line"

    def grid(stats: Stats) -> Iterator[list[str] | Malformed]:
        return _rows(islice(file.lines(stats), first, None), dialect, stats)

    head = list(islice(_rows(iter(lines[first:]), dialect, Stats()), HEAD_RECORDS))
    return grid_table(grid, head, format, options, delimiter)


def _head(lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        yield line
        if (size := size + len(line) + 100) > _HEAD_CHARS:
            return


def _trial(lines: list[str], dialect: _Dialect) -> tuple[list[list[str]], int]:
    """The first rows, and how many of them are not strict CSV."""
    stats = Stats()
    rows = islice(_rows(iter(lines), dialect, stats), _TRIAL_ROWS)
    return [row[: MAX_COLUMNS + 1] for row in rows if not isinstance(row, Malformed)], stats.repaired_rows


def _find_delimiter(lines: list[str], options: ReadOptions) -> str:
    import clevercsv  # slow to import

    sample = "".join(lines)[:_SNIFFED_CHARS].replace("\x00", "")
    found = clevercsv.Detector().detect(sample, delimiters=list(_NAMES))
    return found.delimiter if found and found.delimiter and _is_table(lines, found.delimiter, options) else _ONE_COLUMN


def _is_table(lines: list[str], delimiter: str, options: ReadOptions) -> bool:
    """Whether the delimiter gives columns, and is not just the punctuation of one review a line."""
    dialect, header = _dialect(lines, delimiter, options)
    if dialect.width < 2:
        return False
    rows = _trial(lines, replace(dialect, width=0))[0][header:]
    regular = [row for row in rows if len(row) == dialect.width]
    share = len(regular) / max(len(rows), 1)
    if header is not None:  # "Love, love, love it" begins with a word that is also a column's name.
        return share >= 0.8 or not dialect.spaced
    if any(sum(map(is_figure, cells)) > 0.8 * len(cells) for cells in zip(*(regular[1:] or regular), strict=True)):
        return share >= 0.6
    later_cells = [cell for row in regular for cell in row[1:]]
    as_in_prose = delimiter in ",;" and 2 * sum(cell.startswith(" ") for cell in later_cells) >= len(later_cells)
    return len(regular) > 1 and share > 0.9 and not as_in_prose


def _dialect(lines: list[str], delimiter: str, options: ReadOptions) -> tuple[_Dialect, int | None]:
    """How the lines are written if this is their delimiter, and the position of a header of known names."""
    rows, broken = _trial(lines, _Dialect(delimiter))
    header = named_header(rows, options)
    width = usual_width(rows) if header is None else len(rows[header])
    # Database dumps write tabs and pipes with no quoting, so that a quotation mark is part of the text.
    body = [line for line in lines if delimiter in line]
    unquoted = (
        delimiter not in ",;"
        and all(line.count(delimiter) == width - 1 for line in body)
        and sum('""' in line or line.startswith('"') for line in body) < broken
    )
    spaced = header is not None and width > 1 and all(cell.startswith(" ") for cell in rows[header][1:])
    return _Dialect(delimiter, not unquoted, spaced, width), header


def _rows(lines: Iterator[str], dialect: _Dialect, stats: Stats) -> Iterator[list[str] | Malformed]:
    """The rows that are not blank. Where a record is not strict CSV, its first line is read alone."""
    delimiter = dialect.delimiter
    blank = f"{delimiter} \t\r\n\x00\x1a\xa0\u3000"
    if not dialect.quoted:
        yield from (line.rstrip("\r\n").split(delimiter) for line in lines if line.strip(blank))
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    ahead: deque[str] = deque()
    taken: list[str] = []
    reread = 0

    def feed() -> Iterator[str]:
        size = 0
        while size <= MAX_RECORD and (line := ahead.popleft() if ahead else next(lines, "")):
            size = size + len(line) if taken else 0
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=dialect.spaced, strict=True):
                if len(taken) > 1 and _swallows_rows(row, taken, dialect):
                    break
                # A lone "" is how a one-column file writes an empty review.
                if "".join(row).strip(blank) or (len(row) == 1 and '"' in taken[0]):
                    yield row
                taken.clear()
            else:
                return
        except csv.Error as error:
            is_partial = len(taken) == 1 or taken[-1].count(delimiter) < dialect.width - 1
            if "end of data" in str(error) and dialect.width and is_partial and not taken[-1].endswith(("\n", "\r")):
                raise cut_short("it ends inside a quoted cell") from None
        first, *rest = taken
        if (reread := reread + sum(len(line) + 100 for line in rest)) > 10 * MAX_RECORD:
            raise UnusableError("has too many quotation marks that never close to tell its rows apart.")
        ahead.extendleft(reversed(rest))
        taken.clear()
        cells = _loose_cells(first.rstrip("\r\n"), dialect)
        stats.repaired_rows += bool(cells)
        yield cells or Malformed("a quotation mark does not close")


def _swallows_rows(row: list[str], lines: list[str], dialect: _Dialect) -> bool:
    """Whether the lines of one well-formed record are really rows, joined by two stray quotation marks."""
    width = dialect.width
    if width < 2 or (len(row) == width and (dialect.delimiter in ",;" or width < 3)):
        return False
    return all(line.count(dialect.delimiter) == width - 1 for line in lines)


def _loose_cells(line: str, dialect: _Dialect) -> list[str] | None:
    """The cells of a line whose quotation marks are bare or follow a backslash, if they fit the table."""
    readings = [line.split(dialect.delimiter)]
    if len(line) < _MAX_REPAIRED_LINE and dialect.delimiter != _ONE_COLUMN:
        sign = re.escape(dialect.delimiter)
        for inside in (r'[^"]*(?:"[^"]*"[^"]*)*?', r".*?(?<!\\)"):  # whole pairs of marks, or as little as will do
            found = re.findall(rf' *"({inside})" *{sign}|([^{sign}]*){sign}', line + dialect.delimiter)
            readings.insert(0, [bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in found])
    return next((cells for cells in readings if dialect.width in (0, len(cells))), None)
