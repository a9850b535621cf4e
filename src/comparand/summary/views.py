"""One scope's view: the figures of each section of the report, and what each of them counts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from comparand.records import Against, Switch
from comparand.store.schema import LONGEST_LABEL
from comparand.summary import history, types
from comparand.summary.figures import Breakdown, Figures
from comparand.summary.priorities import BY_RIVAL_AND_TOPIC, priorities
from comparand.summary.scores import Score, added, total, win_share

MOST_RIVALS = 12
MOST_TOPICS = 16
RIVALS_BY_TOPIC = 5
MOST_MENTIONED = 8
MOST_CHANGED = 6
MOST_FILES = 12
MOST_STARS = 11
MOST_WORDS = 6

COMPARING = Breakdown((), table="scoped_reviews")
COMPARING_BY_STARS = Breakdown(("stars",), table="scoped_reviews")
BY_KIND = Breakdown(("against", "preferred"))
# Votes on competitors. A null rival is the unnamed ones.
BY_RIVAL = Breakdown(("rival", "preferred"), "competitive")
SWITCHES = Breakdown(("rival", "switch"), "competitive")
BY_STARS = Breakdown(("stars", "preferred"), "competitive")
BY_FILE = Breakdown(("source", "preferred"), "competitive")
BY_TOPIC = Breakdown(("topic", "preferred"), "competitive", "scoped_topics")
UNEXPLAINED = Breakdown(("preferred",), "competitive AND NOT explained")
BY_CONTEXT = Breakdown(("topic", "preferred"), table="scoped_context")
# Votes on earlier versions.
RELEASES_BY_TOPIC = Breakdown(("topic", "preferred"), "NOT competitive", "scoped_topics")

_COMMONEST = f"""
SELECT scope, topic, word FROM (
    SELECT scope, topic, word,
        row_number() OVER (PARTITION BY scope, topic ORDER BY count(*) DESC, min(first), min(position), word) AS place
    FROM ({{}}) GROUP BY scope, topic, word
) WHERE place <= {MOST_WORDS} ORDER BY place
"""
TOPIC_WORDS = _COMMONEST.format(f"""
    SELECT scope, vote AS first, w.* FROM scoped_verdicts JOIN (
        SELECT vote, shown_topic(topic) AS topic, left(phrase, {LONGEST_LABEL}) AS word, min(position) AS position
        FROM reasons GROUP BY ALL
    ) w USING (vote) WHERE competitive""")
CONTEXT_WORDS = _COMMONEST.format(
    "SELECT scope, review AS first, topic, word, position FROM scoped_reviews JOIN context USING (review)"
)


def view_of(
    figures: Figures, topics: Sequence[str], products: Mapping[str | None, Figures], unlisted: types.Suggestion | None
) -> types.ScopeView:
    """`topics` ends with the one for reasons that have none. `products` has the figures of each product with a view."""
    scope, votes = figures.scope, Counter[Any]()
    for (rival, _), count in figures.counts(BY_RIVAL).items():
        votes[rival] += count
    ranked = sorted(filter(None, votes), key=lambda rival: (-votes[rival], rival))
    shown, rest = ranked[:MOST_RIVALS], ranked[MOST_RIVALS:]
    return {
        "product": scope.product,
        "source": scope.source,
        "pooled": scope.pooled,
        "reviews": scope.reviews,
        "comparing": figures.count(COMPARING),
        "first": min(scope.dates).isoformat() if scope.dates else None,
        "last": max(scope.dates).isoformat() if scope.dates else None,
        "against": {against.value: _rated(figures.score(BY_KIND, against)) for against in Against},
        "rivals": [_rival(figures, rival, topics) for rival in shown],
        "unnamed": _standing(figures, [None]),
        "rest": {"rivals": len(rest), **_standing(figures, rest)},
        "unlisted": unlisted,
        "priorities": priorities(figures, topics[:-1]),
        "topics": _topics(figures, topics, shown[:RIVALS_BY_TOPIC]),
        "unexplained": {**figures.score(UNEXPLAINED), "topics": _context(figures, topics)},
        "releases": history.releases(figures, _by_topic(figures, topics, RELEASES_BY_TOPIC)[:MOST_CHANGED]),
        "timeline": history.timeline(figures),
        "head_to_head": [] if scope.pooled else _head_to_head(figures, products),
        "stars": _stars(figures),
        "files": _files(figures),
    }


def _rated(score: Score) -> types.Rated:
    return {**score, "share": win_share(score)}


def _standing(figures: Figures, rivals: Sequence[str | None]) -> types.Standing:
    """The votes and switches of some rivals together. Of a long tail, only the first few need quotes."""
    cited = [(rival, place < 3) for place, rival in enumerate(rivals)]
    return {
        **_rated(added(figures.score(BY_RIVAL, rival, cite=cite) for rival, cite in cited)),
        "arrived": sum(figures.count(SWITCHES, rival, Switch.TO, cite=cite) for rival, cite in cited),
        "left": sum(figures.count(SWITCHES, rival, Switch.FROM, cite=cite) for rival, cite in cited),
    }


def _rival(figures: Figures, rival: str, topics: Sequence[str]) -> types.Rival:
    """A rival's standing, with the topic that the most votes for the leading side state."""
    standing = _standing(figures, [rival])
    reasons = _ranked((topic, figures.score(BY_RIVAL_AND_TOPIC, rival, topic, cite=False)) for topic in topics[:-1])
    reasons.sort(key=lambda pair: -pair[1]["wins" if standing["wins"] > standing["losses"] else "losses"])
    reason: types.TopicScore | None = None
    if reasons:
        reason = {"topic": reasons[0][0], **figures.score(BY_RIVAL_AND_TOPIC, rival, reasons[0][0])}
    return {"rival": rival, **standing, "reason": reason}


def _ranked(scores: Iterable[tuple[str, Score]]) -> list[tuple[str, Score]]:
    return sorted((pair for pair in scores if total(pair[1])), key=lambda pair: -total(pair[1]))


def _by_topic(figures: Figures, topics: Sequence[str], breakdown: Breakdown) -> list[types.TopicScore]:
    """The most voted topics, then the last of `topics`, which stands for the reasons that have none."""
    ranked = _ranked((topic, figures.score(breakdown, topic, cite=False)) for topic in topics[:-1])[:MOST_TOPICS]
    ranked += _ranked([(topics[-1], figures.score(breakdown, topics[-1]))])
    return [{"topic": topic, **figures.score(breakdown, topic)} for topic, _ in ranked]


def _topics(figures: Figures, topics: Sequence[str], rivals: Sequence[str]) -> list[types.Topic]:
    return [
        {
            **row,
            "words": _words(figures, TOPIC_WORDS, row["topic"]),
            "rivals": [{"rival": name, **figures.score(BY_RIVAL_AND_TOPIC, name, row["topic"])} for name in rivals],
        }
        for row in _by_topic(figures, topics, BY_TOPIC)
    ]


def _context(figures: Figures, topics: Sequence[str]) -> list[types.MentionedTopic]:
    rows = _by_topic(figures, topics, BY_CONTEXT)[:MOST_MENTIONED]
    return [{**row, "words": _words(figures, CONTEXT_WORDS, row["topic"])} for row in rows]


def _words(figures: Figures, query: str, topic: str) -> list[str]:
    return [word for name, word in figures.rows(query) if name == topic]


def _head_to_head(figures: Figures, products: Mapping[str | None, Figures]) -> list[types.HeadToHead]:
    """Both directions for each other reviewed product. Their side always counts all of their files."""
    product, rows = figures.scope.product, list[types.HeadToHead]()
    for rival, their in products.items():
        if product and rival and rival != product:
            ours, theirs = _rated(figures.score(BY_RIVAL, rival)), _rated(their.score(BY_RIVAL, product))
            if total(ours) + total(theirs):
                rows.append({"rival": rival, "their_reviews": their.scope.reviews, "ours": ours, "theirs": theirs})
    return sorted(rows, key=lambda row: -total(row["ours"]) - total(row["theirs"]))[:MOST_RIVALS]


def _stars(figures: Figures) -> types.Stars:
    reviews = figures.scope.stars
    comparing = {stars: figures.count(COMPARING_BY_STARS, stars, cite=False) for stars in reviews}
    return {
        "rated": reviews.total(),
        "rated_comparing": sum(comparing.values()),
        "mean": _mean(reviews),
        "mean_comparing": _mean(comparing),
        "rows": [
            {
                "stars": stars,
                "reviews": reviews[stars],
                "comparing": figures.count(COMPARING_BY_STARS, stars),
                **figures.score(BY_STARS, stars),
            }
            for stars in sorted(stars for stars, _ in reviews.most_common(MOST_STARS))
        ],
    }


def _mean(counts: Mapping[int, int]) -> float | None:
    size = sum(counts.values())
    return round(sum(stars * count for stars, count in counts.items()) / size, 2) if size else None


def _files(figures: Figures) -> types.Files:
    largest = figures.scope.files.most_common(MOST_FILES)
    return {
        "count": len(figures.scope.files),
        "rows": [{"source": source, "reviews": size, **figures.score(BY_FILE, source)} for source, size in largest],
    }
