"""Counting votes for every scope at once, with a few example reviews for each count.

A section of the summary declares a `Breakdown` and asks its scope's `Figures` for scores. Each breakdown is one
GROUP BY over one of these tables, all of which have `scope`, `preferred` and the columns of `verdicts`:

- `scoped_verdicts`: a row for each vote, with its `period` and whether it is `explained` by a reason.
- `scoped_topics`: a row for each `topic` of a vote, where `preferred` is the winner on that topic.
- `scoped_context`: a row for each `topic` in the review of a vote on a competitor that states no reason.
- `scoped_reviews`: a row for each review with a vote. It has only the review's columns.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from comparand.records import Preferred
from comparand.store.database import Connection, create, tuples
from comparand.summary.scopes import Scope
from comparand.summary.scores import Score

EXAMPLES = 3

Key = tuple[Any, ...]

# `sample` ranks the comparing reviews by a hash, so that the lowest are a uniform sample that is repeatable.
COMPARING = """
CREATE TEMP TABLE comparing AS
SELECT row_number() OVER (ORDER BY sample_key, review) AS sample, * FROM reviews SEMI JOIN verdicts USING (review);
"""
_TABLES = """
CREATE TEMP VIEW scoped_reviews AS
SELECT m.scope, c.* FROM comparing c
JOIN members m ON m.product IS NOT DISTINCT FROM c.product AND m.source IS NOT DISTINCT FROM c.source;

CREATE TEMP TABLE scoped_verdicts AS
SELECT r.scope, r.sample, p.period, v.*, v.vote IN (SELECT vote FROM verdict_topics) AS explained
FROM verdicts v JOIN scoped_reviews r USING (review) LEFT JOIN periods p ON p.scope = r.scope AND p.date = v.date;

CREATE TEMP VIEW scoped_topics AS
SELECT t.topic, v.* REPLACE (t.preferred AS preferred) FROM scoped_verdicts v JOIN verdict_topics t USING (vote);

CREATE TEMP VIEW scoped_context AS
SELECT c.topic, v.* FROM scoped_verdicts v JOIN context c USING (review) WHERE competitive AND NOT explained;
"""


@dataclass(frozen=True)
class Breakdown:
    """The rows of `table` that pass `where`, counted by the columns in `by`."""

    by: tuple[str, ...]
    where: str = "true"
    table: str = "scoped_verdicts"


class Cells:
    """The counts of every breakdown that is asked for, each queried once."""

    def __init__(self, sql: Connection, scopes: Sequence[Scope]) -> None:
        self.sql = sql
        days = ((scope.number, date, scope.timeline.period_of(date)) for scope in scopes for date in scope.dates)
        create(sql, "periods", {"scope": "INTEGER", "date": "DATE", "period": "INTEGER"}, days)
        sql.execute(COMPARING + _TABLES)
        self._cells: dict[Breakdown, defaultdict[int, dict[Key, tuple[int, list[int]]]]] = {}
        self._rows: dict[str, defaultdict[int, list[Key]]] = {}

    def of(self, breakdown: Breakdown, scope: int) -> dict[Key, tuple[int, list[int]]]:
        """For each key, its count and the lowest values of `sample`."""
        if breakdown not in self._cells:
            query = f"""
                SELECT count(*), min(sample, {EXAMPLES}), {", ".join(("scope", *breakdown.by))}
                FROM {breakdown.table} WHERE {breakdown.where} GROUP BY ALL"""
            self._cells[breakdown] = defaultdict(dict)
            for count, examples, number, *key in tuples(self.sql, query):
                self._cells[breakdown][number][tuple(key)] = (count, examples)
        return self._cells[breakdown][scope]

    def rows(self, query: str, scope: int) -> list[Key]:
        """The rows of `query` whose first column is this scope, without that column."""
        if query not in self._rows:
            self._rows[query] = defaultdict(list)
            for number, *row in tuples(self.sql, query):
                self._rows[query][number].append(tuple(row))
        return self._rows[query][scope]


class Figures:
    """One scope's counts. `cited` gathers the examples of each count that the page shows."""

    def __init__(self, cells: Cells, scope: Scope) -> None:
        self._cells, self.scope = cells, scope
        self.cited: dict[tuple[Breakdown, Key], list[int]] = {}

    def counts(self, breakdown: Breakdown) -> dict[Key, int]:
        return {key: count for key, (count, _) in self._cells.of(breakdown, self.scope.number).items()}

    def count(self, breakdown: Breakdown, *key: Hashable, cite: bool = True) -> int:
        """One count. Unless told not to `cite` it, the sample of quotes will have some from it."""
        count, examples = self._cells.of(breakdown, self.scope.number).get(key, (0, []))
        if cite and count:
            self.cited[breakdown, key] = examples
        return count

    def score(self, breakdown: Breakdown, *key: Hashable, cite: bool = True) -> Score:
        """The three counts under `key`, in a breakdown whose last column is `preferred`."""
        wins, losses, neither = (self.count(breakdown, *key, winner, cite=cite) for winner in Preferred)
        return Score(wins=wins, losses=losses, neither=neither)

    def rows(self, query: str) -> list[Key]:
        return self._cells.rows(query, self.scope.number)
