"""The one view: the stored rows with the catalog's edits and the user's corrections laid over them.

Every figure, quote and export reads the tables that this makes in the schema `resolved`:

- `records`: every record, under its product's present name.
- `verdicts`: the votes that count. `vote` is their key, and sorts in input order.
- `reasons`: their reasons, each with its final `topic` (or null) and the winner on that point.
- `lines`: their comparisons.
- `totals`: the denominators. Sum its `reviews`, and do not count its rows.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.store.corrections import NOT_A_COMPARISON, Correction, Matches, match
from comparand.store.database import Connection, create, quiet, tuples
from comparand.store.edits import CatalogEdit, sibling_pairs
from comparand.store.schema import LONGEST_LABEL
from comparand.store.store import Store
from comparand.text.language import LATIN_SCRIPT
from comparand.topics.grouping import Phrase, group_topics
from comparand.topics.matching import TopicFinder

_MOST_PHRASES = 6_000
# When merged rivals' verdicts disagree, a neutral one yields to a decided one, and a near tie has no winner.
_NEUTRAL_WEIGHT = 0.4
_LEAST_MARGIN = 0.1

# Nothing outside 0 to 100 is a rating on any usual scale.
_RECORDS = f"""
CREATE TABLE resolved.records AS
SELECT r.review, r.source_number, r.source, r."row", coalesce(p.renamed, o.product) AS product, r.date, r.rating,
    CASE WHEN r.rating BETWEEN 0 AND 100 THEN floor(r.rating + 0.5)::INTEGER END AS stars,
    left(nullif(r.version, ''), {LONGEST_LABEL}) AS version, o.language, r.characters, r.sample_key, o.skip_reason
FROM stored.reviews r JOIN stored.outcomes o USING (review) LEFT JOIN resolved.products p ON p.product = o.product
"""
_TOTALS = """
CREATE VIEW resolved.totals AS SELECT *, false AS monthly, 1 AS reviews FROM resolved.records
"""
_MIGRATED_TOTALS = """
CREATE VIEW resolved.totals AS
SELECT t.* REPLACE (coalesce(p.renamed, t.product) AS product), NULL::VARCHAR AS language, NULL::INTEGER AS characters
FROM stored.totals t LEFT JOIN resolved.products p USING (product)
"""
# Where each spelling in a stored verdict now leads. One that is dropped, or is the reviewed product's, leads nowhere.
_ROUTES = """
CREATE TABLE resolved.routes AS
WITH spelt AS (SELECT * EXCLUDE (spellings, quote), unnest(spellings) AS spelling FROM stored.verdicts)
SELECT v.* REPLACE (
    CASE WHEN s.rival IS NULL THEN v.against ELSE 'earlier' END AS against,
    CASE WHEN s.rival IS NULL THEN n.renamed END AS rival
)
FROM spelt v JOIN resolved.records r USING (review)
LEFT JOIN resolved.rivals n ON n.rival = v.rival AND n.spelling = v.spelling
LEFT JOIN resolved.siblings s ON s.product = r.product AND s.rival = n.renamed
WHERE v.rival IS NULL OR (n.renamed IS NOT NULL AND n.renamed IS DISTINCT FROM r.product)
"""
_VERDICTS = f"""
CREATE TABLE resolved.verdicts AS
WITH weighed AS (
    SELECT review, against, rival, min(verdict) AS verdict, arg_min(judge, verdict) AS judge,
        arg_max(switch, verdict) AS switch, max(confidence) AS confidence,
        CASE WHEN min(preferred) = max(preferred) THEN min(preferred) END AS agreed,
        sum(if(preferred = 'CURRENT', confidence * sentences, 0)) AS wins,
        sum(if(preferred = 'OTHER', confidence * sentences, 0)) AS losses,
        sum(if(preferred = 'NONE', confidence * sentences, 0)) * {_NEUTRAL_WEIGHT} AS neither
    FROM (SELECT DISTINCT * EXCLUDE (spelling) FROM resolved.routes) GROUP BY review, against, rival
), merged AS (
    SELECT review, against, rival, verdict, judge, switch,
        CASE WHEN agreed IS NOT NULL THEN agreed
            WHEN neither >= greatest(wins, losses) OR abs(wins - losses) < {_LEAST_MARGIN} THEN 'NONE'
            WHEN wins > losses THEN 'CURRENT' ELSE 'OTHER' END AS preferred,
        CASE WHEN agreed IS NOT NULL THEN confidence
            ELSE round(confidence * greatest(wins, losses, neither) / greatest(wins + losses + neither, 1e-9), 3)
        END AS confidence
    FROM weighed
), corrected AS (
    SELECT coalesce(c.review, m.review) AS review, coalesce(c.against, m.against) AS against,
        coalesce(c.rival, m.rival) AS rival, m.verdict, coalesce(c.preferred, m.preferred) AS preferred,
        c.review IS NOT NULL AND c.preferred IS DISTINCT FROM m.preferred AS corrected,
        -- A switch that points against the corrected winner was part of the same misreading.
        CASE WHEN c.preferred <> m.preferred AND m.switch = CASE c.preferred WHEN 'CURRENT' THEN 'from'
            WHEN 'OTHER' THEN 'to' END THEN NULL ELSE m.switch END AS switch,
        if(c.review IS NULL, m.confidence, 1) AS confidence, if(c.review IS NULL, m.judge, 'user') AS judge
    FROM merged m FULL JOIN resolved.corrections c
        ON c.review = m.review AND c.against = m.against AND c.rival IS NOT DISTINCT FROM m.rival
)
SELECT row_number() OVER (ORDER BY review, verdict, against, rival) AS vote, *
FROM corrected WHERE preferred <> '{NOT_A_COMPARISON}'
"""
_EVIDENCE = """
CREATE VIEW resolved.links AS
SELECT v.vote, v.review, r.verdict, r.spelling, if(v.corrected, v.preferred, r.preferred) AS preferred, v.corrected
FROM resolved.routes r JOIN resolved.verdicts v
    ON v.review = r.review AND v.against = r.against AND v.rival IS NOT DISTINCT FROM r.rival;

CREATE TABLE resolved.reasons AS
SELECT DISTINCT l.vote, l.review, s.verdict * 65536 + s.position AS position, s.field, s.text, s.start, s."end",
    s.phrase, t.topic, if(l.corrected, l.preferred, coalesce(s.preferred, l.preferred)) AS preferred
FROM stored.reasons s
JOIN resolved.links l ON l.review = s.review AND l.verdict = s.verdict AND coalesce(s.spelling = l.spelling, true)
LEFT JOIN resolved.topics t
    ON t.phrase = s.phrase AND t.learned IS NOT DISTINCT FROM s.learned AND t.implied = s.implied
WHERE t.topic IS NOT NULL OR NOT s.implied;

CREATE TABLE resolved.line_keys AS
SELECT DISTINCT l.vote, c.review, c.position, c.label FROM stored.comparisons c JOIN resolved.links l
    ON l.review = c.review AND l.verdict = c.verdict
    AND (c.rival IS NULL OR coalesce(c.mention.text = l.spelling, true));

CREATE VIEW resolved.lines AS
SELECT k.vote, c.* FROM resolved.line_keys k JOIN stored.comparisons c USING (review, position);
"""
_PHRASES = f"""
WITH counted AS (
    SELECT left(phrase, {LONGEST_LABEL}) AS phrase, learned, implied, count(DISTINCT review) AS reviews,
        min((review, verdict, position)) AS first
    FROM stored.reasons GROUP BY ALL ORDER BY reviews DESC, first LIMIT {_MOST_PHRASES}
)
SELECT c.phrase, c.reviews, c.learned, s.vector, c.implied, coalesce(o.language, '{LATIN_SCRIPT}')
FROM counted c JOIN stored.reasons s ON s.review = c.first[1] AND s.verdict = c.first[2] AND s.position = c.first[3]
JOIN stored.outcomes o ON o.review = s.review
ORDER BY c.reviews DESC, c.first
"""


def with_topics(connection: Connection, catalog: Catalog) -> Catalog:
    """`catalog` with the topics that the reasons in `stored.reasons` group into."""
    phrases = [
        Phrase(text, reviews, learned, vector and tuple(vector), implied, language)
        for text, reviews, learned, vector, implied, language in tuples(connection, _PHRASES)
    ]
    return replace(catalog, topics=group_topics(phrases, catalog))


class View:
    """A store as seen through `catalog` and `corrections`. It never changes, and threads may share it.

    A catalog that has lost the run's topics gets them afresh.
    """

    def __init__(self, store: Store, catalog: Catalog, corrections: Sequence[Correction] = ()) -> None:
        self.store, self.manifest = store, store.manifest
        self.given, self.corrections = catalog, corrections
        self._connection = connection = store.connect()
        self.catalog = catalog if catalog.topics else with_topics(connection, catalog)
        self.edit = CatalogEdit(self.manifest.catalog, self.catalog)
        self.topics = TopicFinder(self.catalog)
        self.lock = threading.Lock()
        """Guards `cache`, and the tables that summaries add to the schema `resolved`."""
        self.cache: dict[str, Any] = {}

        connection.execute("CREATE SCHEMA resolved")
        self._map_names()
        connection.execute(_RECORDS)
        connection.execute(_MIGRATED_TOTALS if store.is_migrated else _TOTALS)
        self.matches = self.match(corrections, anchored=True)
        # Of two rows about one verdict, the later stands.
        answers = {self.matches.targets.get(each): each.preferred.upper() for each in corrections}
        columns = {"review": "BIGINT", "against": "VARCHAR", "rival": "VARCHAR", "preferred": "VARCHAR"}
        create(connection, "resolved.corrections", columns, ((*key, answers[key]) for key in answers if key))
        self._map_topics()
        for statement in (_ROUTES, _VERDICTS, _EVIDENCE):
            connection.execute(statement)

    def cursor(self) -> Connection:
        """A connection for one thread, with temporary tables of its own."""
        return quiet(self._connection.cursor())

    def match(self, corrections: Sequence[Correction], *, anchored: bool) -> Matches:
        """What each correction is about. Unless `anchored`, each is taken as made for the present input."""
        with self.cursor() as cursor:
            return match(cursor, self.manifest, self.edit, corrections, self.manifest.anchors if anchored else {})

    def notes(self) -> list[str]:
        """What the reader must know about the names, the edits and the corrections."""
        return self.manifest.products.notes + self.edit.notes() + self.matches.notes()

    def _distinct(self, query: str) -> Iterator[tuple[Any, ...]]:
        with self.cursor() as cursor:
            yield from tuples(cursor, f"SELECT DISTINCT {query}")

    def _map_names(self) -> None:
        def create_names(table: str, columns: Sequence[str], content: Any) -> None:
            create(self._connection, f"resolved.{table}", dict.fromkeys(columns, "VARCHAR"), content)

        owner = "totals" if self.store.is_migrated else "outcomes"
        products = self._distinct(f"product FROM stored.{owner}") if self.edit.changed else ()
        create_names("products", ("product", "renamed"), ((name, self.edit.product(name)) for (name,) in products))
        rivals = self._distinct("rival, unnest(spellings) FROM stored.verdicts WHERE rival IS NOT NULL")
        create_names("rivals", ("rival", "spelling", "renamed"), ((*key, self.edit.rival(*key)) for key in rivals))
        create_names("siblings", ("product", "rival"), sibling_pairs(self.catalog))

    def _map_topics(self) -> None:
        found = (
            (phrase, learned, implied, topic)
            for phrase, learned, implied in self._distinct("phrase, learned, implied FROM stored.reasons")
            if (topic := self.topics.topic_of(phrase, learned, implied=implied))
        )
        columns = {"phrase": "VARCHAR", "learned": "VARCHAR", "implied": "BOOLEAN", "topic": "VARCHAR"}
        create(self._connection, "resolved.topics", columns, found)
