"""The store under a filter to `summary.json`: all that the report shows, in bounded space."""

import copy
import json

from comparand.records import Preferred
from comparand.store.database import tuples, value
from comparand.store.selection import OTHER_ASPECTS, Selection
from comparand.summary.context import find_context
from comparand.summary.figures import Cells, Figures
from comparand.summary.quotes import choose_quotes
from comparand.summary.scopes import MOST_PRODUCTS, scopes_of
from comparand.summary.scores import Score
from comparand.summary.spellings import frequent_unlisted, merged_spellings, top_unlisted
from comparand.summary.types import Added, AppliedFilter, ReviewCounts, SecondOpinion, Summary
from comparand.summary.views import MOST_RIVALS, view_of
from comparand.text.redaction import redact

FORMAT_VERSION = 1
MOST_SOURCES = 30
_MOST_SOURCE_NOTES = 10

# The page must stay under 5 MB. Quotes get what the views leave, whose markup is a few times their JSON.
_PAGE_BYTES = 4_300_000
_MARKUP_PER_JSON = 5
_FEWEST_QUOTE_BYTES = 300_000

_SCORE = ", ".join(f"count(*) FILTER (preferred = '{winner}')" for winner in Preferred)


def summarize(selection: Selection, *, quotes: bool = True) -> Summary:
    """The summary of the selected reviews. docs/report.md describes it. A selection can be summarised once."""
    sql, view, manifest = selection.sql, selection.view, selection.view.manifest
    find_context(selection)
    scopes, products = scopes_of(selection)
    cells = Cells(sql, scopes)
    figures = [Figures(cells, scope) for scope in scopes]
    whole = {each.scope.product: each for each in figures if not each.scope.pooled and each.scope.source is None}
    learned = [topic for (topic,) in tuples(sql, "SELECT DISTINCT topic FROM verdict_topics ORDER BY topic")]
    topics = [topic for topic in dict.fromkeys((*view.catalog.topics, *learned)) if topic != OTHER_ASPECTS]
    reviews = _reviews(selection)
    unlisted = (top_unlisted(selection, each, reviews["analyzed"]) for each in figures)
    views = [view_of(each, [*topics, OTHER_ASPECTS], whole, top) for each, top in zip(figures, unlisted, strict=True)]

    budget = max(_PAGE_BYTES - _MARKUP_PER_JSON * len(json.dumps(views)), _FEWEST_QUOTE_BYTES)
    languages = "SELECT language, sum(reviews) FROM totals WHERE language <> '' GROUP BY 1 ORDER BY 2 DESC, 1"
    return {
        "format_version": FORMAT_VERSION,
        "reviews": reviews,
        "languages": dict(tuples(sql, languages)),
        "lengths": not view.store.is_migrated,
        "filter": _filter(selection),
        "added": _added(selection),
        "corrections": value(sql, "SELECT count(*) FROM resolved.corrections SEMI JOIN reviews USING (review)"),
        "notes": view.notes() + _limits(products),
        "products": products,
        "comparing": value(sql, "SELECT count(*) FROM comparing"),
        "votes": _score(*next(tuples(sql, f"SELECT {_SCORE} FROM verdicts"))),
        "views": views,
        "spellings": merged_spellings(selection),
        "suggestions": frequent_unlisted(selection, reviews["analyzed"]),
        "files": len(manifest.sources),
        "sources": [
            {
                "source": source.source,
                "format": source.format,
                "mapping": dict(source.mapping),
                "notes": [redact(note) for note in source.notes[:_MOST_SOURCE_NOTES]],
            }
            for source in manifest.sources[:MOST_SOURCES]
        ],
        "model": copy.deepcopy(manifest.model),
        "llm": _second_opinion(selection),
        "quotes": choose_quotes(selection, figures, budget) if quotes else [],
    }


def _score(wins: int, losses: int, neither: int) -> Score:
    return Score(wins=wins, losses=losses, neither=neither)


def _reviews(selection: Selection) -> ReviewCounts:
    skipped = dict(tuples(selection.sql, "SELECT skip_reason, sum(reviews) FROM all_totals GROUP BY 1 ORDER BY 1"))
    analyzed = skipped.pop(None, 0)
    return {"read": analyzed + sum(skipped.values()), "analyzed": analyzed, "skipped": skipped}


def _filter(selection: Selection) -> AppliedFilter | None:
    if not (chosen := selection.filter):
        return None
    return {
        "text": str(chosen),
        "of": value(selection.sql, "SELECT count(*) FROM resolved.records WHERE skip_reason IS NULL"),
        "since": chosen.since.isoformat() if chosen.since else None,
        "until": chosen.until.isoformat() if chosen.until else None,
        "stars": list(chosen.stars),
        "where": {column: list(values) for column, values in chosen.where.items()},
    }


def _added(selection: Selection) -> Added | None:
    """What the run last gained: the reviews of its newest files, and the votes in those or on newly listed names."""
    manifest, sql = selection.view.manifest, selection.sql
    if (added := manifest.added) is None:
        return None
    sources = [source.source for source in manifest.sources[added.first_source :]]
    new = f"source_number >= {added.first_source}"
    reviews, first, last = next(tuples(sql, f"SELECT count(*), min(date), max(date) FROM reviews WHERE {new}"))
    query = f"""
        SELECT product, rival, {_SCORE} FROM verdicts WHERE rival IS NOT NULL
            AND ({new} OR contains(?::VARCHAR[], rival))
        GROUP BY ALL ORDER BY count(*) DESC, product, rival LIMIT {MOST_RIVALS}"""
    return {
        "sources": sources[:MOST_SOURCES],
        "files": len(sources),
        "names": added.names[:MOST_RIVALS],
        "reviews": reviews,
        "comparing": value(sql, f"SELECT count(*) FROM comparing WHERE {new}"),
        "first": first and first.isoformat(),
        "last": last and last.isoformat(),
        "rivals": [
            {"product": product, "rival": rival, **_score(*score)}
            for product, rival, *score in tuples(sql, query, [added.names])
        ],
    }


def _second_opinion(selection: Selection) -> SecondOpinion | None:
    """What became of the reviews that were worth asking the LLM about, and the votes that each judge decided."""
    manifest, sql = selection.view.manifest, selection.sql
    if manifest.llm is None:
        return None
    opinions = "FROM stored.opinions SEMI JOIN records USING (review)"
    reviews = dict(tuples(sql, f"SELECT status, count(*) {opinions} GROUP BY 1"))
    agreed, compared = next(tuples(sql, f"SELECT sum(agreed), sum(compared) {opinions}"))
    return {
        "model": manifest.llm.model,
        "answered": reviews.get("answered", 0),
        "unusable": reviews.get("unusable", 0),
        "unanswered": reviews.get("unanswered", 0),
        "agreed": agreed or 0,
        "compared": compared or 0,
        "votes": {"model": 0, "llm": 0, "user": 0}
        | dict(tuples(sql, "SELECT judge, count(*) FROM verdicts GROUP BY 1")),
    }


def _limits(products: int) -> list[str]:
    if products <= MOST_PRODUCTS:
        return []
    return [
        f"Of {products:,} reviewed products, {MOST_PRODUCTS} have a view of their own. The rest count only "
        "under “All products together”. List their brands in the catalog to group them."
    ]


def standings(summary: Summary) -> list[tuple[str | None, str, int, int, int]]:
    """(product, rival, wins, losses, neither) for each product with a view, its most compared rival first."""
    return [
        (view["product"], row["rival"], row["wins"], row["losses"], row["neither"])
        for view in summary["views"]
        if not view["pooled"] and view["source"] is None
        for row in view["rivals"]
    ]


def suggestions(summary: Summary) -> list[tuple[str, int]]:
    """(name, reviews) for the frequently compared names that the catalog lacks, the most frequent first."""
    return [(row["name"], row["reviews"]) for row in summary["suggestions"]]
