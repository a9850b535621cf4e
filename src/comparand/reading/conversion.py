"""A table's rows to reviews."""

import datetime
from collections import Counter
from collections.abc import Iterator

from comparand.reading.cells import as_id, as_label, as_text
from comparand.reading.columns import WORDED_ROLES, choose_columns
from comparand.reading.dates import DayAndMonth, read_date, without_time
from comparand.reading.limits import HEAD_RECORDS, MAX_REVIEW
from comparand.reading.options import ReadOptions
from comparand.reading.ratings import read_rating
from comparand.reading.tables import ABSENT, Fault, Table, Tally, counted
from comparand.records import Review, Skipped, SkipReason

_ROLES = (*WORDED_ROLES, "product", "date", "rating", "id", "version")
_CACHED_VALUES = 20_000


class Converter:
    """Chooses a table's columns, then reads its reviews any number of times."""

    def __init__(self, table: Table, options: ReadOptions, source: str | None) -> None:
        choice = choose_columns(table, options)
        positions = choice.positions
        self.mapping = {role: table.columns[positions[role]] for role in _ROLES if role in positions}
        self.notes = table.notes + choice.notes
        worded = [positions[role] for role in WORDED_ROLES if role in positions]
        self._sample_has_text = any(as_text(row[position]).strip() for row in table.sample for position in worded)
        self._source = source
        self._rows = table.rows
        self._wanted = [positions.get(role, ABSENT) for role in _ROLES]
        self._date_position = positions.get("date", ABSENT)
        self._day_first = options.day_first
        self._order_sought = options.day_first is not None

    def has_text(self) -> bool:
        """False if the table is short enough to look through at once, and no record in it has any text."""
        if self._sample_has_text:
            return True
        for count, cells in enumerate(self._rows(self._wanted, Tally()), 1):
            if count > HEAD_RECORDS or (not isinstance(cells, Fault) and "".join(map(as_text, cells[:4])).strip()):
                return True
        return False

    def records(self, tally: Tally, notes: list[str]) -> Iterator[Review | Skipped]:
        """One result for each data record. `notes` receives what the user should know once the last is given."""
        source = self._source
        values = _Values(self)
        for row, cells in enumerate(self._rows(self._wanted, tally), 1):
            if isinstance(cells, Fault):
                yield Skipped(source, row, cells.reason, cells.detail)
                continue
            text, title, pros, cons, product, date, rating, review_id, version = cells
            if not (type(text) is type(title) is type(pros) is type(cons) is str):
                text, title, pros, cons = as_text(text), as_text(title), as_text(pros), as_text(cons)
            if len(text) + len(title) + len(pros) + len(cons) > MAX_REVIEW:
                yield Skipped(source, row, SkipReason.TOO_LONG, f"more than {MAX_REVIEW:,} characters")
            elif not (text.strip() or title.strip() or pros.strip() or cons.strip()):
                yield Skipped(source, row, SkipReason.EMPTY)
            else:
                yield Review(
                    text=text,
                    title=title,
                    pros=pros,
                    cons=cons,
                    source=source,
                    row=row,
                    review_id=None if review_id == "" else as_id(review_id),
                    product=None if product == "" else as_label(product),
                    date=None if date == "" else values.date(date, row),
                    rating=None if rating == "" else values.rating(rating, row),
                    version=None if version == "" else as_label(version),
                )
        tally.progress = 1.0
        if tally.replaced_bytes:
            notes.append(
                f"Replaced {counted(tally.replaced_bytes, 'invalid byte')}. If the text looks wrong, give --encoding."
            )
        if tally.repaired_rows:
            notes.append(f"Read {counted(tally.repaired_rows, 'row')} with stray quotation marks or delimiters.")
        notes += values.notes()

    def day_first(self) -> bool | None:
        """The order of day and month: as told, else from the first date in the column that has only one reading."""
        if not self._order_sought:
            self._order_sought = True
            seen: set[str] = set()
            for cells in self._rows([self._wanted[0], self._date_position], Tally()):
                if isinstance(cells, Fault) or (text := without_time(as_text(cells[1]))) in seen:
                    continue
                if len(seen) < _CACHED_VALUES and len(text) < 100:
                    seen.add(text)
                date = read_date(text)
                if isinstance(date, DayAndMonth) and date.settles() is not None:
                    self._day_first = date.settles()
                    break
        return self._day_first


class _Values:
    """Reads the dates and ratings of one pass, each distinct value once, and keeps count of the doubtful ones."""

    def __init__(self, converter: Converter) -> None:
        self._converter = converter
        self._dates: dict[str, datetime.date] = {}
        self._ratings: dict[str, float] = {}
        self._unreadable: Counter[str] = Counter()
        self._first_unreadable: dict[str, str] = {}
        self._order_note: str | None = None

    def date(self, cell: object, row: int) -> datetime.date | None:
        text = as_text(cell)
        key = without_time(text)
        if known := self._dates.get(key):
            return known
        date = read_date(key)
        if isinstance(date, DayAndMonth):
            date = self._in_order(date, text, row)
        if date is None:
            self._count_unreadable("date", text, row)
        elif len(self._dates) < _CACHED_VALUES:
            self._dates[key] = date
        return date

    def rating(self, cell: object, row: int) -> float | None:
        text = as_text(cell)
        rating = self._ratings.get(text)
        if rating is None:
            rating = read_rating(text)
            if rating is None:
                self._count_unreadable("rating", text, row)
            elif len(self._ratings) < _CACHED_VALUES:
                self._ratings[text] = rating
        return rating

    def notes(self) -> list[str]:
        notes = [
            f"Left out {counted(count, f'unreadable {role}')}, first {self._first_unreadable[role]}. "
            f"See --{role}-column."
            for role, count in self._unreadable.items()
        ]
        return [*notes, self._order_note] if self._order_note else notes

    def _in_order(self, date: DayAndMonth, text: str, row: int) -> datetime.date | None:
        day_first, forced = self._converter.day_first(), date.settles()
        doubt = None
        if day_first is None:
            day_first, doubt = date.usually_day_first, "No date settles whether the day or the month comes first"
        elif forced not in (None, day_first):
            day_first, doubt = not day_first, "The dates are not all in the same order"
        chosen = date.day_first if day_first else date.month_first
        if doubt and not self._order_note:
            self._order_note = f"{doubt}: {text!r} in row {row} is read as {chosen}. See --day-first and --month-first."
        return chosen

    def _count_unreadable(self, role: str, text: str, row: int) -> None:
        if as_label(text):
            self._unreadable[role] += 1
            self._first_unreadable.setdefault(role, f"{text[:40]!r} in row {row}")
