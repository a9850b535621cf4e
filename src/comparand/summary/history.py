"""A view's figures over time: its periods and its versions, and whether anything changed."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping

from comparand.summary import changes, types
from comparand.summary.changes import BAND, Group
from comparand.summary.figures import Breakdown, Figures
from comparand.summary.scores import FEWEST_DECIDED, added, share, total

MOST_VERSIONS = 12

BY_PERIOD = Breakdown(("period", "preferred"), "competitive")
RELEASES_BY_PERIOD = Breakdown(("period", "preferred"), "NOT competitive")
RELEASES_BY_VERSION = Breakdown(("version", "preferred"), "NOT competitive")

_REVIEWS_BY_BAND = f"""
SELECT scope, {{column}}, band, sum(t.reviews) FROM (
    SELECT product, source, {{by}}, {BAND} AS band, sum(reviews) AS reviews FROM totals GROUP BY ALL
) t JOIN members m ON m.product IS NOT DISTINCT FROM t.product AND m.source IS NOT DISTINCT FROM t.source
{{rest}} GROUP BY ALL
"""
_REVIEWS = {
    "period": _REVIEWS_BY_BAND.format(column="period", by="date", rest="JOIN periods USING (scope, date)"),
    "version": _REVIEWS_BY_BAND.format(column="version", by="version", rest="WHERE version IS NOT NULL"),
}


def timeline(figures: Figures) -> types.Trend:
    line = figures.scope.timeline
    periods: list[types.Period] = [
        {
            "first": line.days(period)[0].isoformat(),
            "last": line.days(period)[1].isoformat(),
            "after_gap": place > 0 and period - 1 not in line.periods,
            "reviews": reviews,
            "competitors": figures.score(BY_PERIOD, period),
            "earlier": figures.score(RELEASES_BY_PERIOD, period),
        }
        for place, (period, reviews) in enumerate(line.periods.items())
    ]
    trend: types.Trend = {
        "unit": line.unit,
        "periods": periods,
        "outside": figures.scope.reviews - sum(line.periods.values()),
        "trend": line.shows_trend(),
        "halves": None,
        "like_length": None,
        "change": None,
    }
    if not trend["trend"]:
        return trend
    # The cut that splits the reviews most evenly.
    sizes = list(line.periods.values())
    cut = min(range(1, len(sizes)), key=lambda cut: abs(sum(sizes[:cut]) - sum(sizes[cut:])))
    halves = [_half(periods[:cut]), _half(periods[cut:])]
    if min(half["wins"] + half["losses"] for half in halves) < FEWEST_DECIDED:
        return trend
    by_period = _groups(figures, "period", "competitive")
    groups = [by_period[period] for period in line.periods]
    before, after = changes.joined(groups[:cut]), changes.joined(groups[cut:])
    rates = changes.like_length_rates(before, after)
    like_length = [round(rate, 4) for rate in rates] if rates else None
    return {**trend, "halves": halves, "like_length": like_length, "change": changes.change(before, after)}


def _half(periods: list[types.Period]) -> types.Half:
    score, size = added(period["competitors"] for period in periods), sum(period["reviews"] for period in periods)
    first, last = periods[0]["first"], periods[-1]["last"]
    return {"first": first, "last": last, "reviews": size, **score, "loss_rate": share(score["losses"], size)}


def releases(figures: Figures, topics: list[types.TopicScore]) -> types.Releases:
    """The versions with the most comparisons with an earlier one, then the most reviews, oldest first."""
    reviews = figures.scope.versions
    votes = {version: total(figures.score(RELEASES_BY_VERSION, version, cite=False)) for version in reviews}
    chosen = sorted(reviews, key=lambda version: (-votes[version], -reviews[version], version))[:MOST_VERSIONS]
    chosen.sort(key=lambda version: re.sub(r"\d+", lambda number: number[0].zfill(12), version))
    return {
        "topics": topics,
        "versions": [
            {"version": version, "reviews": reviews[version], **figures.score(RELEASES_BY_VERSION, version)}
            for version in chosen
        ],
        "all_versions": figures.scope.all_versions,
        "spike": _spike(figures, chosen),
    }


def _spike(figures: Figures, versions: list[str]) -> types.Spike | None:
    """The version, or else the period, in which an earlier version is preferred most."""
    line = figures.scope.timeline
    for column, shown in (("version", versions), ("period", list(line.periods))):
        found = _groups(figures, column, "NOT competitive")
        groups = {key: found[key] for key in shown}
        if (worst := changes.spike(groups)) is not None:
            here = groups.pop(worst)
            others = changes.joined(groups.values())
            return {
                "version": worst if isinstance(worst, str) else None,
                "first": line.days(worst)[0].isoformat() if isinstance(worst, int) else None,
                "reviews": here.reviews.total(),
                "losses": here.losses.total(),
                "other_reviews": others.reviews.total(),
                "other_losses": others.losses.total(),
            }
    return None


def _groups(figures: Figures, column: str, votes: str) -> Mapping[Hashable, Group]:
    """For each period or version, its reviews and its losses among `votes`, by band of length."""
    groups: defaultdict[Hashable, Group] = defaultdict(Group)
    for key, band, reviews in figures.rows(_REVIEWS[column]):
        groups[key].reviews[band] = reviews
    for (key, band), losses in figures.counts(Breakdown((column, BAND), f"{votes} AND preferred = 'OTHER'")).items():
        groups[key].losses[band] = losses
    return groups
