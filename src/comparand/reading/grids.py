"""Rows of cells, from a delimited file or a sheet, to a table: banners, the header and ragged rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from comparand.reading.cells import as_label, as_text, is_figure, word_count
from comparand.reading.names import is_column_name, is_question, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_COLUMNS, UnusableError, counted
from comparand.reading.samples import QUESTION_NUMBER
from comparand.reading.tables import Malformed, Record, Stats, Table, distinct_names, first_records

Row = Sequence[object]
Grid = Callable[[Stats], Iterator[Row | Malformed]]
"""Starts a pass over every row that is not blank."""

_MAX_BANNER_ROWS = 30
_SURVEY_HEADING = re.compile(r'\{"ImportId":.*|Open-Ended Response')  # Qualtrics and SurveyMonkey


def grid_table(
    grid: Grid, head: Sequence[Row | Malformed], format: str, options: ReadOptions, delimiter: str | None = None
) -> Table:
    """The table in `grid`, whose first rows are `head`."""
    rows = [[] if isinstance(row, Malformed) else [as_text(cell).strip() for cell in row] for row in head]
    if not any(rows):
        raise UnusableError("has no rows.")
    start = _find_header(rows, options)
    header = [] if start is None else rows[start]
    below = rows[0 if start is None else start + 1 :]
    depths = [depth for depth, row in enumerate(below[:2], 1) if _is_heading(row, header, below, depth)]
    headings = below[: max(depths)] if depths and not any(map(is_figure, below[0])) else []
    skipped = len(rows) - len(below) + len(headings)
    if max(usual_width(below), len(header)) > MAX_COLUMNS:
        raise UnusableError(f"has more than {MAX_COLUMNS:,} columns, which is the limit.")
    names = distinct_names([""] * _has_row_labels(header, below) + header or [""] * usual_width(rows))
    # Unquoted delimiters in a last column of text can be put back.
    rejoin = delimiter if header and name_score("text", names[-1]) else None

    def records(cells: Iterable[Row | Malformed], stats: Stats) -> Iterator[Record | Malformed]:
        for row in islice(cells, skipped, None):
            if isinstance(row, Malformed):
                yield row
            elif len(row) <= len(names) or not any(as_text(cell).strip() for cell in row[len(names) :]):
                if not _repeats(row, header):
                    yield dict(zip(names, row, strict=False))
            elif rejoin:
                stats.repaired_rows += 1
                last = len(names) - 1
                yield dict(zip(names, [*row[:last], rejoin.join(map(as_text, row[last:]))], strict=True))
            else:
                yield Malformed(f"{counted(len(row), 'cell')} where the table has {len(names)}")

    return Table(
        format,
        names,
        first_records(records(head, Stats())),
        lambda stats: records(grid(stats), stats),
        has_header=bool(header),
        is_grid=True,
        labels=dict(zip(names, headings[0], strict=False)) if headings else {},
        notes=[f"Passed over {counted(start, 'row')} above the header."] if start else [],
    )


def _repeats(row: Row, header: list[str]) -> bool:
    """Whether a row is the header again, as in files that were joined end to end."""
    return len(header) > 1 and row[-1] == header[-1] and [as_text(cell).strip() for cell in row] == header


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if row)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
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
    most_words = 3 if cell.endswith((".", "!", "。", "！")) else 12
    return "?" not in cell and "？" not in cell and word_count(cell) > most_words


def _looks_like_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row of unknown words differs in kind from the rows under it."""
    cells = [cell for cell in row if cell]
    if cells == list(map(str, range(len(cells)))) or all(map(QUESTION_NUMBER.fullmatch, cells)):  # pandas, or a survey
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
    return prose_below and not repeats and all(word_count(cell) <= 2 or is_question(cell) for cell in cells)


def _has_row_labels(header: list[str], rows: Sequence[Sequence[str]]) -> bool:
    """R numbers the rows in a first column that the header leaves out."""
    return len(rows) > 1 and all(
        len(row) == len(header) + 1 and row[0] == str(number) and row[-1] for number, row in enumerate(rows[:3], 1)
    )


def _is_heading(row: list[str], header: list[str], below: Sequence[Sequence[str]], depth: int) -> bool:
    """Whether a row under the header is one more header row, as survey tools write them."""
    if not header or any(map(is_figure, row)):
        return False
    pairs = list(zip(row, header, strict=False))
    asks = depth == 1 and any(QUESTION_NUMBER.fullmatch(name) and is_question(cell) for cell, name in pairs)
    repeated = sum(cell.replace(" ", "").lower() == name.replace(" ", "").lower() for cell, name in pairs if cell)
    columns = zip(row, *(other for other in below[2:22] or below[1:] if len(other) == len(row)), strict=True)
    over_figures = [cell for cell, *rest in columns if any(rest) and all(map(is_figure, filter(None, rest)))]
    words = [cell for cell in over_figures if as_label(cell) and not re.search(r"\d", cell)]
    is_named = repeated or any(map(is_question, row)) or sum(map(is_column_name, row)) > 1
    # SurveyMonkey leaves the respondent's id and dates blank, and writes "Response" over each scale.
    is_labels = len(words) == len(list(filter(None, over_figures))) > 0 and not any(row[:2] + over_figures[:2])
    is_words = len(words) == len(over_figures) > 1 and bool(is_named)
    return repeated > 1 or asks or is_labels or is_words or any(map(_SURVEY_HEADING.fullmatch, row))
