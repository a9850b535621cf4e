"""A table's records to reviews."""

import datetime
from collections.abc import Iterator
from functools import cached_property, lru_cache

from comparand.reading.cells import as_id, as_label, as_text, read_language, read_rating
from comparand.reading.columns import ID_IN_LINK, WORDED_ROLES, choose_columns
from comparand.reading.dates import DayAndMonth, read_date
from comparand.reading.options import ReadOptions
from comparand.reading.refusals import MAX_REVIEW, UnusableError, counted, listed
from comparand.reading.samples import as_category
from comparand.reading.tables import EMPTY, HEAD_RECORDS, Malformed, Record, Stats, Table
from comparand.records import Review, Skipped, SkipReason

# A column has few distinct values, so each is read once.
_cached = lru_cache(maxsize=20_000)
_rating, _language, _category = _cached(read_rating), _cached(read_language), _cached(as_category)


class ReviewTable:
    """A table with its columns chosen. Each iteration streams it anew, with a `Review` or `Skipped` for every record.

    Attributes:
        format: How it is read, such as "CSV, semicolon, windows-1252".
        mapping: The column chosen for each role that has one.
        worded: Those of them that hold the reviewers' words.
    """

    def __init__(self, table: Table, options: ReadOptions, source: str | None) -> None:
        self.table, self.source, self.format = table, source, table.format
        self.choice = choose_columns(table, options)
        self.mapping = self.choice.columns
        self.worded = [name for role, name in self.mapping.items() if role in WORDED_ROLES]
        self._options, self._stats = options, Stats()

    def __iter__(self) -> Iterator[Review | Skipped]:
        self._stats = stats = Stats()
        for row, record in enumerate(self.table.records(stats), 1):
            yield self._review(record, row, stats)
        stats.progress = 1.0

    @property
    def progress(self) -> float:
        """The share of the table that the latest iteration has consumed, from 0 to 1."""
        return self._stats.progress

    @property
    def notes(self) -> list[str]:
        """What the user should know about the reading. Complete once an iteration has ended."""
        notes, stats = self.table.notes + self.choice.notes, self._stats
        if stats.replaced_bytes:
            replaced = counted(stats.replaced_bytes, "invalid byte")
            notes.append(f"Replaced {replaced}. If the text looks wrong, see the encoding option.")
        if stats.repaired_rows:
            notes.append(f"Read {counted(stats.repaired_rows, 'row')} with stray quotation marks or delimiters.")
        for role, count in sorted(stats.unreadable.items()):
            values = counted(count, f"unreadable {role}")
            notes.append(f"Left out {values}, first {stats.first_unreadable[role]}. See the {role}-column option.")
        return [*notes, stats.date_order] if stats.date_order else notes

    def why_no_text(self) -> UnusableError | None:
        """Why the table gives no review, if that shows in its first records."""
        if not self.table.columns:
            return UnusableError("is empty." if self.format.startswith(EMPTY) else "holds no reviews.")
        if not self.worded:
            return UnusableError(f"has no review column among: {listed(self.table.columns)}.", "text_column")
        if any(as_text(record.get(name)).strip() for record in self.table.sample for name in self.worded):
            return None
        for row, record in enumerate(self.table.records(Stats()), 1):
            read = self._review(record, row, Stats())
            if row > HEAD_RECORDS or isinstance(read, Review) or read.reason == SkipReason.TOO_LONG:
                return None
        return UnusableError(f"has no review text in column {listed(self.worded[:1])}.", "text_column")

    def _review(self, record: Record | Malformed, row: int, stats: Stats) -> Review | Skipped:
        if isinstance(record, Malformed):
            return Skipped(self.source, row, SkipReason.MALFORMED, record.detail)
        if self.table.is_grid and self.worded and self.worded[0] not in record:
            detail = f"{counted(len(record), 'cell')} where the table has {len(self.table.columns)}"
            return Skipped(self.source, row, SkipReason.MALFORMED, detail)
        choice = self.choice
        cells = {role: as_text(record.get(name)) for role, name in choice.columns.items()}
        if choice.fallbacks and not cells["text"].strip():
            cells["text"] = next(filter(str.strip, (as_text(record.get(name)) for name in choice.fallbacks)), "")
            cells.pop("language", None)
        text, title, pros, cons = parts = [cells.get(role, "") for role in WORDED_ROLES]
        if skipped := skip_for_size("".join(parts), self.source, row):
            return skipped
        if choice.edited and read_date(edited := as_text(record.get(choice.edited))):
            cells["date"] = edited
        date, rating = read_date(cells.get("date", "")), _rating(cells.get("rating", "")[:100])
        for role, value in (("date", date), ("rating", rating)):
            if value is None and role in cells and as_label(cells[role]):
                stats.unreadable[role] += 1
                stats.first_unreadable.setdefault(role, f"{cells[role][:40]!r} in row {row}")
        linked = ID_IN_LINK.search(cells.get("id", ""))
        categories = {name: _category(as_text(record.get(name))[:100]) for name in choice.categories}
        return Review(
            text=text,
            title=title,
            pros=pros,
            cons=cons,
            source=self.source,
            row=row,
            review_id=linked[1] if linked else as_id(cells.get("id")),
            product=as_label(cells.get("product")),
            date=self._in_order(date, cells["date"], row, stats) if isinstance(date, DayAndMonth) else date,
            rating=rating,
            version=as_label(cells.get("version")),
            language=_language(cells.get("language", "")[:100]),
            categories={name: value for name, value in categories.items() if value},
        )

    def _in_order(self, date: DayAndMonth, text: str, row: int, stats: Stats) -> datetime.date | None:
        """The reading of the date that goes with the rest of its column."""
        day_first, doubt = self._day_first, None
        if day_first is None:
            day_first, doubt = date.usually_day_first, "No date settles whether the day or the month comes first"
        elif date.settles() not in (None, day_first):
            day_first, doubt = not day_first, "The dates are not all in the same order"
        chosen = date.day_first if day_first else date.month_first
        if doubt and not stats.date_order:
            advice = "See the day-first option and the month-first option."
            stats.date_order = f"{doubt}: {text!r} in row {row} is read as {chosen}. {advice}"
        return chosen

    @cached_property
    def _day_first(self) -> bool | None:
        """The order of day and month: as told, else from the first date in the column that has only one reading."""
        if self._options.day_first is not None:
            return self._options.day_first
        records = (record for record in self.table.records(Stats()) if not isinstance(record, Malformed))
        names = list(filter(None, (self.mapping["date"], self.choice.edited)))
        dates = (read_date(as_text(record.get(name))) for record in records for name in names)
        orders = (date.settles() for date in dates if isinstance(date, DayAndMonth))
        return next((order for order in orders if order is not None), None)


def skip_for_size(text: str, source: str | None, row: int) -> Skipped | None:
    """The skip for a review whose parts together are `text`, if that is blank or too long."""
    if len(text) > MAX_REVIEW:
        return Skipped(source, row, SkipReason.TOO_LONG, f"more than {MAX_REVIEW:,} characters")
    return None if text.strip() else Skipped(source, row, SkipReason.EMPTY)
