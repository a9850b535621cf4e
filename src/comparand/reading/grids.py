"""Rows of cells, from a delimited file or a sheet, to a table: banners, the header and ragged rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import itemgetter

from comparand.reading.cells import as_text, is_figure, word_count
from comparand.reading.limits import MAX_COLUMNS
from comparand.reading.names import is_column_name, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.tables import Fault, Row, Table, Tally, UnusableError, counted, first_records

Grid = Callable[[Tally], Iterator[Row | Fault]]
"""Starts a pass over every row that is not blank."""

_MAX_BANNER_ROWS = 30


@dataclass(frozen=True, slots=True)
class _Layout:
    skipped: int
    header: list[str] | None
    width: int
    delimiter: str | None


def grid_table(
    grid: Grid, head: Sequence[Row | Fault], format: str, options: ReadOptions, delimiter: str | None = None
) -> Table:
    """The table in `grid`, whose first rows are `head`."""
    rows = [[] if isinstance(row, Fault) else [as_text(cell).strip() for cell in row] for row in head]
    if not any(rows):
        raise UnusableError("has no rows.")
    start = find_header(rows, options)
    width = usual_width(rows[start or 0 :])
    if max(width, len(rows[start or 0])) > MAX_COLUMNS:
        raise UnusableError(f"has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if start is None:
        names = [""] * width
        layout = _Layout(0, None, width, None)
    else:
        names = rows[start]
        if _has_row_labels(names, rows[start + 1 :]):
            names = ["", *names]
        ends_in_text = name_score("text", names[-1]) > 0
        layout = _Layout(start + 1, rows[start], len(names), delimiter if ends_in_text else None)
    sample = first_records(_records(iter(head), layout, range(layout.width), Tally()))
    notes = [f"Passed over {counted(start, 'row')} above the header."] if start else []
    return Table(format, _distinct(names), sample, partial(_rows, grid, layout), start is not None, notes)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if row)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """The position of the row of column names, if there is one."""
    if options.header is False:
        return None
    if (start := named_header(rows, options)) is not None:
        return start
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    start = next(index for index, count in enumerate(filled) if count >= max(1, min(usual, 2)) or count == max(filled))
    return start if options.header or _looks_like_header(rows[start], rows[start + 1 :]) else None


def named_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """The row among the first with the most names that are known, or that the options give."""
    given = {name.strip().casefold() for name in options.columns().values() if not name.isdigit()} - {"none"}
    filled = [sum(map(bool, row)) for row in rows]
    one_column = max(filled, default=0) == 1
    best, most = None, 0
    for index, row in enumerate(rows[: 3 if one_column else _MAX_BANNER_ROWS]):
        cells = [cell.strip() for cell in row[:MAX_COLUMNS] if cell]
        known = len({cell.casefold() for cell in cells if cell.casefold() in given or is_column_name(cell)})
        if known < 3 and any(_is_sentence(cell) and cell.casefold() not in given for cell in cells):
            continue
        if one_column:
            is_header = any(cell.casefold() in given or is_column_name(cell, "text") for cell in cells)
        else:
            # A lone known word may be a review ("Feedback") or a banner's label ("App: Spotify").
            widest_so_far = all(count < len(cells) for count in filled[:index])
            fills_the_table = 2 * len(cells) > max(filled) or (index == 0 and len(row) == usual_width(rows))
            is_header = known > 1 or (widest_so_far and fills_the_table and not any(map(is_figure, cells)))
        if is_header and known > most:
            best, most = index, known
    return best


def _is_sentence(cell: str) -> bool:
    """Whether a cell is too wordy for a column name. A survey's questions are names."""
    words = word_count(cell)
    return (
        "?" not in cell and "？" not in cell and (words > 12 or (words > 3 and cell.endswith((".", "!", "。", "！"))))
    )


def _looks_like_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row of unknown words differs in kind from the rows under it."""
    cells = [cell for cell in row if cell]
    if cells == [str(number) for number in range(len(cells))]:  # the names that pandas makes up
        return True
    if not below or any(map(is_figure, cells)):
        return False
    if len(cells) == 1 and all(sum(map(bool, other)) <= 1 for other in below):
        return re.fullmatch(r"[a-z]+(_[a-z0-9]+)+", cells[0]) is not None
    columns = [[other[index] for other in below if other[index:] and other[index]] for index in range(len(row))]
    if any(name and column and all(map(is_figure, column[:20])) for name, column in zip(row, columns, strict=True)):
        return True
    repeats = any(name in column for name, column in zip(row, columns, strict=True))
    prose_below = any(column and sum(map(word_count, column)) >= 4 * len(column) for column in columns)
    return prose_below and not repeats and all(word_count(cell) <= 2 for cell in cells)


def _has_row_labels(header: list[str], rows: Sequence[Sequence[str]]) -> bool:
    """R numbers the rows in a first column that the header leaves out."""
    return len(rows) > 1 and all(
        len(row) == len(header) + 1 and row[0] == str(number) and row[-1] for number, row in enumerate(rows[:3], 1)
    )


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for number, name in enumerate(names, 1):
        seen[name] += 1
        distinct.append(f"column {number}" if not name else name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _rows(grid: Grid, layout: _Layout, wanted: Sequence[int], tally: Tally) -> Iterator[Row | Fault]:
    return _records(grid(tally), layout, wanted, tally)


def _records(
    rows: Iterator[Row | Fault], layout: _Layout, wanted: Sequence[int], tally: Tally
) -> Iterator[Row | Fault]:
    width, header = layout.width, layout.header
    pick = itemgetter(*wanted) if len(wanted) > 1 else lambda row: (row[wanted[0]],)
    last_name = header[-1] if header and width > 1 else None
    for row in islice(rows, layout.skipped, None):
        if isinstance(row, Fault):
            yield row
            continue
        # Files that were joined end to end repeat their header.
        if row[-1] == last_name and [as_text(cell).strip('\ufeff "') for cell in row] == header:
            continue
        if len(row) != width:
            if len(row) < width and len(row) > wanted[0]:
                row = [*row, *[""] * (width - len(row))]
            elif len(row) > width and not any(as_text(cell).strip() for cell in row[width:]):
                row = row[:width]
            elif len(row) > width and layout.delimiter:
                tally.repaired_rows += 1
                row = [*row[: width - 1], layout.delimiter.join(map(as_text, row[width - 1 :]))]
            else:
                yield Fault(f"{counted(len(row), 'cell')} where the table has {width}")
                continue
        yield pick([*row, ""])
