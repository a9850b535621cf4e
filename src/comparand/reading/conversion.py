"""A table's records to reviews."""

import datetime
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from comparand.reading.categories import as_category
from comparand.reading.cells import as_id, as_label, as_text, read_language, read_rating
from comparand.reading.columns import ID_IN_LINK, WORDED_ROLES, choose_columns
from comparand.reading.dates import DayAndMonth, read_date, without_time
from comparand.reading.options import ReadOptions
from comparand.reading.tables import (
    HEAD_RECORDS,
    MAX_REVIEW,
    Malformed,
    Record,
    Stats,
    Table,
    UnusableError,
    counted,
    listed,
)
from comparand.records import Review, Skipped, SkipReason

# A column has few distinct values, so each is read once.
_cached = lru_cache(maxsize=20_000)
_date, _rating, _language, _category = (
    _cached(read_date),
    _cached(read_rating),
    _cached(read_language),
    _cached(as_category),
)


class Converter:
    """Chooses a table's columns, then reads its reviews any number of times."""

    def __init__(self, table: Table, options: ReadOptions, source: str | None) -> None:
        self.table, self._options, self._source = table, options, source
        self.choice = choose_columns(table, options)
        self.notes = table.notes + self.choice.notes
        self.worded = [name for role, name in self.choice.columns.items() if role in WORDED_ROLES]

    def lack_of_text(self) -> UnusableError | None:
        """Why the table gives no review, if that shows in its first records."""
        if not self.table.columns:
            return UnusableError("holds no reviews.")
        if not self.worded:
            return UnusableError(f"has no review column among: {listed(self.table.columns)}.", "text_column")
        if any(as_text(record.get(name)).strip() for record in self.table.sample for name in self.worded):
            return None
        first = list(self.records(Stats(), [], HEAD_RECORDS + 1))
        if len(first) > HEAD_RECORDS or any(
            isinstance(each, Review) or each.reason == SkipReason.TOO_LONG for each in first
        ):
            return None
        return UnusableError(f"has no review text in column {listed(self.worded[:1])}.", "text_column")

    def records(self, stats: Stats, notes: list[str], most: int | None = None) -> Iterator[Review | Skipped]:
        """One result for each data record. `notes` receives what the user should know once the last is given."""
        doubts = _Doubts()
        for row, record in enumerate(islice(self.table.records(stats), most), 1):
            if isinstance(record, Malformed):
                yield Skipped(self._source, row, SkipReason.MALFORMED, record.detail)
            else:
                yield self._review(record, row, doubts)
        stats.progress = 1.0
        if stats.replaced_bytes:
            replaced = counted(stats.replaced_bytes, "invalid byte")
            notes.append(f"Replaced {replaced}. If the text looks wrong, see the encoding option.")
        if stats.repaired_rows:
            notes.append(f"Read {counted(stats.repaired_rows, 'row')} with stray quotation marks or delimiters.")
        notes += doubts.notes()

    def _review(self, record: Record, row: int, doubts: "_Doubts") -> Review | Skipped:
        choice = self.choice
        cells = {role: as_text(record.get(name)) for role, name in choice.columns.items()}
        if choice.renderings and not cells["text"].strip():
            cells["text"] = next(filter(str.strip, (as_text(record.get(name)) for name in choice.renderings)), "")
            cells.pop("language", None)
        text, title, pros, cons = parts = [cells.get(role, "") for role in WORDED_ROLES]
        if sum(map(len, parts)) > MAX_REVIEW:
            return Skipped(self._source, row, SkipReason.TOO_LONG, f"more than {MAX_REVIEW:,} characters")
        if self.table.is_grid and self.worded and self.worded[0] not in record:
            detail = f"{counted(len(record), 'cell')} where the table has {len(self.table.columns)}"
            return Skipped(self._source, row, SkipReason.MALFORMED, detail)
        if not any(map(str.strip, parts)):
            return Skipped(self._source, row, SkipReason.EMPTY)
        edited = as_text(record.get(choice.edited)) if choice.edited else ""
        date = edited if edited and _date(without_time(edited[:200])) else cells.get("date", "")
        review_id, rating = cells.get("id", ""), cells.get("rating", "")
        linked = ID_IN_LINK.search(review_id)
        if (stars := _rating(rating[:100])) is None:
            doubts.unreadable("rating", rating, row)
        return Review(
            text=text,
            title=title,
            pros=pros,
            cons=cons,
            source=self._source,
            row=row,
            review_id=linked[1] if linked else as_id(review_id),
            product=as_label(cells.get("product")),
            date=self._day(date, row, doubts),
            rating=stars,
            version=as_label(cells.get("version")),
            language=_language(cells.get("language", "")[:100]),
            categories={
                name: value for name in choice.categories if (value := _category(as_text(record.get(name))[:100]))
            },
        )

    def _day(self, text: str, row: int, doubts: "_Doubts") -> datetime.date | None:
        date = _date(without_time(text[:200]))
        if date is None:
            doubts.unreadable("date", text, row)
        if not isinstance(date, DayAndMonth):
            return date
        day_first, doubt = self._day_first, None
        if day_first is None:
            day_first, doubt = date.usually_day_first, "No date settles whether the day or the month comes first"
        elif date.settles() not in (None, day_first):
            day_first, doubt = not day_first, "The dates are not all in the same order"
        chosen = date.day_first if day_first else date.month_first
        if doubt and not doubts.order:
            advice = "See the day-first option and the month-first option."
            doubts.order = f"{doubt}: {text!r} in row {row} is read as {chosen}. {advice}"
        return chosen

    @cached_property
    def _day_first(self) -> bool | None:
        """The order of day and month: as told, else from the first date in the column that has only one reading."""
        if self._options.day_first is not None:
            return self._options.day_first
        records = (record for record in self.table.records(Stats()) if not isinstance(record, Malformed))
        names = list(filter(None, (self.choice.columns["date"], self.choice.edited)))
        dates = (_date(without_time(as_text(record.get(name))[:200])) for record in records for name in names)
        orders = (date.settles() for date in dates if isinstance(date, DayAndMonth))
        return next((order for order in orders if order is not None), None)


class _Doubts:
    """The dates and ratings of one pass that could not be read, or read for sure."""

    def __init__(self) -> None:
        self.order: str | None = None
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def unreadable(self, role: str, text: str, row: int) -> None:
        if text and as_label(text):
            self._counts[role] += 1
            self._first.setdefault(role, f"{text[:40]!r} in row {row}")

    def notes(self) -> list[str]:
        notes = [
            f"Left out {counted(count, f'unreadable {role}')}, first {self._first[role]}. See the {role}-column option."
            for role, count in sorted(self._counts.items())
        ]
        return [*notes, self.order] if self.order else notes
