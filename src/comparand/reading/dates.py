"""Dates as people and sites write them. A time and its zone are dropped: the day is the one that is written."""

import datetime
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s?[-/.年년]\s?(\d{1,2})\s?[-/.月월]\s?(\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\.?\d)")
_MONTH_DAY_COMMA_YEAR = re.compile(r"(\d{1,2}) (\d{1,2}), (\d{4})")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{6}Z?)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_TIME = re.compile(r"(?<!\d)\d\d?:\d\d(?::[\d.]+)?(?i:\s?[ap]m)?(?: ?[A-Z]{2,4}T\b| ?UTC)?(?: ?[-+]\d\d:?\d\d)?")
_DAY, _MONTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|o|°|\.)?", r"(?P<month>[^\W\d]{3,12})\.?"
# The date within a sentence such as "Rezension aus Deutschland vom 14. März 2024".
_WORDED = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{_DAY}[\s/-]*(?:de |of )?{_MONTH},?[\s/-]*(?:del? )?(?P<year>\d{{4}}|\d\d)",
        rf"\b{_MONTH}[\s/-]*{_DAY},?[\s/'-]+(?P<year>\d{{4}}|\d\d$)",
        rf"(?P<year>\d{{4}})[\s./-]+{_MONTH}[\s/-]+{_DAY}",
    )
]
_LANGUAGES = "en de fr es pt it nl pl sv da nb fi cs ro tr id ru uk ar el hu ca he"

_UNIX_EPOCH = datetime.date(1970, 1, 1)
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_EXCEL_DAYS = (32_874, 73_051)  # 1990 to 2100
_UNIX_SECONDS = (631_152_000, 4_102_444_800)


@dataclass(frozen=True, slots=True)
class DayAndMonth:
    """A date such as 03/04/2024, in both its readings. At least one of them exists."""

    day_first: datetime.date | None
    month_first: datetime.date | None
    usually_day_first: bool

    def settles(self) -> bool | None:
        """Whether the day must come first; None if the date can be read either way."""
        return None if self.day_first and self.month_first else self.day_first is not None


def read_date(text: str) -> datetime.date | DayAndMonth | None:
    if len(text) > 120:
        return None
    # Without its time, a column has few distinct values to read.
    is_iso = text[4:5] == "-" == text[7:8] and text[:1].isdigit() and not text[10:11].isdigit()
    return _read_day(text[:10] if is_iso else _TIME.sub("", unicodedata.normalize("NFKC", text)).strip())


@lru_cache(maxsize=20_000)
def _read_day(text: str) -> datetime.date | DayAndMonth | None:
    if match := _YEAR_FIRST.search(text) or _COMPACT.fullmatch(text):
        return _date(int(match[1]), int(match[2]), int(match[3]))
    if _NUMBER.fullmatch(text):
        return _counted_date(float(text.replace(",", ".")))
    if match := _YEAR_LAST.search(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if len(match[4]) == 2:
            year += 2000 if year < 70 else 1900
        both = DayAndMonth(_date(year, second, first), _date(year, first, second), match[2] != "/")
        return both.day_first if both.day_first == both.month_first else both
    if match := _MONTH_DAY_COMMA_YEAR.fullmatch(text):
        return _date(int(match[3]), int(match[1]), int(match[2]))
    for pattern in _WORDED:
        if (match := pattern.search(text)) and (date := _worded_date(" ".join(match.group("day", "month", "year")))):
            return date
    return None


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day) if 1900 < year < 2200 else None
    except ValueError:
        return None


def _counted_date(number: float) -> datetime.date | None:
    """A spreadsheet's day number, or Unix time (UTC) in any unit from seconds to nanoseconds."""
    if _EXCEL_DAYS[0] <= number < _EXCEL_DAYS[1]:
        return _EXCEL_EPOCH + datetime.timedelta(int(number))
    for per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_SECONDS[0] <= number / per_second < _UNIX_SECONDS[1]:
            return _UNIX_EPOCH + datetime.timedelta(number / per_second // 86_400)
    return None


@lru_cache(maxsize=20_000)
def _worded_date(text: str) -> datetime.date | None:
    moment = _parser().get_date_data(text).date_obj
    return moment and _date(moment.year, moment.month, moment.day)


@cache
def _parser() -> Any:
    from dateparser import DateDataParser  # slow to import, and most exports never need it

    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": "DMY"}
    return DateDataParser(languages=_LANGUAGES.split(), settings=settings)
