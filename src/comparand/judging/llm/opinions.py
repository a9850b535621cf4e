"""Which reviews get a second opinion, and how the LLM's verdicts replace the local ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from comparand.catalog.catalog import Catalog
from comparand.catalog.names import NameFinder
from comparand.judging.joining import Counterpart
from comparand.judging.judge import comparisons_of
from comparand.judging.llm.questions import AnsweredVerdict, Question
from comparand.judging.results import JudgedReview
from comparand.judging.sentences import ParsedReview, sentences_of
from comparand.model.outputs import Decision
from comparand.records import Against, Comparison, Reason, Review, Verdict

# A review with no verdict is asked about if one of its sentences is at least this likely to have a counterpart.
_UNSURE = 0.5
# A longer review would overflow a local server's default context, which Ollama cuts without saying so.
LONGEST_REVIEW = 6_000
# An LLM gives no calibrated probability. Its verdict has this one, unless the local model agrees and is surer.
_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class Candidate:
    """A review that is worth asking about. `local` has no verdicts if the review's language is not `taught`."""

    local: JudgedReview
    taught: bool
    parsed: ParsedReview
    question: Question

    @classmethod
    def of(cls, local: JudgedReview, finder: NameFinder, *, taught: bool) -> "Candidate | None":
        """None unless the review has a verdict, nearly got one, or names a rival."""
        review, texts = local.review, local.review.fields().values()
        likely = bool(local.verdicts) or local.likelihood >= _UNSURE
        names = (mention.product for text in texts for mention in finder.find(text, review.product))
        if sum(map(len, texts)) > LONGEST_REVIEW or not (likely or any(name != review.product for name in names)):
            return None
        parsed = ParsedReview(review, local.language, list(sentences_of(review, finder)))
        question = Question.about(parsed)
        return cls(local, taught, parsed, question) if parsed.sentences and (likely or question.rivals) else None

    @property
    def confidence(self) -> float:
        """How sure the local model is of its least sure verdict, or that there is none."""
        if not self.taught:
            return 0.0
        return min((verdict.confidence for verdict in self.local.verdicts), default=1 - self.local.likelihood)

    def judged(self, answer: Sequence[AnsweredVerdict], catalog: Catalog) -> JudgedReview:
        """The review with the LLM's verdicts. The local lines on a counterpart that it confirms keep their spans."""
        review, local = self.local.review, {(each.against, each.rival): each for each in self.local.verdicts}
        verdicts: dict[tuple[Against, str | None], Verdict] = {}
        lines = [line for line in self.local.comparisons if line.against is None]
        for answered in answer:
            name = self.question.rivals.get(answered.counterpart)
            key: tuple[Against, str | None] = Against.RIVAL, name
            if name is None or catalog.siblings(name, review.product):
                key = Against.EARLIER if name else Against(answered.counterpart.removeprefix("@")), None
            if key in verdicts:
                continue
            agreed = key in local and local[key].preferred is answered.preferred
            confidence = max(local[key].confidence, _CONFIDENCE) if agreed else _CONFIDENCE
            verdicts[key] = verdict = _verdict(review, *key, answered, confidence)
            lines += [
                replace(
                    line,
                    preferred=line.preferred if agreed else verdict.preferred,
                    confidence=line.confidence if agreed else confidence,
                    switch=verdict.switch,
                )
                for line in self.local.comparisons
                if (line.against, line.rival) == key
            ] or self._lines(verdict, name)
        fields = list(review.fields())
        lines.sort(key=lambda line: (fields.index(line.field), line.sentence.start))
        return replace(self.local, comparisons=tuple(lines), verdicts=tuple(verdicts.values()))

    def agreement(self, judged: JudgedReview) -> tuple[int, int]:
        """On how many counterparts the two judges name the same winner, and on how many either has a verdict."""
        one, other = ({(v.against, v.rival): v.preferred for v in each.verdicts} for each in (self.local, judged))
        return (len(one.items() & other.items()), len(one.keys() | other.keys())) if self.taught else (0, 0)

    def _lines(self, verdict: Verdict, name: str | None) -> Iterator[Comparison]:
        """A line for the first sentence that names the rival, else for that of the first reason, else for the first."""
        sentences = self.parsed.sentences
        naming = (each for each in sentences if name in each.rivals())
        grounding = (s for r in verdict.reasons for s in sentences if s.field == r.field and s.start <= r.start < s.end)
        sentence = next(naming, None) or next(grounding, sentences[0])
        mentions = tuple(sentence.rivals().get(name or "", ()))
        explicit = bool(mentions) and any(each.product == sentence.product for each in sentence.own_mentions())
        decision = Decision(verdict.preferred, verdict.switch, explicit, verdict.confidence)
        counterpart = Counterpart(verdict.against, decision, verdict.rival, mentions)
        return comparisons_of(self.local.review, sentence, [counterpart])


def _verdict(review: Review, against: Against, rival: str | None, said: AnsweredVerdict, confidence: float) -> Verdict:
    return Verdict(
        source=review.source,
        row=review.row,
        product=review.product,
        date=review.date,
        rating=review.rating,
        against=against,
        rival=rival,
        preferred=said.preferred,
        switch=said.switch,
        confidence=confidence,
        reasons=tuple(
            Reason(field, getattr(review, field)[start:end], start, end, topic)
            for field, start, end, topic in said.reasons
        ),
        judge="llm",
    )
