"""Choosing the column for each part of a review: by the options, then by name, then by content."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from comparand.reading.cells import as_label, is_code, is_wording, word_count
from comparand.reading.dates import DayAndMonth, read_date
from comparand.reading.names import ROLES, STRONG, may_hold, name_score
from comparand.reading.options import ReadOptions
from comparand.reading.ratings import read_rating
from comparand.reading.tables import Table, UnusableError, listed
from comparand.reading.vocabulary import words_of

WORDED_ROLES = ("text", "title", "pros", "cons")

_JUDGED_VALUES = 60
_TOO_CLOSE = 1
_PROSE_WORDS = 2.5


@dataclass
class Choice:
    positions: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Column:
    def __init__(self, table: Table, position: int) -> None:
        self._table = table
        self.position = position
        self.name = table.columns[position]

    @cached_property
    def values(self) -> list[str]:
        """Some of the values that are not empty, from all over the sample."""
        values = [label for row in self._table.sample if (label := as_label(row[self.position]))]
        return values[:: len(values) // _JUDGED_VALUES + 1]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in self.values) > len(self.values)

    @cached_property
    def wording(self) -> float:
        """Words in an average cell, where repeats and figures count for nothing."""
        words = sum(word_count(value) for value in set(self.values) if is_wording(value))
        return words / max(len(self.values), 1)


def choose_columns(table: Table, options: ReadOptions) -> Choice:
    """The position of the column for each role that has one."""
    given = options.columns()
    choice = Choice({role: found for role, name in given.items() if (found := _find(table, role, name)) is not None})
    columns = [_Column(table, position) for position in range(len(table.columns))]

    def free() -> list[_Column]:
        return [column for column in columns if column.position not in choice.positions.values()]

    def take(role: str, column: _Column | None) -> None:
        if column is not None:
            choice.positions[role] = column.position

    def is_open(role: str) -> bool:
        return role not in given and role not in choice.positions

    for role in filter(is_open, ROLES):
        take(role, _by_name(role, free()))
    if is_open("date"):
        take("date", _dates_by_content(free()))
    if is_open("rating"):
        take("rating", _ratings_by_content(free(), table.has_header))
    if is_open("text") and not {"pros", "cons"} & choice.positions.keys():
        take("text", _text_by_content(free()))
    worded = [columns[choice.positions[role]] for role in WORDED_ROLES if role in choice.positions]
    if not worded:
        raise UnusableError(f"has no review column among: {listed(table.columns)}. Name it with --text-column.")
    if "id" not in given and "id" in choice.positions and _is_shared(columns[choice.positions["id"]], worded[0]):
        del choice.positions["id"]

    if is_open("product") and (codes := [column.name for column in free() if _holds_product_codes(column)]):
        choice.notes.append(
            f"Column {listed(codes[:1])} holds codes, not product names, and is not used. "
            "Name the product with --product, or use the codes with --product-column."
        )
    unread = [column.name for column in free() if may_hold("text", column.name) and column.wording >= 5]
    if unread and "text" not in given:
        choice.notes.append(f"Text in other columns is not read: {listed(unread)}. See --text-column.")
    return choice


def _find(table: Table, role: str, name: str) -> int | None:
    """The column that an option names."""
    if name in table.columns:
        return table.columns.index(name)
    folded = name.strip().casefold()
    if folded == "none":
        return None
    names = [column.casefold() for column in table.columns]
    if folded in names:
        return names.index(folded)
    if folded.isdecimal() and len(folded) < 6 and 1 <= int(folded) <= len(names):
        return int(folded) - 1
    nested = [position for position, column in enumerate(names) if folded in column.split(".")]
    if len(nested) == 1:
        return nested[0]
    raise UnusableError(f"has no column {name!r} for --{role}-column. Its columns are: {listed(table.columns)}.")


def _by_name(role: str, columns: list[_Column]) -> _Column | None:
    scores = {
        column: score + _content_score(role, column, score)
        for column in columns
        if (score := name_score(role, column.name))
    }
    ranked = sorted((column for column in scores if scores[column] > 0), key=lambda column: -scores[column])
    if role == "text" and ranked:
        best = ranked[0]
        rivals = [other for other in ranked if scores[best] - scores[other] <= _TOO_CLOSE]
        if any(other.values and other.values != best.values for other in rivals[1:]) and best.values:
            raise _undecided(rivals)
    return ranked[0] if ranked else None


def _content_score(role: str, column: _Column, name_fit: int) -> float:
    """What a column's values take off the score of its name."""
    if not column.values:
        return -6
    # A column that is plainly named for dates or ratings is kept, so that its unreadable values are reported.
    misfit = -8 if name_fit > STRONG else -20
    if role in WORDED_ROLES:
        if not any(map(is_wording, column.values)):
            return -20
        is_a_label = column.wording <= 1 or (len(column.values) > 1 and len(set(column.values)) == 1)
        return misfit if not column.mostly(is_wording) else -3 if is_a_label else 0
    if role == "date":
        if not column.mostly(read_date):
            return misfit
        return -1.5 if any(isinstance(read_date(value), DayAndMonth) for value in column.values) else 0
    if role == "rating":
        return 0 if column.mostly(lambda value: _rates_up_to(10, value)) else misfit
    if role == "product":
        is_a_name = not column.mostly(is_code) and (column.mostly(is_wording) or name_fit > STRONG)
        return 0 if is_a_name and not column.mostly(lambda value: "://" in value) else -20
    return 0


def _rates_up_to(highest: int, value: str) -> bool:
    rating = read_rating(value)
    return rating is not None and rating <= highest


def _text_by_content(columns: list[_Column]) -> _Column | None:
    if len(columns) == 1 and may_hold("text", columns[0].name) and columns[0].mostly(is_wording):
        return columns[0]
    prose = [column for column in columns if may_hold("text", column.name) and column.wording >= _PROSE_WORDS]
    prose.sort(key=lambda column: -column.wording)
    rivals = [column for column in prose if 2 * column.wording > prose[0].wording]
    if len(rivals) > 1:
        raise _undecided(rivals)
    return prose[0] if prose else None


def _dates_by_content(columns: list[_Column]) -> _Column | None:
    def is_date(value: str) -> bool:  # bare numbers could be anything, and 8.9.14 is a version
        has_year = any(century in value for century in ("19", "20"))
        return (
            has_year
            and 8 <= len(value) <= 35
            and word_count(value) < 7
            and not value.isdigit()
            and bool(read_date(value))
        )

    found = [column for column in columns if may_hold("date", column.name) and column.mostly(is_date)]
    return found[0] if found else None


def _ratings_by_content(columns: list[_Column], has_header: bool) -> _Column | None:
    def fits(column: _Column) -> bool:
        values = column.values
        counts_rows = len(values) > 2 and values in ([str(n + first) for n in range(len(values))] for first in (0, 1))
        if counts_rows or not all(len(value) < 25 and _rates_up_to(5, value) for value in values):
            return False
        says_stars = column.mostly(lambda value: any(sign in value for sign in ("out of", "star", "★", "星")))
        return says_stars or (not has_header and column.mostly(lambda value: len(value) < 4 and read_rating(value)))

    found = [column for column in columns if may_hold("rating", column.name) and column.wording < 5 and fits(column)]
    return found[0] if len(found) == 1 and len(columns) > 1 else None


def _is_shared(ids: _Column, texts: _Column) -> bool:
    """Whether many different reviews have the same id, which then is the product's."""
    return 2 * len(set(ids.values)) < min(len(set(texts.values)), len(ids.values))


def _holds_product_codes(column: _Column) -> bool:
    words = set(words_of(column.name))
    return (
        bool(words & {"product", "app", "code"})
        and words <= {"product", "app", "code", "id", "name"}
        and column.mostly(is_code)
    )


def _undecided(columns: list[_Column]) -> UnusableError:
    names = listed([column.name for column in columns])
    return UnusableError(f"has more than one column that could be the review: {names}. Choose with --text-column.")
