"""A filter on a run's reviews: its arguments, checked against the run, and its words."""

import calendar
import datetime
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

from comparand.errors import InputError

_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")


class FilterOptions(TypedDict, total=False):
    """The keywords that choose reviews. A review must pass all that are given.

    Attributes:
        since: The first day: a date, or a string such as "2025-03-14", "2025-03" or "2025".
        until: The last day, likewise. A month or a year includes its end.
        stars: One rating in whole stars, or several.
        where: For each column, a value or several, whatever their case. `Run.columns` lists them.
    """

    since: datetime.date | str | None
    until: datetime.date | str | None
    stars: int | Iterable[int] | None
    where: Mapping[str, str | Iterable[str]] | None


@dataclass(frozen=True)
class Filter:
    since: datetime.date | None = None
    until: datetime.date | None = None
    stars: tuple[int, ...] = ()
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, options: FilterOptions) -> Self:
        if unknown := options.keys() - FilterOptions.__optional_keys__:
            raise InputError(f"{min(unknown)} is no filter. Expected since, until, stars or where.")
        since, until = _date(options.get("since"), last=False), _date(options.get("until"), last=True)
        if since and until and since > until:
            raise InputError(f"The first day, {since}, is after the last, {until}.")
        stars = _several(options.get("stars"))
        if wrong := [each for each in stars if not re.fullmatch("[0-9]{1,3}", str(each))]:
            raise InputError(f"The stars are {wrong[0]!r:.60}. Expected whole numbers, such as 1 and 2.")
        where = options.get("where")
        if not isinstance(where, Mapping | None):
            raise InputError(f'where is {where!r:.60}. Expected a mapping such as {{"country": "DE"}}.')
        values = {str(column): tuple(map(str, _several(wanted))) for column, wanted in (where or {}).items()}
        if empty := [column for column in values if not values[column]]:
            raise InputError(f"No value is given for the column {empty[0]!r}.")
        return cls(since, until, tuple(sorted(set(map(int, stars)))), values)

    def __bool__(self) -> bool:
        return self != Filter()

    def __str__(self) -> str:
        parts = []
        if self.since or self.until:
            ends = [f"{word} {day}" for word, day in (("from", self.since), ("until", self.until)) if day]
            parts.append(" ".join(ends))
        if self.stars:
            parts.append(f"{' or '.join(map(str, self.stars))} star{'' if self.stars == (1,) else 's'}")
        parts += (f"{column} is {' or '.join(values)}" for column, values in self.where.items())
        return "; ".join(parts)


def _several(given: object) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def _date(given: object, *, last: bool) -> datetime.date | None:
    if given is None:
        return None
    text = given.isoformat()[:10] if isinstance(given, datetime.date) else str(given).strip()
    try:
        if found := _DATE.fullmatch(text):
            year, month = int(found[1]), int(found[2] or (12 if last else 1))
            return datetime.date(year, month, int(found[3] or (calendar.monthrange(year, month)[1] if last else 1)))
    except ValueError:
        pass
    raise InputError(f"{text!r:.60} is no date. Expected year, month and day, such as 2025-03-14, or 2025-03.")
