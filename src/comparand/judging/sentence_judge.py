"""The adapter that makes a judge of anything that judges single sentences: a format 1 model, or a Pixie system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from comparand.judging.joining import Counterpart
from comparand.judging.judge import UNNAMED, ReviewJudge, comparisons_of
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import ParsedReview, Sentence
from comparand.judging.votes import votes_of
from comparand.model.outputs import Decisions
from comparand.records import Against


class SentenceJudge(ReviewJudge):
    """Asks about each sentence, and adds up the answers on each counterpart. The reasons are the sentences' aspects."""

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
        return results

    def _counterparts(self, sentence: Sentence, answers: Mapping[str | None, Decisions]) -> Iterator[Counterpart]:
        aspects = tuple(span.moved(sentence.start) for span, _ in sentence.reading.aspects)
        for rival, mentions in sentence.rivals().items():
            counterpart = self.named(rival, sentence.product, answers[rival].get(Against.RIVAL), mentions)
            yield replace(counterpart, aspects=aspects)
        # Every question about a sentence also answers for its unnamed counterparts.
        decisions = next(iter(answers.values()), {})
        yield from (Counterpart(each, decisions[each], aspects=aspects) for each in UNNAMED if each in decisions)
