"""Cutting the dates of a set of reviews into periods that a chart can show."""

import datetime
import statistics
from collections import Counter
from dataclasses import dataclass

UNITS = ("day", "week", "month", "quarter", "year")
MOST_PERIODS = 18
# A rate needs this many reviews in its period; a trend needs this many such periods, over this many days.
FEWEST_REVIEWS = 30
FEWEST_PERIODS = 4
FEWEST_DAYS = 28
# A few stray dates, years from the rest, must not make the whole chart go by year.
_STRAY_SHARE = 0.01
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, slots=True)
class Timeline:
    """The number of reviews in each period that has any, by the period's running number, in order."""

    unit: str
    periods: dict[int, int]

    def period_of(self, date: datetime.date | None) -> int | None:
        """The period that holds `date`; None for no date or a stray one."""
        number = _number(date, self.unit) if date else None
        return number if number in self.periods else None

    def days(self, period: int) -> tuple[datetime.date, datetime.date]:
        """The first and the last day of a period."""
        first, following = _first_day(period, self.unit), _first_day(period + 1, self.unit)
        return datetime.date.fromordinal(first), datetime.date.fromordinal(following - 1)

    def rated(self) -> list[int]:
        """The periods with enough reviews for a rate."""
        return [period for period, reviews in self.periods.items() if reviews >= FEWEST_REVIEWS]

    def shows_trend(self) -> bool:
        rated = self.rated()
        if len(rated) < FEWEST_PERIODS:
            return False
        return (self.days(rated[-1])[1] - self.days(rated[0])[0]).days + 1 >= FEWEST_DAYS


def timeline_of(dates: Counter[datetime.date], *, monthly: bool = False) -> Timeline:
    """The finest periods that are few enough to draw and, if the reviews allow, full enough for a rate.

    `dates` counts the reviews. If `monthly`, some are known only to the month.
    """
    if not dates:
        return Timeline(UNITS[0], {})
    first, last = _bulk(dates)
    fitting = []
    for unit in UNITS[UNITS.index("month") if monthly else 0 :]:
        low, high = _number(first, unit), _number(last, unit)
        if high - low < MOST_PERIODS or unit == UNITS[-1]:
            counts: Counter[int] = Counter()
            for date, reviews in dates.items():
                counts[_number(date, unit)] += reviews
            kept = sorted(counts, key=lambda number: (max(low - number, number - high, 0), -number))[:MOST_PERIODS]
            near = (number for number in sorted(kept) if low - MOST_PERIODS < number < high + MOST_PERIODS)
            fitting.append(Timeline(unit, {number: counts[number] for number in near}))
    full = (line for line in fitting if line.shows_trend() and statistics.median(line.periods.values()) >= 100)
    return next(full, None) or max(fitting, key=Timeline.shows_trend)


def _bulk(dates: Counter[datetime.date]) -> tuple[datetime.date, datetime.date]:
    """The first and the last date once the strays at each end are set aside."""
    strays = dates.total() * _STRAY_SHARE
    ends = []
    for ordered in (sorted(dates), sorted(dates, reverse=True)):
        passed = 0
        ends.append(next(date for date in ordered if (passed := passed + dates[date]) > strays))
    return ends[0], ends[1]


def _number(date: datetime.date, unit: str) -> int:
    if unit in _MONTHS:
        return (12 * date.year + date.month - 1) // _MONTHS[unit]
    return (date.toordinal() - 1) // (7 if unit == "week" else 1)


def _first_day(period: int, unit: str) -> int:
    """As an ordinal, which unlike a date can stand for the day after the last that there is."""
    beyond = datetime.date.max.toordinal() + 1
    if unit in _MONTHS:
        year, month = divmod(period * _MONTHS[unit], 12)
        return datetime.date(year, month + 1, 1).toordinal() if year <= datetime.MAXYEAR else beyond
    return min(period * (7 if unit == "week" else 1) + 1, beyond)
