"""The reviews that the page can quote: all of them if they fit, else a sample with some for every figure."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comparand.store.database import create, tuples
from comparand.store.schema import SPANS
from comparand.store.selection import Selection
from comparand.summary.context import FIELDS
from comparand.summary.figures import EXAMPLES, Figures
from comparand.summary.types import Passage, Quote, QuotedVote
from comparand.text.redaction import redact

MOST_QUOTES = 8_000
# A longer review is cut to its comparing sentences, with some words on each side.
WHOLE_REVIEW = 20_000
_MARGIN = 110
_LONGEST_SENTENCE = 600
_MOST_LINES = 6
_MOST_TOO_LARGE = 20
_MOST_CACHED = 20_000
_ROLES = ("sentence", "subject", "object", "opinion", "aspect", "mention")

Json = dict[str, Any]

_OFFSETS = ", ".join(f'{span} := coalesce({span}.parts, [[{span}.start, {span}."end"]])' for span in SPANS)
_EVIDENCE = f"""
WITH lines AS (
    SELECT vote, list(struct_pack(position, field, {_OFFSETS})) AS lines
    FROM resolved.lines SEMI JOIN quoted USING (review) GROUP BY vote
), grounds AS (
    SELECT vote, list(struct_pack(position, field, start, "end", topic := shown_topic(topic))) AS reasons
    FROM resolved.reasons SEMI JOIN quoted USING (review) GROUP BY vote
), topics AS (
    SELECT vote, list(struct_pack(position, topic, preferred)) AS topics FROM verdict_topics
    WHERE vote IN (SELECT vote FROM verdicts SEMI JOIN quoted USING (review)) GROUP BY vote
), votes AS (
    SELECT review, list(
        struct_pack(vote, against, rival, preferred, switch, confidence, corrected, lines, reasons, topics)
    ) AS votes
    FROM verdicts SEMI JOIN quoted USING (review)
    LEFT JOIN lines USING (vote) LEFT JOIN grounds USING (vote) LEFT JOIN topics USING (vote) GROUP BY review
), touched AS (
    SELECT review, list(struct_pack(position, topic, field, start, "end")) AS context
    FROM context SEMI JOIN quoted USING (review) GROUP BY review
)
SELECT to_json(struct_pack(
    c.source, c."row", c.product, c.date, c.stars, c.version, {", ".join(f"r.{field}" for field in FIELDS)},
    votes := list_sort(votes), context := list_sort(context)
))
FROM quoted q JOIN comparing c USING (review) JOIN stored.reviews r USING (review) JOIN votes USING (review)
LEFT JOIN touched USING (review) ORDER BY q.place
"""


def choose_quotes(selection: Selection, scopes: Sequence[Figures], budget: int) -> list[Quote]:
    """Quotes of at most `budget` bytes in all: one for each cited count, then a second and third, then any."""
    cells = [cell for row in itertools.zip_longest(*(figures.cited.values() for figures in scopes)) for cell in row]
    examples = (cell[rank] for rank in range(EXAMPLES) for cell in cells if cell and rank < len(cell))
    candidates = itertools.islice(dict.fromkeys((*examples, *range(1, MOST_QUOTES + 1))), MOST_QUOTES)
    quotes, too_large = list[Quote](), 0
    for text in quotes_of(selection, candidates):
        if (size := len(text.encode()) + 1) <= budget:
            quotes.append(json.loads(text))
            budget -= size
        elif (too_large := too_large + 1) > _MOST_TOO_LARGE:
            break
    return sorted(quotes, key=lambda quote: (quote["source"] or "", quote["row"]))


def quotes_of(selection: Selection, samples: Iterable[int]) -> Iterator[str]:
    """The JSON of each sampled review's quote, in order. The view keeps them for later filters."""
    sql, view = selection.sql, selection.view
    create(sql, "candidates", {"place": "INTEGER", "sample": "BIGINT"}, enumerate(samples))
    query = "SELECT review FROM candidates JOIN comparing USING (sample) ORDER BY place"
    with view.lock:
        if len(view.cache.get("quotes", ())) > _MOST_CACHED:
            del view.cache["quotes"]
        cache: dict[int, str] = view.cache.setdefault("quotes", {})
    reviews = [(review, cache.get(review)) for (review,) in tuples(sql, query)]
    missing = (review for review, text in reviews if text is None)
    create(sql, "quoted", {"place": "INTEGER", "review": "BIGINT"}, enumerate(missing))
    evidence = tuples(sql, _EVIDENCE)
    for review, text in reviews:
        if text is None:
            text = cache[review] = compact_json(_quote(json.loads(next(evidence)[0])))
        yield text


def compact_json(value: object) -> str:
    """JSON that can stand inside a script element, whatever its strings hold."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _quote(review: Json) -> Quote:
    """A review as the page shows it. Each mark is `[passage, start, end, role]`, in code points."""
    context = {each["topic"]: (each["field"], each["start"], each["end"]) for each in review["context"] or ()}
    spans = [list(_spans(vote)) for vote in review["votes"]]
    excerpt = _Excerpt(review, itertools.chain(*spans), context.values())
    return {
        "source": review["source"],
        "row": review["row"],
        "product": review["product"],
        "date": review["date"],
        "stars": review["stars"],
        "version": review["version"],
        "passages": excerpt.passages,
        "context": {topic: excerpt.place(*where) for topic, where in context.items()},
        "votes": [_vote(vote, marked, excerpt) for vote, marked in zip(review["votes"], spans, strict=True)],
    }


class _Excerpt:
    """The stretches of a review that are quoted, redacted. Each says whether text was cut before and after it."""

    def __init__(
        self, review: Json, spans: Iterable[tuple[str, str, int, int]], context: Iterable[tuple[str, int, int]]
    ) -> None:
        wanted = [
            (field, start, min(end, start + _LONGEST_SENTENCE), _MARGIN)
            for role, field, start, end in spans
            if role in ("sentence", "reason")
        ]
        # A vote that a correction added has no sentence, so its review is quoted from the start.
        wanted = wanted or [(field, 0, min(len(review[field]), _LONGEST_SENTENCE), _MARGIN) for field in FIELDS]
        wanted += [(*where, _MARGIN // 3) for where in itertools.islice(context, _MOST_LINES)]
        self.passages: list[Passage] = []
        self._stretches: list[tuple[str, int, int]] = []
        for field in FIELDS:
            if not review[field].strip():
                continue
            text = redact(review[field])
            near = (_widened(text, start, end, margin) for name, start, end, margin in wanted if name == field)
            for start, end in [(0, len(text))] if len(text) <= WHOLE_REVIEW else _merged(near):
                self.passages.append({"field": field, "text": text[start:end], "cut": [start > 0, end < len(text)]})
                self._stretches.append((field, start, end))

    def place(self, field: str, start: int, end: int) -> list[int] | None:
        """Where a span of the review is among the passages; None if it was cut."""
        for index, (name, first, last) in enumerate(self._stretches):
            if name == field and first <= start < last:
                return [index, start - first, min(end, last) - first]
        return None


def _vote(vote: Json, spans: Iterable[tuple[str, str, int, int]], excerpt: _Excerpt) -> QuotedVote:
    places = ((excerpt.place(field, start, end), role) for role, field, start, end in spans if role != "reason")
    marks: dict[tuple[int | str, ...], None] = {(*place, role): None for place, role in places if place}
    quoted: QuotedVote = {
        "against": vote["against"],
        "rival": vote["rival"],
        "preferred": vote["preferred"],
        "switch": vote["switch"],
        "confidence": round(vote["confidence"], 2),
        "topics": {each["topic"]: each["preferred"] for each in _in_order(vote["topics"])},
        "marks": [list(mark) for mark in marks],
    }
    if vote["corrected"]:
        quoted["corrected"] = True
    if _has_own_reasons(vote):
        reasons = ((excerpt.place(*_where(each)), each["topic"]) for each in _in_order(vote["reasons"]))
        quoted["reasons"] = [[*place, topic] for place, topic in reasons if place]
    return quoted


def _has_own_reasons(vote: Json) -> bool:
    """Whether its reasons are more than its lines' aspects and opinions, which its marks already give."""
    lines, reasons = vote["lines"] or (), set(map(_where, vote["reasons"] or ()))
    aspects, opinions = (
        {(line["field"], line[role][0][0], line[role][-1][1]) for line in lines if line[role][0][0] is not None}
        for role in ("aspect", "opinion")
    )
    return not aspects <= reasons <= aspects | opinions


def _where(reason: Json) -> tuple[str, int, int]:
    return reason["field"], reason["start"], reason["end"]


def _spans(vote: Json) -> Iterator[tuple[str, str, int, int]]:
    """`(role, field, start, end)` in a vote's first lines, those with an aspect first, and in its reasons."""
    lines = _in_order(vote["lines"])
    for line in sorted(lines, key=lambda line: line["aspect"][0][0] is None)[:_MOST_LINES]:
        for role in _ROLES:
            yield from ((role, line["field"], start, end) for start, end in line[role] if start is not None)
    yield from (("reason", *_where(each)) for each in _in_order(vote["reasons"]))


def _in_order(rows: list[Json] | None) -> list[Json]:
    return sorted(rows, key=lambda row: row["position"]) if rows else []


def _widened(text: str, start: int, end: int, margin: int) -> tuple[int, int]:
    """With up to `margin` characters more on each side, ending between words where there are spaces."""
    low, high = max(start - margin, 0), min(end + margin, len(text))
    if low and (space := text.find(" ", low, start)) >= 0:
        low = space + 1
    if high < len(text) and (space := text.rfind(" ", end, high)) >= 0:
        high = space
    return low, high


def _merged(stretches: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1] + _MARGIN // 3:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
