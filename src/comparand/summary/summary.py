"""A run's findings to `summary.json`: all that the report shows, in bounded space."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.judging.results import JudgedReview
from comparand.records import Preferred
from comparand.summary.ballots import OTHER_ASPECTS, BallotReader, wording
from comparand.summary.counts import Counts
from comparand.summary.quotes import Pool, choose_quotes
from comparand.summary.revision import Revision
from comparand.summary.scopes import MOST_PRODUCTS, scopes_of
from comparand.summary.spellings import Spellings, frequent_unlisted
from comparand.summary.tally import MOST_GROUPS, Tally
from comparand.summary.views import view_of
from comparand.text.markup import without_surrogates
from comparand.text.redaction import redact
from comparand.topics.grouping import group_topics
from comparand.topics.terms import Phrase

FORMAT_VERSION = 1
MOST_SOURCES = 30

# The page must stay under 5 MB. Quotes get what the views leave, whose markup is a few times their JSON.
_PAGE_BYTES = 4_300_000
_MARKUP_PER_JSON = 5
_FEWEST_QUOTE_BYTES = 300_000

Json = dict[str, Any]


def summarize(findings: Callable[[], Iterable[JudgedReview]], tally: Tally, catalog: Catalog, facts: Json) -> Json:
    """The summary of a run as seen through `catalog`, which may be an edit of the one that the run used.

    `findings` streams the reviews that have comparisons, and `tally` has counted every analysed review. `facts` gives
    `reviews`, `sources` and `model`, and as `searched` the products of the run's own catalog. A catalog with no
    topics gets them from the aspects. docs/report.md describes the result.
    """
    catalog = with_topics(catalog, findings())
    revision = Revision(facts["searched"], catalog)
    scopes, products = scopes_of(tally, revision, catalog)
    counts = [Counts(scope) for scope in scopes]
    by_product: defaultdict[str | None, list[Counts]] = defaultdict(list)
    for each in counts:
        if not each.scope.pooled:
            by_product[each.scope.product].append(each)
    pooled = [each for each in counts if each.scope.pooled]

    reader, pool, spellings, votes = BallotReader(catalog), Pool(), Spellings(), Counter[Preferred]()
    for finding in map(revision.apply, findings()):
        if finding.verdicts:
            reading = reader.read(finding)
            votes.update(vote.preferred for vote in finding.verdicts)
            pool.add(reading)
            spellings.add(reading)
            for each in (*by_product.get(finding.review.product, ()), *pooled):
                if each.scope.source in (None, finding.review.source):
                    each.add(reading)

    topics = [*(topic for topic in catalog.topics if topic != OTHER_ASPECTS), OTHER_ASPECTS]
    wholes = {product: whole for product, (whole, *_) in by_product.items()}
    views = [view_of(each, topics, wholes) for each in counts]
    budget = max(_PAGE_BYTES - _MARKUP_PER_JSON * len(json.dumps(views)), _FEWEST_QUOTE_BYTES)
    quotes = choose_quotes(pool, counts, budget)
    summary = {
        "format_version": FORMAT_VERSION,
        "reviews": facts["reviews"],
        "notes": revision.notes() + _limits(tally, products),
        "products": products,
        "comparing": pool.seen,
        "votes": dict(zip(("wins", "losses", "neither"), (votes[winner] for winner in Preferred), strict=True)),
        "views": views,
        "spellings": spellings.merged(),
        "suggestions": frequent_unlisted(tally.unlisted, catalog, facts["reviews"]["analyzed"]),
        "files": len(facts["sources"]),
        "sources": [_source(source) for source in facts["sources"][:MOST_SOURCES]],
        "model": facts["model"],
        "quotes": quotes,
    }
    # A file's name may hold bytes that are no text; and what Python returns must equal what the file reads back as.
    result: Json = json.loads(without_surrogates(json.dumps(summary, ensure_ascii=False)))
    return result


def with_topics(catalog: Catalog, findings: Iterable[JudgedReview]) -> Catalog:
    if catalog.topics:
        return catalog
    counts, texts = Counter[tuple[str, bool]](), list[str]()
    for finding in findings:
        stated = ((line, line.aspect or line.opinion) for line in finding.comparisons if line.against)
        keys = ((wording(finding.review, line.field, span).lower(), not line.aspect) for line, span in stated if span)
        counts.update(list(dict.fromkeys(keys)))
        if len(texts) < 1_500:
            texts.append(" ".join(finding.review.fields().values()))
    phrases = [Phrase(text, reviews, implied=implied) for (text, implied), reviews in counts.most_common(6_000)]
    return Catalog(catalog.products, catalog.families, group_topics(phrases, catalog, texts))


def _source(source: Json) -> Json:
    return {**source, "notes": [redact(note) for note in source.get("notes", ())[:10]]}


def _limits(tally: Tally, products: int) -> list[str]:
    notes = []
    if products > MOST_PRODUCTS:
        notes.append(
            f"Of {products:,} reviewed products, {MOST_PRODUCTS} have a view of their own. The rest count only "
            "under “All products together”. List their brands in the catalog to group them."
        )
    if tally.overflow.reviews:
        notes.append(
            f"There are more than {MOST_GROUPS:,} pairs of product and file, so {tally.overflow.reviews:,} reviews are "
            "missing from their product's number of reviews. Their votes all count."
        )
    return notes


def standings(summary: Json) -> list[tuple[str | None, str, int, int, int]]:
    """(product, rival, wins, losses, neither) for each product with a view, its most compared rival first."""
    return [
        (view["product"], row["rival"], row["wins"], row["losses"], row["neither"])
        for view in summary["views"]
        if not view["pooled"] and view["source"] is None
        for row in view["rivals"]
    ]


def suggestions(summary: Json) -> list[tuple[str, int]]:
    """(name, reviews) for the frequently compared names that the catalog lacks, the most frequent first."""
    return [(row["name"], row["reviews"]) for row in summary["suggestions"]]
