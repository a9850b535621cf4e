"""One scope's counts to its view: the figures of each section of the report."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from comparand.records import Against, Switch
from comparand.summary.counts import Counts
from comparand.summary.scores import FEWEST_DECIDED, Score, added, share, total, win_share

MOST_RIVALS = 12
MOST_TOPICS = 14
RIVALS_BY_TOPIC = 5
MOST_MENTIONED = 8
MOST_CHANGED = 6
MOST_VERSIONS = 12
MOST_FILES = 12
MOST_STARS = 11
MOST_WORDS = 6

Json = dict[str, Any]


def view_of(counts: Counts, topics: Sequence[str], products: Mapping[str | None, Counts]) -> Json:
    """`products` are the counts of each product that has a view, for the other direction of a head-to-head."""
    scope, totals = counts.scope, counts.scope.totals
    ranked = sorted(counts.rivals, key=lambda rival: (-counts.rivals[rival], rival))
    shown, rest = ranked[:MOST_RIVALS], ranked[MOST_RIVALS:]
    return {
        "product": scope.product,
        "source": scope.source,
        "pooled": scope.pooled,
        "reviews": totals.reviews,
        "comparing": counts.count("comparing"),
        "first": totals.first and totals.first.isoformat(),
        "last": totals.last and totals.last.isoformat(),
        "against": {against.value: _rated(counts.score("against", against)) for against in Against},
        "rivals": [_rival(counts, rival, topics) for rival in shown],
        "unnamed": _standing(counts, [None]),
        "rest": {"rivals": len(rest), **_standing(counts, rest)},
        "topics": _topics(counts, topics, shown[:RIVALS_BY_TOPIC]),
        "unexplained": {**counts.score("unexplained"), "topics": _context(counts, topics)},
        "releases": {"topics": _by_topic(counts, topics, "release topic")[:MOST_CHANGED], **_versions(counts)},
        "timeline": _timeline(counts),
        "head_to_head": [] if scope.pooled else _head_to_head(counts, products),
        "stars": _stars(counts),
        "files": _files(counts),
    }


def _rated(score: Score) -> Json:
    return {**score, "share": win_share(score)}


def _standing(counts: Counts, rivals: Sequence[str | None]) -> Json:
    """The votes and switches of some rivals together. Of a long tail, only the first few need quotes."""
    cited = [(rival, place < 3) for place, rival in enumerate(rivals)]
    return {
        **_rated(added(counts.score("rival", rival, cite=cite) for rival, cite in cited)),
        "arrived": sum(counts.count("switch", rival, Switch.TO, cite=cite) for rival, cite in cited),
        "left": sum(counts.count("switch", rival, Switch.FROM, cite=cite) for rival, cite in cited),
    }


def _rival(counts: Counts, rival: str, topics: Sequence[str]) -> Json:
    """A rival's standing, with the topic that the most votes for the leading side state."""
    standing = _standing(counts, [rival])
    reasons = _ranked((topic, counts.score("reason", rival, topic, cite=False)) for topic in topics[:-1])
    reasons.sort(key=lambda pair: -pair[1]["wins" if standing["wins"] > standing["losses"] else "losses"])
    reason = next(({"topic": topic, **counts.score("reason", rival, topic)} for topic, _ in reasons), None)
    return {"rival": rival, **standing, "reason": reason}


def _ranked(scores: Iterable[tuple[str, Score]]) -> list[tuple[str, Score]]:
    return sorted((pair for pair in scores if total(pair[1])), key=lambda pair: -total(pair[1]))


def _by_topic(counts: Counts, topics: Sequence[str], kind: str) -> list[Json]:
    """The most voted topics, then the last of `topics`, which stands for the aspects that have none."""
    ranked = _ranked((topic, counts.score(kind, topic, cite=False)) for topic in topics[:-1])[:MOST_TOPICS]
    ranked += _ranked([(topics[-1], counts.score(kind, topics[-1]))])
    return [{"topic": topic, **counts.score(kind, topic)} for topic, _ in ranked]


def _topics(counts: Counts, topics: Sequence[str], rivals: Sequence[str]) -> list[Json]:
    return [
        {
            **row,
            "words": _commonest(counts.words[row["topic"]]),
            "rivals": [{"rival": rival, **counts.score("reason", rival, row["topic"])} for rival in rivals],
        }
        for row in _by_topic(counts, topics, "topic")
    ]


def _context(counts: Counts, topics: Sequence[str]) -> list[Json]:
    rows = _by_topic(counts, topics, "context")[:MOST_MENTIONED]
    return [{**row, "words": _commonest(counts.context_words[row["topic"]])} for row in rows]


def _commonest(words: Counter[str]) -> list[str]:
    return [word for word, _ in words.most_common(MOST_WORDS)]


def _versions(counts: Counts) -> Json:
    """The versions with the most comparisons with an earlier one, then the most reviews, oldest first."""
    reviews = counts.scope.totals.versions
    votes = {version: total(counts.score("version", version, cite=False)) for version in reviews}
    chosen = sorted(reviews, key=lambda version: (-votes[version], -reviews[version], version))[:MOST_VERSIONS]
    chosen.sort(key=lambda version: re.sub(r"\d+", lambda number: number[0].zfill(12), version))
    rows = [{"version": version, "reviews": reviews[version], **counts.score("version", version)} for version in chosen]
    return {"versions": rows, "all_versions": len(reviews)}


def _timeline(counts: Counts) -> Json:
    timeline = counts.timeline
    periods = [
        {
            "first": timeline.days(period)[0].isoformat(),
            "last": timeline.days(period)[1].isoformat(),
            "after_gap": place > 0 and period - 1 not in timeline.periods,
            "reviews": reviews,
            "competitors": counts.score("period", period),
            "earlier": counts.score("release", period),
        }
        for place, (period, reviews) in enumerate(timeline.periods.items())
    ]
    trend = timeline.shows_trend()
    return {
        "unit": timeline.unit,
        "periods": periods,
        "outside": counts.scope.totals.reviews - sum(timeline.periods.values()),
        "trend": trend,
        "halves": _halves(periods) if trend else None,
    }


def _halves(periods: list[Json]) -> list[Json] | None:
    """Losses to competitors for each review, before and after the cut that splits the reviews most evenly."""
    reviews = [period["reviews"] for period in periods]
    cut = min(range(1, len(periods)), key=lambda cut: abs(sum(reviews[:cut]) - sum(reviews[cut:])))
    halves = []
    for half in (periods[:cut], periods[cut:]):
        score, size = added(period["competitors"] for period in half), sum(period["reviews"] for period in half)
        if score["wins"] + score["losses"] < FEWEST_DECIDED:
            return None
        ends = {"first": half[0]["first"], "last": half[-1]["last"]}
        halves.append({**ends, "reviews": size, **score, "loss_rate": share(score["losses"], size)})
    return halves


def _head_to_head(counts: Counts, products: Mapping[str | None, Counts]) -> list[Json]:
    """Both directions for each other reviewed product. Their side always counts all of their files."""
    product, rows = counts.scope.product, []
    for rival, their_counts in products.items():
        if product and rival and rival != product:
            ours, theirs = counts.score("rival", rival), their_counts.score("rival", product)
            if size := total(ours) + total(theirs):
                row = {"rival": rival, "their_reviews": their_counts.scope.totals.reviews}
                rows.append((size, {**row, "ours": _rated(ours), "theirs": _rated(theirs)}))
    return [row for _, row in sorted(rows, key=lambda pair: -pair[0])[:MOST_RIVALS]]


def _stars(counts: Counts) -> Json:
    reviews = counts.scope.totals.stars
    comparing = {stars: counts.count("comparing", stars, cite=False) for stars in reviews}
    rows = [
        {
            "stars": stars,
            "reviews": reviews[stars],
            "comparing": counts.count("comparing", stars),
            **counts.score("stars", stars),
        }
        for stars in sorted(stars for stars, _ in reviews.most_common(MOST_STARS))
    ]
    return {
        "rated": reviews.total(),
        "rated_comparing": sum(comparing.values()),
        "mean": _mean(reviews),
        "mean_comparing": _mean(comparing),
        "rows": rows,
    }


def _mean(counts: Mapping[int, int]) -> float | None:
    size = sum(counts.values())
    return round(sum(stars * count for stars, count in counts.items()) / size, 2) if size else None


def _files(counts: Counts) -> Json:
    reviews = counts.scope.files
    largest = sorted(reviews, key=lambda source: -reviews[source])[:MOST_FILES]
    rows = [{"source": source, "reviews": reviews[source], **counts.score("file", source)} for source in largest]
    return {"count": len(reviews), "rows": rows}
