"""CSV, TSV and plain text. `csv.Sniffer` is misled by prose, so each delimiter is tried and judged by its table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from comparand.reading.cells import is_figure
from comparand.reading.grids import grid_table, named_header, usual_width
from comparand.reading.limits import HEAD_CHARS, HEAD_RECORDS, MAX_COLUMNS
from comparand.reading.options import ReadOptions
from comparand.reading.quoting import NO_DELIMITER, Dialect, split_rows
from comparand.reading.streams import TextFile
from comparand.reading.tables import Fault, Table, Tally, UnusableError

_DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_SPELLINGS = {**_DELIMITERS, "\\t": "\t", "none": NO_DELIMITER}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_TRIAL_ROWS = 100


def delimited_table(file: TextFile, options: ReadOptions) -> Table:
    lines = list(_bounded(file.lines(Tally())))
    hint = _EXCEL_HINT.fullmatch(lines[0])
    skipped = 1 if hint else 0
    lines = lines[skipped:]
    named = options.delimiter if options.delimiter is not None else hint and hint[1]
    delimiter = _find_delimiter(lines, options) if named is None else _named_delimiter(named)
    dialect = _dialect(lines, delimiter, options, is_txt=".txt" in file.path.name.lower())

    grid = partial(_rows, file, dialect, skipped)
    head = list(
        islice(split_rows(_bounded(islice(file.lines(Tally()), skipped, None), 4), dialect, Tally()), HEAD_RECORDS)
    )
    if delimiter == NO_DELIMITER:
        return grid_table(grid, head, "CSV, one column" if dialect.quoted else "text, one review a line", options)
    name = next((name for name, char in _DELIMITERS.items() if char == delimiter), repr(delimiter))
    return grid_table(grid, head, f"CSV, {name}", options, delimiter)


def _rows(file: TextFile, dialect: Dialect, skipped: int, tally: Tally) -> Iterator[list[str] | Fault]:
    return split_rows(islice(file.lines(tally), skipped, None), dialect, tally)


def _bounded(lines: Iterator[str], heads: int = 1) -> Iterator[str]:
    size = 0
    for line in lines:
        yield line
        if (size := size + len(line) + 100) > heads * HEAD_CHARS:
            return


def _named_delimiter(name: str) -> str:
    delimiter = _SPELLINGS.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n\x00':
        raise UnusableError(
            f"cannot be split at {name!r}. Give --delimiter one character, or comma, semicolon, tab, pipe or none."
        )
    return delimiter


def _trial(lines: list[str], dialect: Dialect) -> tuple[list[list[str]], int]:
    """The first rows, and how many of them are not strict CSV."""
    tally = Tally()
    rows = islice(split_rows(iter(lines), dialect, tally), _TRIAL_ROWS)
    return [row[: MAX_COLUMNS + 1] for row in rows if not isinstance(row, Fault)], tally.repaired_rows


def _find_delimiter(lines: list[str], options: ReadOptions) -> str:
    merits = {
        delimiter: merit
        for delimiter in _DELIMITERS.values()
        if any(delimiter in line for line in lines) and (merit := _merit(lines, delimiter, options))
    }
    return max(merits, key=merits.__getitem__, default=NO_DELIMITER)


def _merit(lines: list[str], delimiter: str, options: ReadOptions) -> tuple[bool, float] | None:
    """Whether the delimiter gives a known header, and how regular a table; None if it gives no table."""
    rows, _ = _trial(lines, Dialect(delimiter))
    start = named_header(rows, options)
    if start is not None:
        width = len(rows[start])
        spaced = _is_spaced(rows[start])
        body = (_trial(lines, Dialect(delimiter, spaced=True))[0] if spaced else rows)[start:]
        share = sum(len(row) == width for row in body) / max(len(body), 1)
        # "Love, love, love it" begins with a word that is also a column's name.
        return None if width == 1 or (spaced and share < 0.8) else (True, share)
    width = usual_width(rows)
    regular = [row for row in rows if len(row) == width]
    if width < 2 or len(regular) < 0.6 * len(rows):
        return None
    share = len(regular) / len(rows)
    columns = list(zip(*(regular[1:] or regular), strict=True))
    if any(sum(map(is_figure, column)) > 0.8 * len(column) for column in columns):
        return False, 1 + share
    # Sentences have their commas too, but with a space after them, and seldom the same number.
    later_cells = [cell for row in regular for cell in row[1:]]
    as_in_prose = delimiter in ",;" and 2 * sum(cell.startswith(" ") for cell in later_cells) >= len(later_cells)
    return (False, share) if share > 0.9 and len(rows) > 1 and not as_in_prose else None


def _is_spaced(header: list[str]) -> bool:
    return len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])


def _dialect(lines: list[str], delimiter: str, options: ReadOptions, *, is_txt: bool) -> Dialect:
    dialect = Dialect(delimiter)
    rows, broken = _trial(lines, dialect)
    start = named_header(rows, options)
    if delimiter == NO_DELIMITER:
        has_header = start is not None or bool(options.header)
        is_csv = has_header or not (broken or is_txt or options.delimiter)
        return replace(dialect, quoted=is_csv, width=1)
    width = usual_width(rows) if start is None else len(rows[start])
    spaced = start is not None and _is_spaced(rows[start])
    # Database dumps write tabs and pipes with no quoting, so that a quotation mark is part of the text.
    body = [line for line in lines if delimiter in line]
    never_quotes = (
        delimiter not in ",;"
        and broken > 0
        and all(line.count(delimiter) == width - 1 for line in body)
        and sum('""' in line or line.startswith('"') for line in body) < broken
    )
    return Dialect(delimiter, not never_quotes, spaced, width)
