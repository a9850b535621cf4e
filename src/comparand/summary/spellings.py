"""How reviewers wrote the rivals' names, and which compared names the catalog lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comparand.catalog.folding import name_key
from comparand.catalog.names import SHORTEST_WITH_TYPOS
from comparand.store.database import tuples
from comparand.store.selection import Selection
from comparand.store.view import View
from comparand.summary.context import FIELDS
from comparand.summary.figures import Figures
from comparand.summary.types import Spelt, Suggestion
from comparand.text.redaction import redact

MOST_RIVALS = 40
MOST_SPELLINGS = 10
MOST_SUGGESTIONS = 10
# A name that one review in this many compares with is frequent, provided that it is no one-off.
_FREQUENT = 5_000
_MOST_UNLISTED = 4_000
# An airport or a celebrity is now and then tagged as compared, but in few of the reviews that name it.
_LEAST_COMPARED_SHARE, _NAMES_CHECKED, _REVIEWS_CHECKED = 0.125, 60, 20_000

_SPELLINGS = """
SELECT rival, label, count(*) AS reviews
FROM (SELECT vote, label, min(position) AS position FROM resolved.line_keys GROUP BY ALL) JOIN verdicts USING (vote)
WHERE rival IS NOT NULL AND label IS NOT NULL GROUP BY ALL ORDER BY reviews DESC, min(vote), min(position), label
"""
_UNLISTED = """(
    SELECT name, count(*) AS reviews, min(review) AS first
    FROM (SELECT review, unnest(unlisted) AS name FROM stored.outcomes) SEMI JOIN reviews USING (review) GROUP BY name
)"""
_UNLISTED_BY_SCOPE = f"""
SELECT scope, name, count(*) AS size
FROM (SELECT review, unnest(unlisted) AS name FROM stored.outcomes) JOIN reviews r USING (review)
JOIN members m ON m.product IS NOT DISTINCT FROM r.product AND m.source IS NOT DISTINCT FROM r.source
GROUP BY scope, name QUALIFY row_number() OVER (PARTITION BY scope ORDER BY size DESC, name) <= {_MOST_UNLISTED}
ORDER BY size DESC, name
"""

_SELDOM_COMPARED = f"""
WITH checked AS MATERIALIZED (
    SELECT review, unlisted, lower(coalesce(o.product, '')) AS product,
        ' ' || regexp_replace(lower(concat_ws(' ', {", ".join(FIELDS)})), '[^\\pL\\pN]+', ' ', 'g') || ' ' AS words
    FROM stored.reviews JOIN stored.outcomes o USING (review) SEMI JOIN (
        SELECT review FROM stored.reviews ORDER BY sample_key, review LIMIT {_REVIEWS_CHECKED}
    ) USING (review)
), names AS (
    SELECT name, count(*) AS comparing, if(strlen(name) = length(name), ' ' || name || ' ', name) AS sought
    FROM (SELECT regexp_replace(lower(unnest(unlisted)), '[^\\pL\\pN]+', ' ', 'g') AS name FROM checked)
    GROUP BY name ORDER BY comparing DESC, name LIMIT {_NAMES_CHECKED}
)
SELECT name FROM names JOIN checked ON contains(words, sought) AND NOT contains(product, name)
GROUP BY name, comparing HAVING comparing < {_LEAST_COMPARED_SHARE} * count(*)
"""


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
    """The unlisted names that are compared often enough to be worth adding, the most frequent first."""
    table = "stored.unlisted" if selection.view.store.is_migrated else _UNLISTED
    query = f"SELECT name, reviews FROM {table} ORDER BY reviews DESC, first, name LIMIT {_MOST_UNLISTED}"
    return list(islice(_suggestions(selection.view, tuples(selection.sql, query), reviews), MOST_SUGGESTIONS))


def top_unlisted(selection: Selection, figures: Figures, reviews: int) -> Suggestion | None:
    """The unlisted name that one scope compares most. A migrated run knows it only for all its `reviews` together."""
    if figures.scope.reviews == reviews:
        return next(iter(frequent_unlisted(selection, reviews)), None)
    return next(_suggestions(selection.view, figures.rows(_UNLISTED_BY_SCOPE), figures.scope.reviews), None)


def _suggestions(view: View, unlisted: Iterable[tuple[Any, ...]], reviews: int) -> Iterator[Suggestion]:
    """Each name under its commonest spelling, without forms or typos of listed ones, or of names that are no rivals."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in unlisted:
        if name_key(name) and redact(name) == name:
            groups[name_key(name)][name.strip()] += count
    listed = [name_key(each) for name, aliases in view.catalog.products.items() for each in (name, *aliases)]
    listed += map(name_key, view.manifest.products.no_rivals)
    listed += _seldom_compared(view)
    for key, spellings in sorted(groups.items(), key=lambda group: (-group[1].total(), group[0])):
        if spellings.total() < max(2, reviews // _FREQUENT):
            break
        name = spellings.most_common(1)[0][0]
        typos = int(len(key) >= SHORTEST_WITH_TYPOS)
        typo = process.extractOne(key, listed, scorer=OSA.distance, score_cutoff=typos)
        if not typo and not view.edit.names.find(name):
            yield {"name": name, "reviews": spellings.total()}


def _seldom_compared(view: View) -> list[str]:
    """The keys of the unlisted names that the run's reviews mostly mention without comparing."""
    if view.store.is_migrated:
        return []
    with view.lock, view.cursor() as cursor:
        if "seldom compared" not in view.cache:
            view.cache["seldom compared"] = [name_key(name) for (name,) in tuples(cursor, _SELDOM_COMPARED)]
        return list(view.cache["seldom compared"])
