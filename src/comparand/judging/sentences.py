"""A review as sentences that know their neighbours and the products that they name."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from comparand.catalog.names import Mention, NameFinder
from comparand.records import Review, Span
from comparand.text.masking import Entity, Question
from comparand.text.sentences import split_sentences


@dataclass(slots=True)
class Sentence:
    """All offsets index `source`, the review's `field`. `mentions` are those of the passage around the sentence."""

    field: str
    source: str
    product: str | None
    start: int
    end: int
    passage: tuple[int, int]
    mentions: list[Mention]

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def rivals(self) -> dict[str, list[Span]]:
        """Where the sentence itself names each product other than the reviewed one."""
        found: dict[str, list[Span]] = {}
        for mention in self.mentions:
            if self.start <= mention.start < self.end and mention.product != self.product:
                found.setdefault(mention.product, []).append(Span.of(self.source, mention.start, mention.end))
        return found

    def question(self, rival: str | None) -> Question:
        first, last = self.passage
        entities = {rival: Entity.ASKED, self.product: Entity.CURRENT}
        masks = tuple(
            (each.start - first, each.end - first, entities.get(each.product, Entity.THIRD)) for each in self.mentions
        )
        return Question(self.source[first:last], (self.start - first, self.end - first), masks)


def sentences_of(review: Review, finder: NameFinder) -> Iterator[Sentence]:
    for field, text in review.fields().items():
        mentions = finder.find(text, review.product)
        spans = _whole_names(split_sentences(text), mentions) if mentions else split_sentences(text)
        starts = [mention.start for mention in mentions]
        for index, (start, end) in enumerate(spans):
            first, last = spans[max(index - 1, 0)][0], spans[min(index + 1, len(spans) - 1)][1]
            near = mentions[bisect_left(starts, first) : bisect_left(starts, last)]
            yield Sentence(field, text, review.product, start, end, (first, last), near)


def _whole_names(spans: list[tuple[int, int]], mentions: list[Mention]) -> list[tuple[int, int]]:
    """Join the sentences that a split within a name ("Yahoo! Mail", "Dr. Martens") left apart."""
    within = {at for mention in mentions for at in range(mention.start + 1, mention.end)}
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start in within:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
