"""The adapter that makes a judge of anything that judges single sentences: a format 1 model, or a Pixie system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from comparand.judging.joining import Counterpart
from comparand.judging.judge import UNNAMED, ReviewJudge, comparisons_of
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import ParsedReview, Sentence
from comparand.judging.votes import votes_of
from comparand.model.outputs import Decisions
from comparand.records import Against, Reason, Span
from comparand.text.masking import Question
from comparand.topics.words import telling_words


class SentenceJudge(ReviewJudge):
    """Asks about each sentence, and adds up the answers on each counterpart.

    The reasons are the sentences' aspects, and get their topics and vectors from the shipped judge.
    """

    def judge(self, reviews: Sequence[ParsedReview]) -> list[JudgedReview]:
        languages = {sentence: parsed.language for parsed in reviews for sentence in parsed.sentences}
        asked = [
            (each, rival) for each in languages for rival in list[str | None](each.rivals()) or [None] * each.likely
        ]
        answers: dict[Sentence, dict[str | None, Decisions]] = {}
        decided = self.models.decide([(languages[sentence], sentence.question(rival)) for sentence, rival in asked])
        for (sentence, rival), decisions in zip(asked, decided, strict=True):
            answers.setdefault(sentence, {})[rival] = decisions

        results = []
        for parsed in reviews:
            lines = tuple(
                line
                for each in parsed.sentences
                for line in comparisons_of(parsed.review, each, [*self._counterparts(each, answers.get(each, {}))])
            )
            results.append(JudgedReview(parsed.review, lines, tuple(votes_of(lines))))
        return self._with_topics(reviews, results)

    def _with_topics(self, reviews: Sequence[ParsedReview], results: Sequence[JudgedReview]) -> list[JudgedReview]:
        asked = [dict(_topic_questions(parsed, judged)) for parsed, judged in zip(reviews, results, strict=True)]
        answers = iter(self.models.as_reasons([question for some in asked for question in some.values()]))
        described = []
        for judged, some in zip(results, asked, strict=True):
            found = {reason: answer for reason in some if (answer := next(answers))}
            named = {reason: replace(reason, topic=answer.topic) for reason, answer in found.items()}
            verdicts = (replace(v, reasons=tuple(named.get(r, r) for r in v.reasons)) for v in judged.verdicts)
            vectors = {reason.text: answer.vector for reason, answer in found.items()}
            described.append(replace(judged, verdicts=tuple(verdicts), vectors=vectors))
        return described

    def _counterparts(self, sentence: Sentence, answers: Mapping[str | None, Decisions]) -> Iterator[Counterpart]:
        aspects = tuple(span.moved(sentence.start) for span, _ in sentence.reading.aspects)
        for rival, mentions in sentence.rivals().items():
            counterpart = self.named(rival, sentence.product, answers[rival].get(Against.RIVAL), mentions)
            yield replace(counterpart, aspects=aspects)
        # Every question about a sentence also answers for its unnamed counterparts.
        decisions = next(iter(answers.values()), {})
        yield from (Counterpart(each, decisions[each], aspects=aspects) for each in UNNAMED if each in decisions)


def _topic_questions(parsed: ParsedReview, judged: JudgedReview) -> Iterator[tuple[Reason, tuple[str, Question, Span]]]:
    """Each reason that may have a topic, as a span of its sentence."""
    reasons = {(each.field, each.start, each.end): each for verdict in judged.verdicts for each in verdict.reasons}
    sentences = {(each.field, each.start): each for each in parsed.sentences}
    for line in judged.comparisons:
        span = line.aspect or line.opinion
        if span and (reason := reasons.get((line.field, span.start, span.end))):
            words = telling_words(span.words.lower(), parsed.language)
            # An opinion of several telling words is an idiom ("holds a candle") far more often than a quality.
            if len(words) == 1 or (words and line.aspect):
                sentence = sentences[line.field, line.sentence.start]
                masks = tuple(sentence.masks(sentence.own_mentions(), line.rival, -sentence.start))
                question = Question(sentence.text, (0, len(sentence.text)), masks, whole=True)
                yield reason, (parsed.language, question, span.moved(-sentence.start))
