"""What to fix and what to protect: topics by the votes that they lose and win, against every kind of counterpart."""

from collections import Counter
from collections.abc import Sequence

from comparand.records import Against, Preferred
from comparand.store.schema import LONGEST_LABEL
from comparand.summary import types
from comparand.summary.figures import Breakdown, Figures
from comparand.text.redaction import MASK

MOST_PRIORITIES = 5
FEWEST_LISTED = 3
# Among thousands of votes, the judge's mistakes alone give some topics a handful.
_LEAST_SHARE_OF_FIRST = 0.1
_MOST_RIVALS = 3
_MOST_PHRASES = 4

BY_TOPIC = Breakdown(("topic", "preferred"), table="scoped_topics")
BY_KIND = Breakdown(("topic", "preferred", "against"), table="scoped_topics")
# Votes on competitors. A null rival is the unnamed ones.
BY_RIVAL_AND_TOPIC = Breakdown(("rival", "topic", "preferred"), "competitive", "scoped_topics")

# A phrase recurs if two reviews use it, and is worth showing if it says more than the topic's name.
# A plural counts with its singular.
_PHRASES = f"""
SELECT v.scope, v.topic, v.preferred, min(left(r.phrase, {LONGEST_LABEL})) AS words,
    count(DISTINCT v.review) AS reviews
FROM scoped_topics v JOIN reasons r ON r.vote = v.vote AND r.topic = v.topic AND r.preferred = v.preferred
WHERE r.phrase <> lower(r.topic) AND NOT contains(r.phrase, '{MASK}')
GROUP BY v.scope, v.topic, v.preferred, regexp_replace(left(r.phrase, {LONGEST_LABEL}), 's$', '') HAVING reviews > 1
QUALIFY row_number() OVER (PARTITION BY v.scope, v.topic, v.preferred ORDER BY reviews DESC, words) <= {_MOST_PHRASES}
ORDER BY reviews DESC, words
"""


def priorities(figures: Figures, topics: Sequence[str]) -> types.Priorities:
    """Every lost vote is worth winning back, but a topic is one to protect only if it wins more than it loses."""
    scores = {topic: figures.score(BY_TOPIC, topic, cite=False) for topic in topics}
    lost = [topic for topic, score in scores.items() if score["losses"] >= FEWEST_LISTED]
    won = [topic for topic, score in scores.items() if score["wins"] >= max(FEWEST_LISTED, score["losses"] + 1)]
    lost.sort(key=lambda topic: (-scores[topic]["losses"], scores[topic]["wins"], topic))
    won.sort(key=lambda topic: (-scores[topic]["wins"], scores[topic]["losses"], topic))
    lost = [topic for topic in lost if scores[topic]["losses"] >= _LEAST_SHARE_OF_FIRST * scores[lost[0]]["losses"]]
    won = [topic for topic in won if scores[topic]["wins"] >= _LEAST_SHARE_OF_FIRST * scores[won[0]]["wins"]]
    return {
        "fix": [_priority(figures, topic, Preferred.OTHER) for topic in lost[:MOST_PRIORITIES]],
        "protect": [_priority(figures, topic, Preferred.CURRENT) for topic in won[:MOST_PRIORITIES]],
    }


def _priority(figures: Figures, topic: str, winner: Preferred) -> types.Priority:
    rivals = Counter[str]()
    for (rival, *cell), votes in figures.counts(BY_RIVAL_AND_TOPIC).items():
        if rival and cell == [topic, winner]:
            rivals[rival] = votes
    first = sorted(rivals, key=lambda rival: (-rivals[rival], rival))[:_MOST_RIVALS]
    return {
        "topic": topic,
        **figures.score(BY_TOPIC, topic),
        "against": {against.value: figures.count(BY_KIND, topic, winner, against) for against in Against},
        "rivals": [{"rival": name, "votes": figures.count(BY_RIVAL_AND_TOPIC, name, topic, winner)} for name in first],
        "phrases": [
            {"text": words, "reviews": reviews}
            for *cell, words, reviews in figures.rows(_PHRASES)
            if cell == [topic, winner]
        ],
    }
