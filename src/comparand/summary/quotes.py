"""The reviews that the page can quote: all of them if they fit, else a sample with some for every figure."""

import heapq
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comparand.records import Comparison
from comparand.summary.ballots import Ballot, Reading
from comparand.summary.counts import WITNESSES, Counts
from comparand.summary.tally import LONGEST_LABEL, stars_of
from comparand.text.redaction import redact

MOST_QUOTES = 8_000
# A longer review is cut to its comparing sentences, with some words on each side.
WHOLE_REVIEW = 700
_MARGIN = 110
_LONGEST_SENTENCE = 600
_MOST_LINES = 6

Json = dict[str, Any]


class Pool:
    """The `MOST_QUOTES` readings with the lowest lots: a uniform sample that does not depend on chance."""

    def __init__(self) -> None:
        self.seen = 0
        self._heap: list[tuple[int, int, Reading]] = []

    def add(self, reading: Reading) -> None:
        self.seen += 1
        push = heapq.heappush if len(self._heap) < MOST_QUOTES else heapq.heappushpop
        push(self._heap, (-reading.lot, self.seen, reading))

    def readings(self) -> list[Reading]:
        return [reading for _, _, reading in sorted(self._heap, reverse=True)]


def choose_quotes(pool: Pool, scopes: Sequence[Counts], budget: int) -> list[Json]:
    """Quotes of at most `budget` bytes in all: one for each cited cell, then a second and third, then any."""
    cells = [cell for row in itertools.zip_longest(*(counts.cited.values() for counts in scopes)) for cell in row]
    witnesses = (cell[rank] for rank in range(WITNESSES) for cell in cells if cell and rank < len(cell))
    candidates = {id(reading): reading for reading in itertools.chain(witnesses, pool.readings())}
    quotes, too_large = [], 0
    for reading in itertools.islice(candidates.values(), MOST_QUOTES):
        quote = quote_of(reading)
        size = len(compact_json(quote).encode(errors="surrogatepass")) + 1
        if size <= budget:
            quotes.append(quote)
            budget -= size
        elif (too_large := too_large + 1) > 20:
            break
    return sorted(quotes, key=lambda quote: (quote["source"] or "", quote["row"]))


def compact_json(value: object) -> str:
    """JSON that can stand inside a script element, whatever its strings hold."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def quote_of(reading: Reading) -> Json:
    """A review as the page shows it. Each mark is `[passage, start, end]` in code points, with its role."""
    review = reading.review
    excerpt = _Excerpt(reading)
    return {
        "source": review.source,
        "row": review.row,
        "product": review.product,
        "date": review.date and review.date.isoformat(),
        "stars": stars_of(review.rating),
        "version": review.version and review.version[:LONGEST_LABEL],
        "passages": excerpt.passages,
        "context": {topic: excerpt.place(*where) for topic, where in reading.context.items()},
        "votes": [_vote(ballot, excerpt) for ballot in reading.ballots],
    }


class _Excerpt:
    """The stretches of a review that are quoted, masked. Each says whether text was cut before and after it."""

    def __init__(self, reading: Reading) -> None:
        fields = reading.review.fields()
        sentences = [(line.field, line.sentence) for ballot in reading.ballots for line in _quoted(ballot)]
        wanted = [(field, at.start, min(at.end, at.start + _LONGEST_SENTENCE), _MARGIN) for field, at in sentences]
        wanted += [(*where, _MARGIN // 3) for where in itertools.islice(reading.context.values(), _MOST_LINES)]
        self.passages: list[Json] = []
        self._stretches: list[tuple[str, int, int]] = []
        for field, text in fields.items():
            masked = redact(text)
            near = [_widened(masked, start, end, margin) for name, start, end, margin in wanted if name == field]
            for start, end in [(0, len(text))] if len(text) <= WHOLE_REVIEW else _merged(near):
                cut = [start > 0, end < len(text)]
                self.passages.append({"field": field, "text": masked[start:end], "cut": cut})
                self._stretches.append((field, start, end))

    def place(self, field: str, start: int, end: int) -> list[int] | None:
        """Where a span of the review is among the passages; None if it was cut."""
        for index, (name, first, last) in enumerate(self._stretches):
            if name == field and first <= start < last:
                return [index, start - first, min(end, last) - first]
        return None


def _quoted(ballot: Ballot) -> list[Comparison]:
    """The lines to show for a vote: those that state an aspect first, as some figure rests on them."""
    return sorted(ballot.lines, key=lambda line: line.aspect is None)[:_MOST_LINES]


def _vote(ballot: Ballot, excerpt: _Excerpt) -> Json:
    vote = ballot.vote
    marks = {
        (*place, role): None
        for line in _quoted(ballot)
        for role, start, end in _spans(line)
        if (place := excerpt.place(line.field, start, end))
    }
    return {
        "against": vote.against.value,
        "rival": vote.rival,
        "preferred": vote.preferred.value,
        "switch": vote.switch and vote.switch.value,
        "confidence": round(vote.confidence, 2),
        "topics": {topic: winner.value for topic, winner in ballot.topics.items()},
        "marks": [list(mark) for mark in marks],
    }


def _spans(line: Comparison) -> Iterator[tuple[str, int, int]]:
    for role in ("sentence", "subject", "object", "opinion", "aspect", "mention"):
        if span := getattr(line, role):
            yield from ((role, start, end) for start, end in span.parts or [(span.start, span.end)])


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
