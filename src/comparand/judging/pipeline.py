"""Reviews to findings: sentences, mentions, the gate, the model, and the joining of its two answers."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.errors import InputError
from comparand.judging.joining import Counterpart, Joined, join
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import Sentence, sentences_of
from comparand.judging.votes import votes_of
from comparand.model.models import Models
from comparand.model.outputs import NameUse, Reading, Rulings
from comparand.records import Against, Comparison, Review, Skipped, SkipReason, Span
from comparand.text.language import LANGUAGES, review_language
from comparand.topics.matching import TopicFinder

_UNNAMED = (Against.EARLIER, Against.OTHERS)


class Pipeline:
    def __init__(
        self,
        models: Models,
        catalog: Catalog,
        *,
        product: str | None = None,
        gate: bool = True,
        min_confidence: float = 0.0,
    ) -> None:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"The minimum confidence is {min_confidence}. Expected a number from 0 to 1.")
        self._models, self._gate, self._min_confidence = models, gate, min_confidence
        self._product = NameFinder(catalog).canonical(product)
        self._catalog = catalog.including([self._product] if self._product else [])
        self._finder = NameFinder(self._catalog, models.words)
        self._topics = TopicFinder(self._catalog)
        self._canonical = lru_cache(maxsize=4096)(self._finder.canonical)

    def run(self, reviews: Sequence[Review]) -> list[JudgedReview | Skipped]:
        """One result for each review, in order."""
        reviews = [self._named(review) for review in reviews]
        skipped: dict[int, Skipped] = {}
        sentences: list[tuple[int, Sentence]] = []
        languages = [self._language(review) for review in reviews]
        for index, (review, language) in enumerate(zip(reviews, languages, strict=True)):
            if language not in LANGUAGES:
                skipped[index] = Skipped(review.source, review.row, SkipReason.UNSUPPORTED_LANGUAGE, language)
            else:
                sentences += [(index, each) for each in sentences_of(review, self._finder)]
        if self._gate:
            passed = self._models.worth_reading([sentence.text for _, sentence in sentences])
            sentences = [each for each, passes in zip(sentences, passed, strict=True) if passes or each[1].rivals()]

        readings = self._models.read([sentence.text for _, sentence in sentences])
        asked = [
            list[str | None](sentence.rivals()) or ([None] if likely else [])
            for (_, sentence), (_, _, likely) in zip(sentences, readings, strict=True)
        ]
        questions = [
            each.question(rival) for (_, each), rivals in zip(sentences, asked, strict=True) for rival in rivals
        ]
        answers = iter(self._models.rule(questions))

        lines: dict[int, list[Comparison]] = {}
        unlisted: dict[int, list[str]] = {}
        for (index, sentence), (reading, quintuples, _), rivals in zip(sentences, readings, asked, strict=True):
            counterparts = list(self._counterparts(sentence, {rival: next(answers) for rival in rivals}))
            aspects = [span.moved(sentence.start) for span, _ in reading.aspects]
            for joined in join(counterparts, [quintuple.moved(sentence.start) for quintuple in quintuples], aspects):
                lines.setdefault(index, []).append(self._comparison(reviews[index], sentence, joined))
            unlisted.setdefault(index, []).extend(_unlisted(sentence, reading, self._models.words))
        return [
            skipped.get(index)
            or replace(self._finding(review, lines.get(index, []), unlisted.get(index, ())), language=languages[index])
            for index, review in enumerate(reviews)
        ]

    def _language(self, review: Review) -> str:
        text = "\n".join(review.fields().values())
        names = [text[each.start : each.end] for each in self._finder.find(text, review.product)]
        return review_language(text, taught=LANGUAGES, declared=review.language, names=names)

    def _named(self, review: Review) -> Review:
        product = self._product or self._canonical(review.product)
        return review if product == review.product else replace(review, product=product)

    def _counterparts(self, sentence: Sentence, answers: dict[str | None, Rulings]) -> Iterator[Counterpart]:
        for rival, mentions in sentence.rivals().items():
            ruling = answers[rival].get(Against.RIVAL)
            if self._catalog.siblings(rival, sentence.product):
                yield Counterpart(Against.EARLIER, ruling, None, tuple(mentions))
            else:
                yield Counterpart(Against.RIVAL, ruling, rival, tuple(mentions))
        # Every question about a sentence also answers for its unnamed counterparts.
        rulings = next(iter(answers.values()), {})
        yield from (Counterpart(against, rulings[against]) for against in _UNNAMED if against in rulings)

    def _comparison(self, review: Review, sentence: Sentence, joined: Joined) -> Comparison:
        counterpart, quintuple = joined.counterpart, joined.quintuple
        ruling = counterpart.ruling if counterpart else None
        comparison = Comparison(
            source=review.source,
            row=review.row,
            review_id=review.review_id,
            product=review.product,
            date=review.date,
            rating=review.rating,
            field=sentence.field,
            sentence=Span.of(sentence.source, sentence.start, sentence.end),
            subject=quintuple.subject if quintuple else None,
            object=quintuple.object if quintuple else None,
            aspect=quintuple.aspect if quintuple else joined.aspect,
            opinion=quintuple.opinion if quintuple else None,
            preference=quintuple.preference if quintuple else None,
            against=counterpart.against if counterpart else None,
            rival=counterpart.rival if counterpart else None,
            mention=counterpart.mentions[0] if counterpart and counterpart.rival else None,
            preferred=joined.preferred,
            # A line with no counterpart is kept only if its quintuple has both sides.
            explicit=ruling.explicit if ruling else True,
            topic=None,
            switch=ruling.switch if ruling else None,
            confidence=round(joined.confidence, 3),
        )
        return replace(comparison, topic=self._topics.topic_of_comparison(comparison))

    def _finding(self, review: Review, lines: list[Comparison], unlisted: Iterable[str]) -> JudgedReview:
        if not lines and not unlisted:
            return JudgedReview(review)
        # A vote stands or falls with all its lines, so that the two files always agree.
        votes = [vote for vote in votes_of(lines) if vote.confidence >= self._min_confidence]
        voted = {(vote.against, vote.rival) for vote in votes}
        kept = [
            line
            for line in lines
            if ((line.against, line.rival) in voted if line.against else line.confidence >= self._min_confidence)
        ]
        return JudgedReview(review, tuple(kept), tuple(votes), tuple(dict.fromkeys(unlisted)))


def _unlisted(sentence: Sentence, reading: Reading, words: Container[str]) -> Iterator[str]:
    """Names that the sentence compares with and the catalog lacks. A number or a lower-case word is not trusted."""
    for name, use in reading.names if reading.counterpart >= 0.5 else ():
        start, end = sentence.start + name.start, sentence.start + name.end
        listed = any(each.start < end and start < each.end for each in sentence.mentions)
        ordinary = (name.text.isascii() and name.text in words) or not any(map(str.isalpha, name.text))
        if use is NameUse.COMPARED and not listed and not ordinary:
            yield name.text
