"""Which reviews repeat an earlier one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from comparand.store.database import Connection, create, quiet, tuples, write_query
from comparand.store.manifest import Source

# Shorter texts repeat because different people write the same words.
SHORTEST_COPY = 100
COLUMNS = {"review": "BIGINT", "detail": "VARCHAR"}

# Each rule gives the reviews that it applies to a key. Of those with one key, all but the first are duplicates.
_DUPLICATES = f"""
WITH candidates AS NOT MATERIALIZED (
    SELECT r.*, p.canonical FROM stored.reviews r
    JOIN products p ON p.source = r.source AND p.product IS NOT DISTINCT FROM r.product WHERE r.skip_reason IS NULL
), keys AS (
    SELECT review, 1 AS rule, md5_number(to_json([review_id, digest])) AS key FROM candidates WHERE review_id <> ''
    UNION ALL
    SELECT review, 2, md5_number(to_json([canonical, digest])) FROM candidates
    WHERE digest_characters >= {SHORTEST_COPY}
    UNION ALL
    SELECT review, 3, md5_number(json_array(series, canonical, review_id, digest, rating, date, CASE
        WHEN date IS NULL THEN "row"
        ELSE row_number() OVER (PARTITION BY source_number, canonical, review_id, digest, rating, date ORDER BY review)
    END))
    FROM candidates JOIN series USING (source_number)
), repeated AS (
    SELECT rule, key, min(review) AS original FROM keys GROUP BY ALL HAVING count(*) > 1
), duplicates AS (
    SELECT review, min(rule) AS rule, arg_min(original, rule) AS original
    FROM keys JOIN repeated USING (rule, key) WHERE review > original GROUP BY review
)
SELECT d.review, concat(
    ['same id and text', 'same product and text', 'same review'][d.rule], ' as row ', o."row", ' of ', o.source
) AS detail
FROM duplicates d JOIN stored.reviews o ON o.review = d.original ORDER BY d.review
"""


def write_duplicates(
    connection: Connection, path: Path, sources: Sequence[Source], canonical: Callable[[str, str | None], str | None]
) -> None:
    """Write the duplicates in `stored.reviews` as a Parquet file. `canonical` names a source's value for product."""
    values = tuples(quiet(connection.cursor()), "SELECT DISTINCT source, product FROM stored.reviews")
    products = ((source, product, canonical(source, product)) for source, product in values)
    create(connection, "products", dict.fromkeys(("source", "product", "canonical"), "VARCHAR"), products)
    create(connection, "series", {"source_number": "INTEGER", "series": "INTEGER"}, _series(sources))
    write_query(connection, path, _DUPLICATES)


def _series(sources: Sequence[Source]) -> list[tuple[int, int]]:
    """The sources that are copies or later exports of one file, each with the number of the first of them."""
    first: dict[tuple[str, str], int] = {}
    series = []
    for number, source in enumerate(sources):
        keys = [("path", source.given), ("content", source.digest)]
        series.append(min(first.get(key, number) for key in keys))
        for key in keys:
            first.setdefault(key, series[-1])
    repeated = {head for number, head in enumerate(series) if head != number}
    return [(number, head) for number, head in enumerate(series) if head in repeated]
