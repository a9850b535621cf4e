"""How reviewers wrote the rivals' names, and which compared names the catalog lacks."""

from collections import Counter, defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.folding import name_key
from comparand.catalog.names import SHORTEST_WITH_TYPOS
from comparand.store.database import tuples
from comparand.store.selection import Selection
from comparand.summary.types import Spelt, Suggestion
from comparand.text.redaction import redact

MOST_RIVALS = 40
MOST_SPELLINGS = 10
MOST_SUGGESTIONS = 10
# A name that one review in this many compares with is frequent, provided that it is no one-off.
_FREQUENT = 5_000
_MOST_UNLISTED = 4_000

_SPELLINGS = """
SELECT rival, label, count(*) AS reviews
FROM (SELECT vote, label, min(position) AS position FROM resolved.line_keys GROUP BY ALL) JOIN verdicts USING (vote)
WHERE rival IS NOT NULL AND label IS NOT NULL GROUP BY ALL ORDER BY reviews DESC, min(vote), min(position), label
"""
_UNLISTED = """(
    SELECT name, count(*) AS reviews, min(review) AS first
    FROM (SELECT review, unnest(unlisted) AS name FROM stored.outcomes) SEMI JOIN reviews USING (review) GROUP BY name
)"""


def merged_spellings(selection: Selection) -> list[Spelt]:
    """The most compared rivals that go by any spelling besides their name, with the reviews that use each."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for rival, spelling, reviews in tuples(selection.sql, _SPELLINGS):
        found[rival][spelling] = reviews
    several = [(rival, counts) for rival, counts in found.items() if set(counts) - {rival.lower()}]
    several.sort(key=lambda pair: -pair[1].total())
    return [
        {"rival": rival, "spellings": dict(counts.most_common(MOST_SPELLINGS))}
        for rival, counts in several[:MOST_RIVALS]
    ]


def frequent_unlisted(selection: Selection, reviews: int) -> list[Suggestion]:
    """The unlisted names worth adding, each under its commonest spelling, without forms or typos of listed ones."""
    view = selection.view
    table = "stored.unlisted" if view.store.is_migrated else _UNLISTED
    query = f"SELECT name, reviews FROM {table} ORDER BY reviews DESC, first, name LIMIT {_MOST_UNLISTED}"
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in tuples(selection.sql, query):
        if name_key(name) and redact(name) == name:
            groups[name_key(name)][name.strip()] += count
    listed = [name_key(each) for name, aliases in view.catalog.products.items() for each in (name, *aliases)]
    rows: list[Suggestion] = []
    for key, spellings in sorted(groups.items(), key=lambda group: (-group[1].total(), group[0])):
        if spellings.total() < max(2, reviews // _FREQUENT) or len(rows) == MOST_SUGGESTIONS:
            break
        name = spellings.most_common(1)[0][0]
        typos = int(len(key) >= SHORTEST_WITH_TYPOS)
        if not view.edit.names.find(name) and not process.extractOne(
            key, listed, scorer=OSA.distance, score_cutoff=typos
        ):
            rows.append({"name": name, "reviews": spellings.total()})
    return rows
