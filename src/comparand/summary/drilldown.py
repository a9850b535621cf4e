"""Every quote behind a figure, in pages. The conditions are those of the report's `assets/filters.js`."""

import json
import re
from typing import Literal, TypedDict

from pydantic import BaseModel, Field

from comparand.records import Preferred, Switch
from comparand.store.database import tuples
from comparand.store.selection import Selection
from comparand.summary.context import FIELDS, find_context
from comparand.summary.figures import COMPARING
from comparand.summary.quotes import quotes_of
from comparand.summary.spellings import frequent_unlisted
from comparand.summary.types import Quote

_MOST_NAMES = 1_000
_TERM = re.compile(r'"([^"]+)"?|([^\s"]+)')
# As `fold` in assets/search.js: case, accents, apostrophes and dashes make no difference.
_FOLD = r"""
CREATE TEMP MACRO fold(words) AS
regexp_replace(regexp_replace(strip_accents(lower(words)), '[''‘’ʼ`´]', '', 'g'), '[\s\p{Z}\p{Pd}]+', ' ', 'g')
"""
_UNEXPLAINED = "vote NOT IN (SELECT vote FROM verdict_topics)"
_CONDITIONS = {
    "product": "coalesce(product, '') = $product",
    "source": "coalesce(source, '') = $source",
    "row": '"row" = $row',
    "rival": "rival = $rival",
    "besides": "coalesce(rival NOT IN $besides, true)",
    "against": "if($against = 'competitors', competitive, against = $against)",
    "topic": "vote IN (SELECT vote FROM verdict_topics WHERE topic = $topic)",
    "preferred": "preferred = $preferred",
    "reason": f"({_UNEXPLAINED}) = ($reason = 'none')",
    "context": f"{_UNEXPLAINED} AND review IN (SELECT review FROM context WHERE topic = $context)",
    "switch": "switch = $switch",
    "checked": "(judge = 'user') = $checked",
    "added": "coalesce(source_number >= $first_added OR contains($added_names::VARCHAR[], rival), false) = $added",
    "version": "version = $version",
    "stars": "stars IN $stars",
    "first": "date::VARCHAR >= $first",
    "last": "date::VARCHAR <= $last",
}
_WINNER_ON_TOPIC = "vote IN (SELECT vote FROM verdict_topics WHERE topic = $topic AND preferred = $preferred)"
_SEARCH = f"""
DELETE FROM found WHERE review NOT IN (
    WITH folded AS MATERIALIZED (
        SELECT review, fold(concat_ws(' | ', {", ".join(FIELDS)})) AS words
        FROM stored.reviews SEMI JOIN found USING (review)
    )
    SELECT review FROM folded WHERE list_bool_and([contains(words, fold(term)) FOR term IN ?::VARCHAR[]])
)
"""


class Conditions(BaseModel, frozen=True, extra="forbid"):
    """Which votes to find. A vote must meet all that are given."""

    product: str | None = Field(default=None, description="The reviewed product; empty for an unnamed one.")
    source: str | None = None
    row: int | None = Field(default=None, ge=0, lt=2**53)
    rival: str | None = None
    besides: list[str] | None = Field(default=None, description="Rivals to leave out.")
    against: Literal["rival", "others", "earlier", "competitors"] | None = None
    topic: str | None = None
    preferred: Preferred | None = Field(default=None, description="With a topic, the winner on that topic.")
    reason: Literal["stated", "none"] | None = None
    context: str | None = Field(
        default=None, description="A topic that the review touches, in votes that state no reason."
    )
    switch: Switch | None = None
    checked: bool | None = Field(default=None, description="Whether a user has corrected or confirmed the vote.")
    added: bool | None = Field(default=None, description="Whether the vote came with the run's latest addition.")
    version: str | None = None
    stars: list[int] | None = None
    first: str | None = Field(default=None, description="The first day, such as 2025-03-14.")
    last: str | None = None
    search: str = Field(default="", description='Words that the review must all hold. "A phrase" counts as one.')


class FoundQuote(TypedDict):
    """`found` has the places in `quote["votes"]` of those that match; `checked`, of those that a user has decided."""

    quote: Quote
    found: list[int]
    checked: list[int]


class FoundQuotes(TypedDict):
    """Some quotes, out of the `reviews` that match with their `votes`."""

    reviews: int
    votes: int
    items: list[FoundQuote]


class Tallies(TypedDict):
    """The reviews of each product and of each unlisted name, and the votes of each rival and topic, the most first."""

    products: dict[str, int]
    rivals: dict[str, int]
    topics: dict[str, int]
    unlisted: dict[str, int]


def find_quotes(selection: Selection, conditions: Conditions, offset: int, limit: int, *, surest: bool) -> FoundQuotes:
    """The reviews with a vote that meets `conditions`: those with the `surest` one first, or the least sure."""
    sql = selection.sql
    find_context(selection)
    sql.execute(COMPARING)
    given = {name: value for name, value in conditions.model_dump(mode="json").items() if value not in (None, [])}
    given.pop("search")
    clauses = _CONDITIONS | ({"preferred": _WINNER_ON_TOPIC} if "topic" in given else {})
    where = " AND ".join(f"({clauses[name]})" for name in given) or "true"
    if "added" in given:
        added = selection.view.manifest.added
        given |= {"first_added": added and added.first_source, "added_names": added.names if added else []}
    sql.execute(f"CREATE TEMP TABLE found AS SELECT vote, review, confidence FROM verdicts WHERE {where}", given)
    if terms := [(phrase or word).strip() for phrase, word in _TERM.findall(re.sub("[“”„]", '"', conditions.search))]:
        sql.execute(_FOLD)
        sql.execute(_SEARCH, [terms])
    ((reviews, votes),) = tuples(sql, "SELECT count(DISTINCT review), count(*) FROM found")
    query = f"""
        SELECT sample, list(f.vote IS NOT NULL ORDER BY vote), list(judge = 'user' ORDER BY vote)
        FROM verdicts v JOIN comparing USING (review) LEFT JOIN found f USING (vote) GROUP BY sample
        HAVING count(f.vote) > 0 ORDER BY {"max(f.confidence) DESC" if surest else "min(f.confidence)"}, min(vote)
        LIMIT {limit:d} OFFSET {offset:d}"""
    page = list(tuples(sql, query))
    items = [
        FoundQuote(quote=json.loads(text), found=_places(found), checked=_places(checked))
        for (_, found, checked), text in zip(page, quotes_of(selection, (row[0] for row in page)), strict=True)
    ]
    return FoundQuotes(reviews=reviews, votes=votes, items=items)


def tallies(selection: Selection) -> Tallies:
    def counts(column: str, table: str, total: str = "count(*)") -> dict[str, int]:
        query = f"SELECT {column}, {total} FROM {table} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(tuples(selection.sql, f"{query} LIMIT {_MOST_NAMES}"))

    ((reviews,),) = tuples(selection.sql, "SELECT coalesce(sum(reviews), 0) FROM totals")
    return Tallies(
        products=counts("product", "totals", "sum(reviews)"),
        rivals=counts("rival", "verdicts"),
        topics=counts("topic", "verdict_topics"),
        unlisted={each["name"]: each["reviews"] for each in frequent_unlisted(selection, reviews)},
    )


def _places(flags: list[bool]) -> list[int]:
    return [place for place, flag in enumerate(flags) if flag]
