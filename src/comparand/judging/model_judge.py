"""Our judge: one pass over the whole review for each rival that it names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from comparand.judging.joining import Counterpart
from comparand.judging.judge import UNNAMED, ReviewJudge, comparisons_of
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import ParsedReview, Sentence
from comparand.judging.windows import WINDOW, Window, windows
from comparand.model.outputs import Decision, Decisions
from comparand.records import Against, Comparison, Preferred, Reason, Review, Span, Verdict
from comparand.topics.words import says_nothing, without_loose_end

# A sentence this likely to have a counterpart is evidence for a verdict, beside the likeliest one.
_EVIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class _Answer:
    """The decision on one counterpart, and the window that it was made on. `name` is the listed product asked about."""

    name: str | None
    decision: Decision
    window: Window

    def reasons(self, language: str) -> dict[Reason, tuple[float, ...]]:
        """Each with its vector. Mere function words are no reason, unless the judge is sure of their topic."""
        found = (each for each in self.decision.reasons if each.topic or not says_nothing(each.span.text, language))
        placed = ((self.window.reason(_trimmed(each.span, language), each.topic), each.vector) for each in found)
        return {reason: vector for reason, vector in placed if reason}

    def attention(self) -> Counter[Sentence]:
        weights: Counter[Sentence] = Counter()
        for offset, weight in self.decision.attention:
            weights[self.window.sentence_at(offset)] += round(100 * weight)
        return weights


_Answers = dict[tuple[Against, str | None], _Answer]


class ModelJudge(ReviewJudge):
    def judge(self, reviews: Sequence[ParsedReview]) -> list[JudgedReview]:
        asked = [[*_questions(parsed)] for parsed in reviews]
        questions = [
            (parsed.judged_in(), window.question)
            for parsed, some in zip(reviews, asked, strict=True)
            for _, window in some
        ]
        decided = iter(self.models.decide_reviews(questions))
        return [
            self._result(parsed, self._answers(parsed, [(name, window, next(decided)) for name, window in some]))
            for parsed, some in zip(reviews, asked, strict=True)
        ]

    def _answers(self, parsed: ParsedReview, decided: Sequence[tuple[str | None, Window, Decisions]]) -> _Answers:
        """Of several windows' decisions on one counterpart, the last that has a winner stands."""
        answers: _Answers = {}
        # Every question also answers for the unnamed counterparts, which are taken from one name's questions.
        unnamed_from = None if any(name is None for name, _, _ in decided) else next(iter(parsed.rivals()), None)
        for name, window, decisions in decided:
            for against, decision in decisions.items():
                key: tuple[Against, str | None] = against, None
                if name and against is Against.RIVAL:
                    counterpart = self.named(name, parsed.review.product, decision, ())
                    key = counterpart.against, counterpart.rival
                elif name != unnamed_from:
                    continue
                if key not in answers or decision.preferred is not Preferred.NONE:
                    answers[key] = _Answer(name if against is Against.RIVAL else None, decision, window)
        return answers

    def _result(self, parsed: ParsedReview, answers: _Answers) -> JudgedReview:
        review, evidence = parsed.review, _evidence(parsed.sentences, answers)
        reasons = {key: answer.reasons(parsed.language) for key, answer in answers.items()}
        lines: list[Comparison] = []
        for sentence in parsed.sentences:
            named = sentence.rivals()
            counterparts = []
            for key, answer in answers.items():
                if sentence in evidence[key]:
                    both_named = bool(answer.name) and any(m.product == review.product for m in sentence.own_mentions())
                    decision = replace(answer.decision, explicit=both_named or sentence.reading.explicit)
                    mentions = tuple(named.pop(answer.name)) if answer.name else ()
                    counterparts.append(
                        Counterpart(key[0], decision, key[1], mentions, _within(sentence, reasons[key]))
                    )
            counterparts += [self.named(name, review.product, None, mentions) for name, mentions in named.items()]
            lines += comparisons_of(review, sentence, counterparts)
        order = dict.fromkeys((line.against, line.rival) for line in lines if line.against)
        verdicts = [_verdict(review, *key, answers[key].decision, reasons[key]) for key in order]
        vectors = {_as_written(review, each).text: vector for some in reasons.values() for each, vector in some.items()}
        return JudgedReview(review, tuple(lines), tuple(verdicts), vectors=vectors)


def _trimmed(span: Span, language: str) -> Span:
    text = without_loose_end(span.text, language)
    return Span(text, span.start, span.end - len(span.text) + len(text))


def _questions(parsed: ParsedReview) -> Iterator[tuple[str | None, Window]]:
    """One for each listed name. A review that names none, or needs several windows, is asked about unnamed ones."""
    rivals = parsed.rivals()
    long = sum(len(each.text.encode(errors="replace")) + 1 for each in parsed.sentences) > WINDOW
    unnamed = any(each.likely and not each.rivals() for each in parsed.sentences) and (long or not rivals)
    for name in [*rivals, *[None] * unnamed]:
        yield from ((name, window) for window in windows(parsed.sentences, name))


def _evidence(sentences: Sequence[Sentence], answers: _Answers) -> dict[tuple[Against, str | None], set[Sentence]]:
    """The sentences that get lines for each verdict."""
    evidence = {}
    for key, answer in answers.items():
        if naming := [each for each in sentences if answer.name in each.rivals()]:
            likeliest = max(naming, key=lambda each: each.reading.counterpart)
            evidence[key] = {likeliest, *(each for each in naming if each.reading.counterpart >= _EVIDENCE)}
    taken = {each for some in evidence.values() for each in some}
    attention = {key: answer.attention() for key, answer in answers.items() if key[0] in UNNAMED and not answer.name}
    for key, weights in attention.items():
        read = answers[key].window.sentences
        evidence[key] = {
            max(read, key=lambda each: weights[each] / 100 + each.reading.counterpart / (1 + (each in taken)))
        }
    taken = taken.union(*evidence.values())
    for sentence in sentences if attention else ():
        if sentence not in taken and sentence.reading.counterpart >= _EVIDENCE and not sentence.rivals():
            evidence[max(attention, key=lambda key: attention[key][sentence])].add(sentence)
    return evidence


def _within(sentence: Sentence, reasons: Iterable[Reason]) -> tuple[Span, ...]:
    inside = (each for each in reasons if each.field == sentence.field and sentence.start <= each.start < sentence.end)
    return tuple(Span(each.text, each.start, each.end) for each in inside)


def _as_written(review: Review, reason: Reason) -> Reason:
    return replace(reason, text=getattr(review, reason.field)[reason.start : reason.end])


def _verdict(
    review: Review, against: Against, rival: str | None, decision: Decision, reasons: Iterable[Reason]
) -> Verdict:
    return Verdict(
        source=review.source,
        row=review.row,
        product=review.product,
        date=review.date,
        rating=review.rating,
        against=against,
        rival=rival,
        preferred=decision.preferred,
        switch=decision.switch,
        confidence=round(decision.confidence, 3),
        reasons=tuple(_as_written(review, reason) for reason in reasons),
    )
