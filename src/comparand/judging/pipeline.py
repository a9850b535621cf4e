"""Reviews to verdicts: language, mentions, the gate, the extractor, and a judge."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.errors import InputError
from comparand.judging.judge import ReviewJudge
from comparand.judging.model_judge import ModelJudge
from comparand.judging.results import JudgedReview
from comparand.judging.sentence_judge import SentenceJudge
from comparand.judging.sentences import ParsedReview, Sentence, sentences_of
from comparand.model.models import Models
from comparand.model.outputs import NameUse
from comparand.records import Comparison, Review, Skipped, SkipReason, Verdict
from comparand.text.language import review_language
from comparand.topics.matching import TopicFinder
from comparand.topics.words import says_nothing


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
        if not (isinstance(min_confidence, int | float) and 0 <= min_confidence <= 1):
            raise InputError(f"The minimum confidence is {min_confidence!r}. Expected a number from 0 to 1.")
        self._models, self._gate, self._min_confidence = models, gate, min_confidence
        self._product = NameFinder(catalog).canonical(product)
        self.catalog = catalog.including([self._product] if self._product else [])
        self.finder = NameFinder(self.catalog, models.words)
        self._topics = TopicFinder(self.catalog)
        self._canonical = lru_cache(maxsize=4096)(self.finder.canonical)
        self._parsing = Lock()
        self._by_review, self._by_sentence = ModelJudge(models, self.catalog), SentenceJudge(models, self.catalog)

    def run(self, reviews: Sequence[Review]) -> list[JudgedReview | Skipped]:
        """One result for each review, in order."""
        # Parsing holds Python's global lock. Of two callers, one should finish it and go on to the encoder.
        with self._parsing:
            parsed = [self.parse(review) for review in reviews]
        taught = [each for each in parsed if each.language in self._models.languages]
        for language in dict.fromkeys(each.language for each in taught):
            self._extract([s for each in taught if each.language == language for s in each.sentences], language)
        for each in taught if self.catalog.families else ():
            _resolve_siblings(each, self.catalog)
        judges = [self._judge_of(each) for each in taught]
        judged = {
            judge: iter(judge.judge([each for each, its in zip(taught, judges, strict=True) if its is judge]))
            for judge in dict.fromkeys(judges)
        }
        results = (self._finished(each, next(judged[judge])) for each, judge in zip(taught, judges, strict=True))
        return [
            next(results)
            if each.language in self._models.languages
            else Skipped(each.review.source, each.review.row, SkipReason.UNSUPPORTED_LANGUAGE, each.language)
            for each in parsed
        ]

    def parse(self, review: Review) -> ParsedReview:
        """The review under its canonical product, with its language, sentences and mentions. It needs no encoder."""
        product = self._product or self._canonical(review.product)
        review = review if product == review.product else replace(review, product=product)
        sentences = list(sentences_of(review, self.finder))
        names = [each.source[name.start : name.end] for each in sentences for name in each.own_mentions()]
        text = "\n".join(each.text for each in sentences)
        language = review_language(
            text, taught=self._models.languages, declared=review.language, names=names, english=self._models.words
        )
        return ParsedReview(review, language, sentences)

    def _extract(self, sentences: Sequence[Sentence], language: str) -> None:
        """Fill in what the extractor finds in the sentences that name a rival or pass the gate."""
        if self._gate:
            passed = self._models.worth_reading([sentence.text for sentence in sentences], language)
            sentences = [each for each, passes in zip(sentences, passed, strict=True) if passes or each.rivals()]
        readings = self._models.read([sentence.text for sentence in sentences], language)
        for sentence, read in zip(sentences, readings, strict=True):
            sentence.reading, sentence.quintuples, sentence.likely = read

    def _judge_of(self, parsed: ParsedReview) -> ReviewJudge:
        return self._by_review if self._models.judges_reviews(parsed.judged_in()) else self._by_sentence

    def _finished(self, parsed: ParsedReview, judged: JudgedReview) -> JudgedReview:
        # A verdict stands or falls with all its lines, so that the two files always agree.
        verdicts = {
            (each.against, each.rival): each for each in judged.verdicts if each.confidence >= self._min_confidence
        }
        lines = [
            replace(line, topic=self._topic_of(line, verdicts[line.against, line.rival] if line.against else None))
            for line in judged.comparisons
            if ((line.against, line.rival) in verdicts if line.against else line.confidence >= self._min_confidence)
        ]
        words = self._models.words
        unlisted = (name for sentence in parsed.sentences for name in _unlisted(sentence, words, parsed.language))
        return replace(
            judged,
            comparisons=tuple(lines),
            verdicts=tuple(verdicts.values()),
            unlisted=tuple(dict.fromkeys(unlisted)),
            language=parsed.language,
            likelihood=round(max((each.reading.counterpart for each in parsed.sentences), default=0.0), 3),
        )

    def _topic_of(self, line: Comparison, verdict: Verdict | None) -> str | None:
        """The catalog's topic, else that of the reason which the line's aspect or opinion is part of."""
        span = line.aspect or line.opinion
        reasons = verdict.reasons if verdict else ()
        shared = (r for r in reasons if span and r.field == line.field and r.start < span.end and span.start < r.end)
        return self._topics.topic_of_comparison(line) or next((reason.topic for reason in shared), None)


def _resolve_siblings(parsed: ParsedReview, catalog: Catalog) -> None:
    """Reviewers call a product by its maker's or a sibling's name. Where the tagger says so, it names the product."""
    product = parsed.review.product
    own = {
        (sentence.field, mention)
        for sentence in parsed.sentences
        for mention in sentence.own_mentions()
        if catalog.siblings(mention.product, product) and sentence.uses_of(mention) == {NameUse.OWN}
    }
    for sentence in parsed.sentences if product and own else ():
        sentence.mentions = [
            replace(each, product=product or "") if (sentence.field, each) in own else each
            for each in sentence.mentions
        ]


def _unlisted(sentence: Sentence, words: Container[str], language: str) -> Iterator[str]:
    """Names that the sentence compares with and the catalog lacks. A mere word or character is not trusted."""
    for name, use in sentence.reading.names if sentence.reading.counterpart >= 0.5 else ():
        start, end = sentence.start + name.start, sentence.start + name.end
        listed = any(each.start < end and start < each.end for each in sentence.mentions)
        ordinary = (name.text.isascii() and name.text in words) or not any(map(str.isalpha, name.text))
        piece = len(name.text) == 1 and not name.text.isupper()
        if use is NameUse.COMPARED and not (listed or ordinary or piece or says_nothing(name.text, language)):
            yield name.text
