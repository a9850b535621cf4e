"""Invented reviews of invented products, as the analysis would give them."""

import dataclasses
import datetime
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from comparand.catalog.catalog import Catalog
from comparand.judging.results import JudgedReview
from comparand.judging.votes import votes_of
from comparand.records import Against, Comparison, Preferred, Reason, Review, Skipped, SkipReason, Span, Switch
from comparand.store.database import connect
from comparand.store.filters import Filter
from comparand.store.manifest import Manifest, Settings, Shard, Source
from comparand.store.rows import JudgedRows, review_row
from comparand.store.selection import select
from comparand.store.store import Store, write_parts
from comparand.store.view import View
from comparand.summary.summary import summarize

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


def because(judged: JudgedReview, **phrases: str) -> JudgedReview:
    """With a reason on each topic, as the judge of whole reviews gives them: its words anywhere in the text."""
    text, (verdict,) = judged.review.text, judged.verdicts
    starts = {topic: text.index(words) for topic, words in phrases.items()}
    reasons = (Reason("text", phrases[topic], at, at + len(phrases[topic]), topic) for topic, at in starts.items())
    return dataclasses.replace(judged, verdicts=(dataclasses.replace(verdict, reasons=tuple(reasons)),))


def plain(count: int, **fields: Any) -> list[JudgedReview]:
    return [JudgedReview(review(**fields))] * count


def summary_of(
    findings: Sequence[JudgedReview], catalog: Catalog = CATALOG, searched: Catalog = CATALOG, corrections=(), **filter
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        view = View(store_of(Path(folder), findings, searched), catalog, corrections)
        with select(view, Filter.of(filter)) as selection:
            return summarize(selection)


def store_of(folder: Path, findings: Sequence[JudgedReview], searched: Catalog = CATALOG) -> Store:
    """The findings and three duplicates, as a run would store them."""
    names = list(dict.fromkeys(each.review.source for each in findings))
    reviews, judged = [], JudgedRows()
    for key, each in enumerate(findings):
        reviews.append(review_row(key, names.index(each.review.source), each.review))
        judged.add(key, each)
    for key in range(len(findings), len(findings) + 3):
        skipped = Skipped("reviews.csv", 10**6 + key, SkipReason.DUPLICATE)
        reviews.append(review_row(key, 0, skipped))
        judged.skip(key, skipped, None)
    with connect() as connection:
        parts = write_parts(connection, folder, folder / "0", {"reviews": reviews, **judged.tables})
    plain_run = {"rivals": [], "catalog": None, "product": None, "gate": True, "min_confidence": 0, "reading": {}}
    read = {"digest": "", "format": "CSV", "mapping": {"text": "body"}, "notes": []}
    manifest = Manifest(
        settings=Settings(files="", contents="", model="default", **plain_run),
        model={"name": "default", "fingerprint": "0123abcd", "figures": FIGURES},
        version="",
        catalog=searched,
        sources=[Source(source=name or "", given=name or "", **read) for name in names],
        shards=[Shard(first=0, records=len(reviews), parts=parts)],
    )
    return Store(folder, manifest)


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
