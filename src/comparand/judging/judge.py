"""What a judge offers, and the lines of evidence that every judge gives with its verdicts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

from comparand.catalog.catalog import Catalog
from comparand.judging.joining import Counterpart, join
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import ParsedReview, Sentence
from comparand.model.models import Models
from comparand.model.outputs import Decision
from comparand.records import Against, Comparison, Review, Span

UNNAMED = (Against.EARLIER, Against.OTHERS)


class ReviewJudge(ABC):
    """Takes reviews with their mentions, and gives verdicts with their reasons."""

    def __init__(self, models: Models, catalog: Catalog) -> None:
        self.models, self.catalog = models, catalog

    @abstractmethod
    def judge(self, reviews: Sequence[ParsedReview]) -> list[JudgedReview]:
        """One result for each review. Every verdict has at least one comparison."""

    def named(
        self, rival: str, product: str | None, decision: Decision | None, mentions: Sequence[Span]
    ) -> Counterpart:
        """A listed product as a counterpart: a rival, or a sibling of the reviewed one."""
        if self.catalog.siblings(rival, product):
            return Counterpart(Against.EARLIER, decision, None, tuple(mentions))
        return Counterpart(Against.RIVAL, decision, rival, tuple(mentions))


def comparisons_of(review: Review, sentence: Sentence, counterparts: Sequence[Counterpart]) -> Iterator[Comparison]:
    """The lines of one sentence. Their topics are left to the caller."""
    written: str = getattr(review, sentence.field)

    def as_written(span: Span | None) -> Span | None:
        return span and replace(span, text=written[span.start : span.end])

    for evidence in join(counterparts, [quintuple.moved(sentence.start) for quintuple in sentence.quintuples]):
        counterpart, quintuple = evidence.counterpart, evidence.quintuple
        decision = counterpart.decision if counterpart else None
        yield Comparison(
            source=review.source,
            row=review.row,
            review_id=review.review_id,
            product=review.product,
            date=review.date,
            rating=review.rating,
            field=sentence.field,
            sentence=Span.of(written, sentence.start, sentence.end),
            subject=as_written(quintuple.subject if quintuple else None),
            object=as_written(quintuple.object if quintuple else None),
            aspect=as_written(quintuple.aspect if quintuple else evidence.aspect),
            opinion=as_written(quintuple.opinion if quintuple else None),
            preference=quintuple.preference if quintuple else None,
            against=counterpart.against if counterpart else None,
            rival=counterpart.rival if counterpart else None,
            mention=as_written(counterpart.mentions[0] if counterpart and counterpart.rival else None),
            preferred=evidence.preferred,
            # A line with no counterpart is kept only if its quintuple has both sides.
            explicit=decision.explicit if decision else True,
            topic=None,
            switch=decision.switch if decision else None,
            confidence=round(evidence.confidence, 3),
        )
