"""The one view under a filter."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypedDict

from comparand.errors import InputError
from comparand.store.corrections import file_name
from comparand.store.database import Connection, create, tuples
from comparand.store.edits import quoted
from comparand.store.filters import Filter
from comparand.store.manifest import Manifest
from comparand.store.view import View

# Where a stated reason goes that belongs to no topic.
OTHER_ASPECTS = "other aspects"
_OWN_COLUMNS = ("product", "source", "version", "language")
_MOST_VALUES = 1_000
_MOST_LISTED = 30

_ATTRIBUTES = f"""
CREATE OR REPLACE TEMP VIEW attributes AS
{"".join(f"SELECT review, '{name}' AS name, {name} AS value FROM resolved.records UNION ALL " for name in _OWN_COLUMNS)}
SELECT review, unnest(map_keys(categories)), unnest(map_values(categories)) FROM stored.reviews
"""
_VALUES = """
SELECT name, value, count(*) AS reviews FROM attributes
WHERE value <> '' AND review IN (SELECT review FROM resolved.records WHERE skip_reason IS NULL) GROUP BY ALL
"""
_TABLES = f"""
CREATE TEMP MACRO shown_topic(topic) AS coalesce(topic, '{OTHER_ASPECTS}');
CREATE TEMP VIEW reviews AS FROM records WHERE skip_reason IS NULL;
CREATE TEMP VIEW totals AS FROM all_totals WHERE skip_reason IS NULL;
CREATE TEMP TABLE verdicts AS
SELECT v.*, v.against <> 'earlier' AS competitive, r.* EXCLUDE (review, skip_reason)
FROM resolved.verdicts v JOIN reviews r USING (review);
CREATE TEMP VIEW reasons AS FROM resolved.reasons SEMI JOIN verdicts USING (vote);

-- A vote counts once under each of its topics. If its reasons there point both ways, the vote's own winner stands.
CREATE TEMP TABLE verdict_topics AS
SELECT vote, shown_topic(r.topic) AS topic, min(r.position) AS position,
    CASE WHEN bool_or(r.preferred = 'CURRENT') AND bool_or(r.preferred = 'OTHER') THEN any_value(v.preferred)
        WHEN bool_or(r.preferred = 'CURRENT') THEN 'CURRENT'
        WHEN bool_or(r.preferred = 'OTHER') THEN 'OTHER' ELSE 'NONE' END AS preferred
FROM resolved.reasons r JOIN verdicts v USING (vote) GROUP BY 1, 2;
"""


@dataclass(frozen=True)
class Selection:
    """A connection whose temporary tables hold only what passes `filter`.

    - `records`, and `reviews` for those that were analysed.
    - `all_totals`, and `totals` for the analysed reviews: the denominators. Sum their column `reviews`.
    - `verdicts`, each with its review's columns, and `competitive` unless it is on an earlier version.
    - `reasons`, and `verdict_topics` with the winner on each topic of a vote.
    """

    view: View
    filter: Filter
    sql: Connection


@contextmanager
def select(view: View, filter: Filter) -> Iterator[Selection]:
    """Raises `InputError`, with what there is to choose from, if the filter names something that the run lacks."""
    with view.cursor() as sql:
        if filter:
            if view.store.is_migrated:
                raise needs_input(view.manifest)
            filter = _checked(view, sql, filter)
            _choose(sql, filter)
        chosen = "SEMI JOIN chosen USING (review)" if filter else ""
        sql.execute(f"CREATE TEMP VIEW records AS FROM resolved.records {chosen}")
        sql.execute(f"CREATE TEMP VIEW all_totals AS FROM resolved.totals {chosen}")
        sql.execute(_TABLES)
        yield Selection(view, filter, sql)


def columns(view: View) -> dict[str, dict[str, int]]:
    """The columns that a filter can name, each with its commonest values and their numbers of reviews."""
    found: dict[str, dict[str, int]] = {}
    if view.store.is_migrated:
        return found
    with view.cursor() as sql:
        _count_values(view, sql)
        query = f"""
            SELECT name, value, reviews FROM resolved.attribute_values
            QUALIFY row_number() OVER (PARTITION BY name ORDER BY reviews DESC, value) <= {_MOST_VALUES}
            ORDER BY list_position(?, name), name, reviews DESC, value"""
        for name, value, reviews in tuples(sql, query, [list(_OWN_COLUMNS)]):
            found.setdefault(name, {})[value] = reviews
    return found


class Ranges(TypedDict):
    """The first and last day, if there are dates, and the number of reviews with each rating in whole stars."""

    dates: list[str] | None
    stars: dict[int, int]


def ranges(selection: Selection) -> Ranges:
    if selection.view.store.is_migrated:
        return Ranges(dates=None, stars={})
    ((first, last),) = tuples(selection.sql, "SELECT min(date)::VARCHAR, max(date)::VARCHAR FROM reviews")
    stars = tuples(selection.sql, "SELECT stars, count(*) FROM reviews WHERE stars IS NOT NULL GROUP BY 1 ORDER BY 1")
    return Ranges(dates=first and [first, last], stars=dict(stars))


def _count_values(view: View, sql: Connection) -> None:
    sql.execute(_ATTRIBUTES)
    with view.lock:
        sql.execute(f"CREATE TABLE IF NOT EXISTS resolved.attribute_values AS {_VALUES}")


def needs_input(manifest: Manifest) -> InputError:
    return InputError(
        "This run was written by an earlier comparand, which kept only the reviews that compare something. "
        f"Analyse its input again as you did then: {quoted([source.source for source in manifest.sources])}. "
        "Its catalog and corrections are kept."
    )


def _checked(view: View, sql: Connection, filter: Filter) -> Filter:
    """The filter with its columns and values as the run spells them."""
    query = "SELECT count(date), list(DISTINCT stars) FROM resolved.records WHERE skip_reason IS NULL"
    ((dated, found),) = tuples(sql, query)
    stars = sorted(each for each in found or () if each is not None)
    if (filter.since or filter.until) and not dated:
        raise InputError("No review of this run has a date, so it cannot be filtered by one.")
    if wrong := [each for each in filter.stars if not stars or not (each in stars or 1 <= each <= 5)]:
        have = f"The run has {', '.join(map(str, stars))}." if stars else "The run has no ratings."
        raise InputError(f"No review has {wrong[0]} stars. {have}")
    where: dict[str, tuple[str, ...]] = {}
    for column, wanted in filter.where.items():
        name, values = _values(view, sql, column, wanted)
        where[name] = tuple(dict.fromkeys((*where.get(name, ()), *values)))
    return replace(filter, where=where)


def _values(view: View, sql: Connection, column: str, wanted: tuple[str, ...]) -> tuple[str, list[str]]:
    _count_values(view, sql)
    query = "SELECT name, value FROM resolved.attribute_values WHERE lower(name) = lower(?) ORDER BY reviews DESC, 2"
    known = list(tuples(sql, query, [column.strip()]))
    if not known:
        raise InputError(f"The run has no column “{column}” to filter by. It has {quoted(list(columns(view)), 50)}.")
    name, existing = known[0][0], [value for _, value in known]
    values = []
    for given in map(str.strip, wanted):
        meant = (view.edit.listed(given) or given) if name == "product" else given
        matches = [value for value in existing if value.casefold() == meant.casefold()]
        if name == "source":
            matches = matches or [value for value in existing if file_name(value) == given]
        if not matches:
            raise InputError(f"No review has the {name} “{given}”. The run has {quoted(existing, _MOST_LISTED)}.")
        values += matches
    return name, values


def _choose(sql: Connection, filter: Filter) -> None:
    pairs = ((name, value) for name, values in filter.where.items() for value in values)
    create(sql, "wanted_values", {"name": "VARCHAR", "value": "VARCHAR"}, pairs)
    matching = """review IN (
        SELECT review FROM attributes a JOIN wanted_values w ON w.value = a.value
        WHERE lower(w.name) = lower(a.name) AND lower(a.name) = lower(?))"""
    conditions: list[tuple[str, object]]
    conditions = [("date >= ?", filter.since), ("date <= ?", filter.until), ("stars IN ?", list(filter.stars))]
    conditions = [each for each in (*conditions, *((matching, name) for name in filter.where)) if each[1]]
    query = f"SELECT review FROM resolved.records WHERE {' AND '.join(condition for condition, _ in conditions)}"
    sql.execute(f"CREATE TEMP TABLE chosen AS {query}", [parameter for _, parameter in conditions])
