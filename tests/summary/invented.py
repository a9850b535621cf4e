"""Invented reviews of invented products, as the analysis would give them."""

import datetime
import random
from collections.abc import Sequence
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.judging.results import JudgedReview
from comparand.judging.votes import votes_of
from comparand.records import Against, Comparison, Preferred, Review, Span, Switch
from comparand.summary.summary import summarize
from comparand.summary.tally import Tally

US, THEM, NEITHER = Preferred
CATALOG = Catalog(
    {"Tunely": [], "Bopbox": ["Bop"], "Hummr": [], "Jamjar": []},
    topics={"ads": ["commercials"], "price": ["cheap", "cost"], "sound": ["bass"]},
)
FIGURES = {"en": [{"name": "VerdictLabel F1", "value": 81.25, "on": "invented reviews"}]}


def line(review: Review, counterpart: str | None, preferred: Preferred | None, **words: Any) -> Comparison:
    """A comparison with a rival, "earlier" or "others". Its spans are given as their first occurrence in the text."""

    def span(text: str | None) -> Span | None:
        return Span.of(review.text, at := review.text.index(text), at + len(text)) if text else None

    rival = None if counterpart in (None, "earlier", "others") else counterpart
    return Comparison(
        source=review.source,
        row=review.row,
        review_id=None,
        product=review.product,
        date=review.date,
        rating=review.rating,
        field="text",
        sentence=span(words.get("sentence", review.text)),
        subject=None,
        object=None,
        aspect=span(words.get("aspect")),
        opinion=span(words.get("opinion")),
        preference=None,
        against=Against.RIVAL if rival else counterpart and Against(counterpart),
        rival=rival,
        mention=span(words.get("mention", rival)),
        preferred=preferred,
        explicit=False,
        topic=None,
        switch=words.get("switch"),
        confidence=words.get("confidence", 0.9),
    )


def review(text: str = "Fine.", **fields: Any) -> Review:
    return Review(text=text, **{"product": "Tunely", "source": "reviews.csv", "row": 1, **fields})


def finding(of: Review, *lines: Comparison) -> JudgedReview:
    return JudgedReview(of, lines, tuple(votes_of(lines)))


def said(text: str, counterpart: str, preferred: Preferred, **details: Any) -> JudgedReview:
    """A review with one comparison. `details` are the review's fields and the line's words."""
    fields = {key: details.pop(key) for key in list(details) if key in Review.__slots__}
    written = review(text, **fields)
    return finding(written, line(written, counterpart, preferred, **details))


def plain(count: int, **fields: Any) -> list[JudgedReview]:
    return [JudgedReview(review(**fields))] * count


def summary_of(
    findings: Sequence[JudgedReview], catalog: Catalog = CATALOG, searched: Catalog = CATALOG
) -> dict[str, Any]:
    tally = Tally()
    for each in findings:
        tally.add(each)
    sources = dict.fromkeys(each.review.source for each in findings)
    facts = {
        "reviews": {"read": len(findings) + 3, "analyzed": len(findings), "skipped": {"duplicate": 3}},
        "sources": [{"source": each, "format": "CSV", "mapping": {"text": "body"}, "notes": []} for each in sources],
        "model": {"name": "default", "fingerprint": "0123abcd", "figures": FIGURES},
        "searched": searched.products,
    }
    return summarize(lambda: (each for each in findings if each.comparisons), tally, catalog, facts)


def market(size: int, catalog: Catalog, reviewed: int, files: int = 2, filler: str = "") -> list[JudgedReview]:
    """Reviews of the catalog's first `reviewed` products that vary in everything the report counts by."""
    chance, names, topics, findings = random.Random(7), list(catalog.products), [*catalog.topics, "whimsy"], []
    for row in range(1, size + 1):
        product = chance.choice(names[:reviewed])
        counterparts = chance.sample([name for name in names if name != product] + ["earlier", "others"], 2)
        aspects = [chance.choice(topics) for _ in counterparts]
        sentences = [
            f"Against {name}, the {aspect} differs." for name, aspect in zip(counterparts, aspects, strict=True)
        ]
        written = review(
            " ".join([*sentences, filler]),
            product=product,
            source=f"store-{chance.randrange(files)}.csv",
            row=row,
            date=datetime.date(2024, 1, 1) + datetime.timedelta(chance.randrange(540)) if row % 50 else None,
            rating=chance.randint(1, 5),
            version=f"3.{chance.randrange(14)}",
        )
        lines = [
            line(
                written,
                name,
                chance.choice(list(Preferred)),
                sentence=sentence,
                aspect=chance.choice([aspect, None]),
                switch=chance.choice([None, None, *Switch]),
            )
            for name, aspect, sentence in zip(counterparts, aspects, sentences, strict=True)
        ]
        findings.append(finding(written, *lines[: chance.choice([0, 1, 1, 2])]))
    return findings
