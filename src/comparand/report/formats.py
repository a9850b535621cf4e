"""Numbers, dates and names as the page writes them, whatever the machine's locale."""

import datetime
import re
from collections.abc import Iterable
from typing import Any

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LANGUAGES = {"en": "English", "zh": "Chinese"}
SKIP_REASONS = {
    "empty": "no text",
    "duplicate": "duplicate of an earlier review",
    "malformed": "could not be parsed",
    "unsupported_language": "neither English nor Chinese",
    "too_long": "too long",
}


def number(count: int) -> str:
    return f"{count:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(count: int) -> str:
    return f"{count:+,}".replace("-", "−") if count else "0"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def per_hundred(count: int, of: int) -> str:
    rate = 100 * count / of
    return f"{rate:.2f}" if 0 < rate < 0.1 else f"{rate:.1f}"


def clip(name: object, longest: int = 48) -> str:
    text = str(name)
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def listed(names: Iterable[str]) -> str:
    *others, last = map(clip, names)
    return f"{', '.join(others)} and {last}" if others else last


def file_name(source: str | None, among: Iterable[str | None] = ()) -> str:
    """A file without its folders, unless another of `among` has the same name."""
    if source is None:
        return "(no file)"
    names = [re.split(r"[/\\]", path)[-1] for path in {source, *filter(None, among)}]
    name = re.split(r"[/\\]", source)[-1]
    return clip(name) if name and names.count(name) == 1 else clip(source[::-1])[::-1]


def product_name(view: dict[str, Any]) -> str:
    return "All products together" if view["pooled"] else clip(view["product"] or "Unnamed product")


def day(iso: str) -> str:
    date = datetime.date.fromisoformat(iso)
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"


def dates(first: str, last: str) -> str:
    """A stretch of days, saying the year and the month once where both ends share them."""
    if first == last:
        return day(last)
    shared = 2 if first[:7] == last[:7] else 1 if first[:4] == last[:4] else 0
    return f"{' '.join(day(first).split()[: 3 - shared])} to {day(last)}"


def period(first: str, unit: str) -> tuple[str, str]:
    """The label of the period that starts on `first`, and its year where the label lacks it."""
    date = datetime.date.fromisoformat(first)
    month, year = _MONTHS[date.month - 1], str(date.year)
    labels = {"year": (year, ""), "quarter": (f"Q{(date.month + 2) // 3}", year), "month": (month, year)}
    return labels.get(unit, (f"{date.day} {month}", year))


def period_phrase(first: str, unit: str) -> str:
    lead = {"day": "on", "week": "in the week of"}.get(unit, "in")
    return " ".join((lead, *period(first, unit))).strip()
