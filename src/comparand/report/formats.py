"""Numbers, dates and names as the page writes them, whatever the machine's locale."""

import datetime
from collections.abc import Iterable, Sequence

from comparand.summary.types import ScopeView

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LANGUAGES = {
    **{"ar": "Arabic", "de": "German", "en": "English", "es": "Spanish", "fr": "French", "hi": "Hindi"},
    **{"id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "pl": "Polish"},
    **{"pt": "Portuguese", "ru": "Russian", "th": "Thai", "tr": "Turkish", "vi": "Vietnamese", "zh": "Chinese"},
}
SKIP_REASONS = {
    "empty": "no text",
    "duplicate": "duplicate of an earlier review",
    "malformed": "could not be parsed",
    "unsupported_language": "in a language that the model does not read",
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


def per_hundred(count: float, of: int) -> str:
    rate = 100 * count / of
    return f"{rate:.2f}" if 0 < rate < 0.1 else f"{rate:.1f}"


def clip(name: object, longest: int = 48) -> str:
    text = str(name)
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def listed(names: Iterable[str], most: int = 4) -> str:
    shown = [clip(name) for name in names]
    *others, last = shown if len(shown) <= most else [*shown[: most - 1], f"{len(shown) - most + 1} more"]
    return f"{', '.join(others)} and {last}" if others else last


def language(code: str) -> str:
    return _LANGUAGES.get(code, f"“{code}”")


def languages(codes: Sequence[str]) -> str:
    return listed(map(language, codes), most=len(codes))


def product_name(view: ScopeView) -> str:
    return "All products together" if view["pooled"] else clip(view["product"] or "Unnamed product")


def files(view: ScopeView) -> str | None:
    """The view's one file, or how many it has."""
    rows, count = view["files"]["rows"], view["files"]["count"]
    return counted(count, "file") if count > 1 else clip(rows[0]["source"]) if rows and rows[0]["source"] else None


def basis(view: ScopeView) -> str:
    """What a view rests on: "290 reviews in reviews.csv, 2 Jan to 30 Dec 2025"."""
    where = f" in {names}" if (names := files(view)) else ""
    when = f", {dates(view['first'], view['last'])}" if view["first"] and view["last"] else ""
    return counted(view["reviews"], "review") + where + when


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
