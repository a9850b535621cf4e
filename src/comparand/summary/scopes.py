"""Which sets of reviews get a view of their own: each product, each of its files, and all together."""

import datetime
from collections import Counter
from dataclasses import dataclass, field

from comparand.store.database import create, tuples
from comparand.store.selection import Selection
from comparand.summary.timeline import Timeline, timeline_of

MOST_PRODUCTS = 16
MOST_FILE_VIEWS = 8
_MOST_VERSIONS = 2_000

_PAIRS = """
CREATE TEMP TABLE pairs AS
SELECT product, source, sum(reviews) AS reviews, min(source_number) AS source_number FROM totals GROUP BY ALL
"""
_PRODUCTS = f"""
SELECT product, sum(reviews) AS size, count(*) OVER (), sum(size) OVER () FROM pairs GROUP BY product
ORDER BY coalesce(product IN (FROM listed), false) DESC, size DESC, product NULLS FIRST LIMIT {MOST_PRODUCTS}
"""
_MEMBERS = """
CREATE TEMP TABLE members AS
SELECT s.scope, p.* FROM pairs p JOIN scopes s
    ON s.pooled OR (s.product IS NOT DISTINCT FROM p.product AND (s.source IS NULL OR s.source = p.source))
"""
# One pass over the reviews. `grouping` tells the column that a row is counted by.
_TOTALS = f"""
WITH counted AS (
    SELECT product, source, grouping(date, stars, version) AS kind, date, stars, version,
        sum(reviews) AS reviews, bool_or(monthly) AS monthly
    FROM totals GROUP BY product, source, GROUPING SETS (date, stars, version)
)
SELECT scope, date, stars, version, sum(c.reviews) AS size, bool_or(monthly), count(*) OVER (PARTITION BY scope, kind)
FROM counted c JOIN members m ON m.product IS NOT DISTINCT FROM c.product AND m.source IS NOT DISTINCT FROM c.source
WHERE date IS NOT NULL OR stars IS NOT NULL OR version IS NOT NULL GROUP BY scope, kind, date, stars, version
QUALIFY version IS NULL OR row_number() OVER (PARTITION BY scope, kind ORDER BY size DESC, version) <= {_MOST_VERSIONS}
ORDER BY ALL
"""


@dataclass(slots=True)
class Scope:
    """The reviews of one product, or of all if `pooled`; from one `source`, or from all if that is None.

    The counters are its denominators: its reviews by file, date, stars and version.
    """

    product: str | None = None
    source: str | None = None
    pooled: bool = False
    number: int = 0
    files: Counter[str | None] = field(default_factory=Counter)
    dates: Counter[datetime.date] = field(default_factory=Counter)
    stars: Counter[int] = field(default_factory=Counter)
    versions: Counter[str] = field(default_factory=Counter)
    all_versions: int = 0
    timeline: Timeline = field(default_factory=lambda: Timeline("day", {}))

    @property
    def reviews(self) -> int:
        return self.files.total()


def scopes_of(selection: Selection) -> tuple[list[Scope], int]:
    """The scopes in the order of the page's picker, and how many products there are in all.

    This adds the table `members`, with each scope's pairs of `product` and `source`.
    """
    sql = selection.sql
    sql.execute(_PAIRS)
    create(sql, "listed", {"product": "VARCHAR"}, ((name,) for name in selection.view.catalog.products))
    chosen = list(tuples(sql, _PRODUCTS))
    products, reviews = chosen[0][2:] if chosen else (0, 0)

    scopes, room = [], MOST_FILE_VIEWS
    for product, *_ in sorted(chosen, key=lambda row: -row[1]):
        query = "SELECT source FROM pairs WHERE product IS NOT DISTINCT FROM ? ORDER BY reviews DESC, source_number"
        sources = [source for (source,) in tuples(sql, query, [product])]
        largest = list(filter(None, sources))[:room] if len(sources) > 1 else []
        room -= len(largest)
        scopes += [Scope(product), *(Scope(product, source) for source in largest)]
    if products > 1:
        # In a shop's export of hundreds of items, no single one is the story.
        scattered = 2 * sum(size for _, size, *_ in chosen) < reviews
        scopes.insert(0 if scattered else len(scopes), Scope(pooled=True))
    scopes = scopes or [Scope()]
    for number, scope in enumerate(scopes):
        scope.number = number
    _count_reviews(selection, scopes)
    return scopes, products


def _count_reviews(selection: Selection, scopes: list[Scope]) -> None:
    sql = selection.sql
    columns = {"scope": "INTEGER", "product": "VARCHAR", "source": "VARCHAR", "pooled": "BOOLEAN"}
    create(sql, "scopes", columns, ((each.number, each.product, each.source, each.pooled) for each in scopes))
    sql.execute(_MEMBERS)
    query = "SELECT scope, source, sum(reviews) FROM members GROUP BY ALL ORDER BY min(source_number)"
    for number, source, reviews in tuples(sql, query):
        scopes[number].files[source] = reviews
    by_month = set()
    for number, date, stars, version, reviews, monthly, distinct in tuples(sql, _TOTALS):
        scope = scopes[number]
        if date is not None:
            scope.dates[date] = reviews
            by_month |= {number} if monthly else set()
        elif stars is not None:
            scope.stars[stars] = reviews
        else:
            scope.versions[version], scope.all_versions = reviews, distinct
    for scope in scopes:
        scope.timeline = timeline_of(+scope.dates, monthly=scope.number in by_month)
