"""The denominators: how many reviews there are, whether or not they compare anything."""

import datetime
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from comparand.judging.results import JudgedReview

# Places go to the first comers and are never taken back, so whatever has a place is counted exactly.
MOST_GROUPS = 20_000
MOST_VERSIONS = 2_000
# Beyond this many days the charts go by month at the finest.
MOST_DAYS = 400
MOST_UNLISTED = 2_000
LONGEST_LABEL = 80


def stars_of(rating: float | None) -> int | None:
    """A rating in whole stars. Nothing outside 0 to 100 is a rating on any usual scale."""
    return int(rating + 0.5) if rating is not None and 0 <= rating <= 100 else None


@dataclass(slots=True)
class Totals:
    """A set of reviews by date, stars and version. Once `monthly`, each key of `dates` is the first of its month."""

    reviews: int = 0
    first: datetime.date | None = None
    last: datetime.date | None = None
    monthly: bool = False
    dates: Counter[datetime.date] = field(default_factory=Counter)
    stars: Counter[int] = field(default_factory=Counter)
    versions: Counter[str] = field(default_factory=Counter)

    def merge(self, other: "Totals") -> None:
        self.reviews += other.reviews
        self.stars.update(other.stars)
        for version, count in other.versions.items():
            self.add_version(version, count)
        if other.first and other.last:
            if other.monthly and not self.monthly:
                self._go_monthly()
            for date, count in other.dates.items():
                self._count_date(date, count)
            self._stretch(other.first, other.last)

    def add_date(self, date: datetime.date) -> None:
        self._count_date(date, 1)
        self._stretch(date, date)

    def add_version(self, version: str, count: int) -> None:
        if len(self.versions) < MOST_VERSIONS or version in self.versions:
            self.versions[version] += count

    def _stretch(self, first: datetime.date, last: datetime.date) -> None:
        if self.first is None or first < self.first:
            self.first = first
        if self.last is None or last > self.last:
            self.last = last

    def _count_date(self, date: datetime.date, count: int) -> None:
        self.dates[date.replace(day=1) if self.monthly else date] += count
        if not self.monthly and len(self.dates) > MOST_DAYS:
            self._go_monthly()

    def _go_monthly(self) -> None:
        days, self.dates, self.monthly = self.dates, Counter(), True
        for date, count in days.items():
            self.dates[date.replace(day=1)] += count

    def to_json(self) -> dict[str, Any]:
        return {
            "reviews": self.reviews,
            "span": [date.isoformat() for date in (self.first, self.last) if date],
            "monthly": self.monthly,
            "dates": {date.isoformat(): count for date, count in self.dates.items()},
            "stars": [list(pair) for pair in self.stars.items()],
            "versions": [list(pair) for pair in self.versions.items()],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Totals":
        first, last = [datetime.date.fromisoformat(date) for date in data["span"]] or (None, None)
        dates = Counter({datetime.date.fromisoformat(date): count for date, count in data["dates"].items()})
        stars, versions = Counter(dict(data["stars"])), Counter(dict(data["versions"]))
        return cls(data["reviews"], first, last, data["monthly"], dates, stars, versions)


@dataclass(slots=True)
class Tally:
    """`Totals` for each (product, source), and the compared names that the catalog lacks.

    Its size is bounded: the reviews of groups beyond `MOST_GROUPS` are counted together in `overflow`, and rare
    unlisted names are forgotten. Tallies merged in the same order give the same result.
    """

    groups: dict[tuple[str | None, str | None], Totals] = field(default_factory=dict)
    overflow: Totals = field(default_factory=Totals)
    unlisted: Counter[str] = field(default_factory=Counter)

    def add(self, finding: JudgedReview) -> None:
        """Count one analysed review."""
        review = finding.review
        totals = self._totals((review.product, review.source))
        totals.reviews += 1
        if review.date:
            totals.add_date(review.date)
        if (stars := stars_of(review.rating)) is not None:
            totals.stars[stars] += 1
        if review.version:
            totals.add_version(review.version[:LONGEST_LABEL], 1)
        if finding.unlisted:
            own = (review.product or "").casefold()
            names = {name.casefold(): name for name in finding.unlisted if len(name) <= LONGEST_LABEL}
            self.unlisted.update(name for key, name in names.items() if not _same_product(key, own))
            self._forget_rare_names()

    def merge(self, other: "Tally") -> None:
        """Add all that `other` has counted."""
        for group, totals in other.groups.items():
            self._totals(group).merge(totals)
        self.overflow.merge(other.overflow)
        self.unlisted.update(other.unlisted)
        self._forget_rare_names()

    def _totals(self, group: tuple[str | None, str | None]) -> Totals:
        if totals := self.groups.get(group):
            return totals
        return self.groups.setdefault(group, Totals()) if len(self.groups) < MOST_GROUPS else self.overflow

    def _forget_rare_names(self) -> None:
        if len(self.unlisted) > 2 * MOST_UNLISTED:
            self.unlisted = Counter(dict(self.unlisted.most_common(MOST_UNLISTED)))

    def to_json(self) -> dict[str, Any]:
        """Plain values for `json.dumps`, which `from_json` reads back."""
        return {
            "groups": [[product, source, totals.to_json()] for (product, source), totals in self.groups.items()],
            "overflow": self.overflow.to_json(),
            "unlisted": [list(pair) for pair in self.unlisted.items()],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Tally":
        groups = {(product, source): Totals.from_json(totals) for product, source, totals in data["groups"]}
        return cls(groups, Totals.from_json(data["overflow"]), Counter(dict(data["unlisted"])))


def _same_product(name: str, product: str) -> bool:
    """Whether either has the other among its words: "sonix" and "sonix x200", but not "mi" and "xiaomi"."""
    return bool(product) and (f" {name} " in f" {product} " or f" {product} " in f" {name} ")
